"""Bad input is refused before the first compile, with its place, its cause and a fix."""

import pytest

from support import error

PROBLEM = """
[constants]
N = 96
[parameters]
tile = [1, 2, 3, 5]
[constraints]
divides = "N % tile == 0"
[defaults]
tile = 2
[kernel]
source = "k.c"
name = "kernel"
compiler = "./mock-cc"
arguments = [
  { name = "y", type = "int", size = "N", access = "read_write", fill = "i" },
]
[reference]
name = "right"
[metrics]
rate = "N / time"
"""


@pytest.fixture
def refusal(trimtab):
    """Gives the error for a command, which must have compiled nothing and made no store."""
    trimtab.write("p.toml", PROBLEM)
    trimtab.write("k.c", "void kernel(int* y) {}\nvoid right(int* y) {}\n")
    trimtab.compiler("echo >> compiles")

    def refuse(*words):
        text = trimtab.refusal(*words)
        assert (trimtab.lines("compiles"), list(trimtab.folder.glob("*.trimtab*"))) == ([], [])
        return text

    return refuse


MISTAKES = {
    "table": (
        "[constraints]",
        "[constraint]",
        5,
        "unknown key 'constraint'",
        "did you mean 'constraints'?",
    ),
    "key": ("source =", "sorce =", 10, "unknown key 'sorce' in 'kernel'", "did you mean 'source'?"),
    "argument key": (
        "access =",
        "acess =",
        14,
        "unknown key 'acess' in 'kernel.arguments'",
        "did you mean 'access'?",
    ),
    "constant": (
        "N % tile",
        "M % tile",
        6,
        "constraint 'divides': unknown name 'M', in \"M % tile == 0\"",
        "did you mean 'N'?",
    ),
    "parameter": (
        "N % tile",
        "N % tiles",
        6,
        "constraint 'divides': unknown name 'tiles', in \"N % tiles == 0\"",
        "did you mean 'tile'?",
    ),
    "name in a metric": (
        "/ time",
        "/ tiem",
        19,
        "metric 'rate': unknown name 'tiem', in \"N / tiem\"",
        "did you mean 'time'?",
    ),
    "type": ('"int"', '"itn"', 14, "unknown type 'itn'", "did you mean 'int'?"),
    "function": (
        '"kernel"',
        '"kernal"',
        11,
        "'k.c' has no function 'kernal'",
        "did you mean 'kernel'?",
    ),
    "reference function": (
        '"right"',
        '"rihgt"',
        17,
        "'k.c' has no function 'rihgt'",
        "did you mean 'right'?",
    ),
    "toml": (
        "N = 96",
        "N = ",
        2,
        "bad TOML while parsing key-value pair: expected value, saw '\\n'",
        "correct the TOML near column 5; text and expressions go in quotes",
    ),
    "expression": (
        "== 0",
        "= 0",
        6,
        "constraint 'divides': '=' is not part of the language, at column 10, in \"N % tile = 0\"",
        "write '==' to compare; arguments cannot be named",
    ),
    "empty space": (
        "[defaults]",
        'large = "tile > 3"\n[defaults]',
        7,
        "the space is empty: constraint 'large' (\"tile > 3\") leaves no configuration",
        "loosen it or a constraint before it, or add values that pass them",
    ),
    "empty list": (
        "[1, 2, 3, 5]",
        "[]",
        4,
        "parameter 'tile' has no values",
        "give it at least one",
    ),
    "failing constraint": (
        "N % tile",
        "N % (tile - 3)",
        6,
        "constraint 'divides': division by zero, in \"N % (tile - 3) == 0\" with N=96 tile=3",
        'rule the zero out first, as in "x != 0 and n % x == 0"',
    ),
    "unlisted default": (
        "tile = 2",
        "tile = 4",
        8,
        "'4' is not a value of parameter 'tile'",
        "use one of: 1, 2, 3, 5",
    ),
    "invalid default": (
        "tile = 2",
        "tile = 5",
        8,
        "tile=5 breaks constraint 'divides'",
        "choose values for which N % tile == 0",
    ),
    "source": (
        '"k.c"',
        '"missing.c"',
        10,
        "cannot read 'FOLDER/missing.c': No such file or directory",
        "correct the path, or create the file",
    ),
    "fill file": (
        'fill = "i"',
        'fill = { file = "missing.npy" }',
        14,
        "cannot read 'FOLDER/missing.npy': No such file or directory",
        "correct the path, or create the file",
    ),
    "reference file": (
        'name = "right"',
        'file = "missing.npy"',
        17,
        "cannot read 'FOLDER/missing.npy': No such file or directory",
        "correct the path, or create the file",
    ),
    "compiler": (
        "./mock-cc",
        "no-such-cc",
        12,
        "cannot find the compiler 'no-such-cc'",
        "install it, or name another with `compiler` or $CC",
    ),
    "size": (
        'size = "N"',
        'size = "-N"',
        14,
        "the size of 'y', \"-N\", is -96, which is negative",
        "give the number of elements in the buffer",
    ),
    "parameter named time": (
        "[constraints]",
        "time = [1]\n[constraints]",
        5,
        "'time' is reserved for measurements, so it cannot name a parameter",
        "rename it, say to 'time_'",
    ),
    "parameter named energy": (
        "[constraints]",
        "energy = [1]\n[constraints]",
        5,
        "'energy' is reserved for measurements, so it cannot name a parameter",
        "rename it, say to 'energy_'",
    ),
    "check size": (
        "[constants]",
        "check_sizes = [{ n = 5 }]\n[constants]",
        1,
        "'n' is not a constant",
        "did you mean 'N'?",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_the_problem_is_placed(trimtab, refusal, mistake):
    old, new, line, cause, fix = MISTAKES[mistake]
    trimtab.edit("p.toml", old, new)

    text = refusal("tune", "p.toml").replace(str(trimtab.folder), "FOLDER")

    assert text == error(f"p.toml:{line}", cause, fix)


COMMANDS = {
    "space": ("trimtab space", "PROBLEM is required", "see trimtab space --help"),
    "tune": (
        "trimtab",
        "there is no problem to work on",
        "name a problem file, or write it like "
        "trimtab tune -p 'threads=1,2,4' -- ./app -t {threads}",
    ),
    "tune missing.toml": (
        "",
        "cannot read 'missing.toml': No such file or directory",
        "correct the path, or create the file",
    ),
    "tune p.toml extra": (
        "trimtab tune",
        "'extra' was not expected",
        "put -- before a program and its arguments, or see trimtab tune --help",
    ),
    "tune k.c": (
        "k.c",
        "this is source code, not a problem",
        "describe its parameters and arguments in a TOML file, and give that",
    ),
    "show tmp": ("tmp", "this is a folder", "name its files, as in tmp/*.trimtab"),
    "tune p.toml --budet 3": (
        "trimtab tune",
        "unknown option '--budet'",
        "did you mean '--budget'?",
    ),
    "tune p.toml --strategy randm": (
        "--strategy",
        "unknown strategy 'randm'",
        "did you mean 'random'?",
    ),
    "tune p.toml --objective max:rat": (
        "--objective",
        "unknown objective 'rat'",
        "did you mean 'rate'?",
    ),
    "tune p.toml --timeout 0s": (
        "--timeout",
        "'0s' is not a time above zero",
        "write a number and a unit, such as 500ms, 2s, 10min or 1.5h",
    ),
    "tune p.toml --jobs 0": (
        "--jobs",
        "'0' is not a whole number from 1 to 256",
        "give one in that range, or leave the option out",
    ),
    "tune p.toml --set n=8": ("--set", "'n' is not a constant", "did you mean 'N'?"),
    "tune p.toml --set N": ("--set", "'N' is not a setting", "write name=value, with no blanks"),
    "tune p.toml --set N=many": (
        "--set",
        "constant 'N' is a number, but 'many' is text",
        "give a plain number",
    ),
    "tune p.toml --set tile=1": ("--set", "'tile' is a parameter, not a constant", "remove it"),
    "run p.toml tiel=1": ("trimtab run", "'tiel' is not a parameter", "did you mean 'tile'?"),
    "run p.toml tile=4": (
        "trimtab run",
        "'4' is not a value of parameter 'tile'",
        "use one of: 1, 2, 3, 5",
    ),
    "run p.toml tile=5": (
        "trimtab run",
        "tile=5 breaks constraint 'divides'",
        "choose values for which N % tile == 0",
    ),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_mistake_on_the_command_line_is_named(refusal, command):
    assert refusal(*command.split()) == error(*COMMANDS[command])


def test_an_unknown_device_is_refused_with_those_that_there_are(refusal, survey):
    assert refusal("tune", "p.toml", "--device", "abacus") == error(
        "--device",
        "no device 'abacus' can run this kernel",
        f"use one of: cpu ({survey['devices'][0]['name']})",
    )


def test_a_space_alone_cannot_be_tuned(trimtab, refusal):
    trimtab.write("p.toml", "[parameters]\ntile = [1]\n")

    assert refusal("tune", "p.toml") == error(
        "p.toml", "the problem has nothing to run", "add a [kernel] or a [command] table"
    )
