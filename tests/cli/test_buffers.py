"""What a kernel finds in its buffers."""

import numpy as np
import pytest

from support import SUPPORT, buffer, by_p, counts, error, output, scalar


def contents(trimtab, dtype, size, **fills):
    """The buffers, by name, as a kernel finds them with these fills."""
    type = {"f4": "float", "f8": "double", "i4": "int"}[dtype]
    arguments = [
        buffer(name, size, type, **({} if fill is None else {"fill": fill}))
        for name, fill in fills.items()
    ]
    writes = "".join(f"fwrite({name}, sizeof *{name}, {size}, file);" for name in fills)
    body = f'FILE* file = fopen("seen", "w"); {writes} fclose(file);'
    trimtab.problem([0], body, head=SUPPORT, arguments=arguments, constants={"n": 4})
    trimtab("run", "p.toml", "--samples", 1)
    rows = np.fromfile(trimtab.folder / "seen", dtype).reshape(len(fills), size).tolist()
    return dict(zip(fills, rows, strict=True))


def test_constants_and_expressions_fill_buffers(trimtab):
    seen = contents(trimtab, "f8", 3, a=None, b="zeros", c="ones", d=2.5, e="1 / n", f="i * i - n")

    assert list(seen.values()) == [[0] * 3, [0] * 3, [1] * 3, [2.5] * 3, [0.25] * 3, [-4, -3, 0]]


def test_random_floats_are_uniform_and_follow_from_the_name_and_the_seed(trimtab):
    first = contents(trimtab, "f4", 10000, a="random", b="random", c={"random": [-2, "n"]})
    second = contents(trimtab, "f4", 10000, b="random", a={"seed": 3})

    for name, ends in [("a", (0, 1)), ("c", (-2, 4))]:
        assert ends[0] <= min(first[name]) < max(first[name]) < ends[1]
        assert np.histogram(first[name], 10, ends)[0] == pytest.approx(1000, rel=0.15)
    assert second["b"] == first["b"] != first["a"] != second["a"]


def test_random_integers_cover_their_range(trimtab):
    seen = contents(trimtab, "i4", 5000, a="random", b={"random": [-2, 3]})

    assert (set(seen["a"]), set(seen["b"])) == (set(range(100)), set(range(-2, 3)))


def test_numpy_and_raw_files_fill_buffers(trimtab):
    values = np.arange(6, dtype="f4") * 3
    arrays = {
        "plain": values,
        "matrix": values.reshape(2, 3),
        "wide": values.astype("f8"),
        "swapped": values.astype(">f4"),
        "whole": values.astype("i2"),
    }
    for name, array in arrays.items():
        np.save(trimtab.folder / name, array)
    with open(trimtab.folder / "newest.npy", "wb") as file:
        np.lib.format.write_array(file, values, version=(3, 0))
    values.tofile(trimtab.folder / "raw.bin")
    fills = {name: {"file": f"{name}.npy"} for name in [*arrays, "newest"]}

    seen = contents(trimtab, "f4", 6, raw={"file": "raw.bin"}, **fills)

    assert list(seen.values()) == [values.tolist()] * 7


@pytest.mark.parametrize(
    ("array", "cause", "fix"),
    [
        (
            np.zeros(5, "u1"),
            "'x.npy' holds 5 elements, but the buffer has 6",
            "correct the argument's size, or the file",
        ),
        (
            np.zeros((2, 3), "u1", order="F"),
            "'x.npy' is in Fortran order",
            "save numpy.ascontiguousarray(a) for a row-major kernel, "
            "or a.ravel(order='F') for a column-major one",
        ),
        (
            np.zeros(6, "f4"),
            "'x.npy' has dtype float32, which cannot be read as 'unsigned char'",
            "save it with astype(numpy.uint8), or change the argument's type",
        ),
        (
            np.arange(6) * 100,
            "element 3 of 'x.npy' is 300, which does not fit type 'unsigned char'",
            "use whole numbers from 0 to 255, or another type",
        ),
    ],
    ids=["short", "fortran order", "floats", "too large"],
)
def test_an_array_file_that_does_not_fit_is_refused(trimtab, array, cause, fix):
    np.save(trimtab.folder / "x.npy", array)
    trimtab.problem([0], arguments=[buffer("x", 6, "unsigned char", fill={"file": "x.npy"})])

    assert trimtab.refusal("tune", "p.toml") == error("p.toml:6", cause, fix)


def test_every_run_of_an_in_place_kernel_starts_from_the_original(trimtab):
    body = """
        log_to("runs", v);
        for (int i = 0; i < 64; ++i) {
          if (y[i] != i) __builtin_abort();
          y[i] += x[i];
        }
    """
    arguments = [
        buffer("y", 64, fill="i", access="read_write"),
        buffer("x", 64, fill=3),
        scalar("v", "p"),
    ]
    trimtab.problem(range(4), body, head=SUPPORT, arguments=arguments)

    summary = trimtab.json("tune", "p.toml", "--samples", 20)

    assert by_p(summary, "samples") == dict.fromkeys(range(4), 20)
    assert all(trimtab.lines("runs").count(str(p)) >= 20 for p in range(4))


def test_sizes_and_fills_may_depend_on_parameters(trimtab):
    arguments = [output("y", "p"), buffer("x", "p", fill="p + i"), scalar("v", "p")]
    trimtab.problem(
        [3, 5000, 7, 8],
        "for (int i = 0; i < v + (v == 7); ++i) y[i] = v + i;",
        arguments=arguments,
        reference={"source": "r.c", "verifier": "same"},
    )
    trimtab.write(
        "r.c", "int same(int* y, int* x, int n) { return !__builtin_memcmp(y, x, 4 * n); }"
    )

    assert by_p(trimtab.tune(), "message") == {
        3: "",
        5000: "",
        7: "wrote y[7], past the end of a buffer of 7 elements",
        8: "",
    }


def test_a_reference_kernel_answers_for_each_size_that_a_parameter_gives(trimtab):
    trimtab.problem(
        [2, 6, 4],
        "for (int i = 0; i < v; ++i) y[i] = v == 4 ? 0 : v;",
        head="void right(int* y, int v) { for (int i = 0; i < v; ++i) y[i] = v; }",
        arguments=[output("y", "p"), scalar("v", "p")],
        reference={"name": "right"},
    )

    assert by_p(trimtab.tune(), "outcome") == {2: "ok", 6: "ok", 4: "wrong_result"}


def test_scratch_space_is_guarded_but_not_compared(trimtab):
    arguments = [output("y", 1), output("s", "p", check=False), scalar("v", "p")]
    trimtab.problem([1, 9, 4], "*y = 1; s[v == 4 ? v : 0] = v;", arguments=arguments)

    assert by_p(trimtab.tune(), "outcome") == {1: "ok", 9: "ok", 4: "out_of_bounds"}


def test_a_buffer_too_large_for_memory_costs_only_its_variant(trimtab):
    trimtab.problem([1, 2**50], arguments=[output("s", "p", check=False)])

    assert counts(trimtab.tune()) == {"ok": 1, "launch_failed": 1}


@pytest.mark.parametrize("fill", ["zeros", "random"])
def test_inputs_that_are_all_zeros_bring_a_warning(trimtab, fill):
    trimtab.problem([1], "y[0] = x[0];", arguments=[output("y", 1), buffer("x", 1, fill=fill)])

    warned = "'x' is all zeros" in trimtab("tune", "p.toml", "--samples", 1).stderr

    assert warned == (fill == "zeros")
