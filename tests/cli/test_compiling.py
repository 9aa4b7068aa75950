"""Compilers that fail, hang and count their calls; the cache of binaries."""

import os
import shutil
import signal

import pytest

from support import SUPPORT, buffer, by_p, counts, error, scalar, wait_until, work

COUNT = "echo >> compiles"


def binaries(trimtab):
    return sorted((trimtab.folder / "cache/trimtab/binaries").glob("*"))


def test_a_first_variant_that_does_not_compile_costs_only_itself(trimtab):
    trimtab.problem(range(6), '_Static_assert(p > 0, "p is too small");')

    summary = trimtab.tune()

    assert counts(summary) == {"ok": 5, "compile_failed": 1}
    assert "p is too small" in by_p(trimtab.json("show", "p.trimtab"), "message")[0]


def test_when_nothing_compiles_there_is_no_winner_and_the_log_is_shown_once(trimtab):
    trimtab.problem(range(6), '_Static_assert(p > 9, "p is " "too small");')

    result = trimtab("tune", "p.toml", status=1)

    assert (result.stdout + result.stderr).count("p is too small") == 1
    assert "compile_failed 6 configurations\n" in result.stdout
    assert "best      none: no configuration gave a valid result\n" in result.stdout
    summary = trimtab.json("tune", "p.toml", status=1)
    assert (summary["best"], counts(summary)) == (None, {"compile_failed": 6})


def test_a_compiler_that_hangs_is_cut_off_and_tried_again_with_more_time(trimtab):
    hang = 'case "$*" in *-Dp=2*) [ -e mended ] || sleep 60 ;; esac'
    trimtab.problem(range(6), "(void)p;", kernel=trimtab.compiler(hang))

    summary = trimtab.tune("--compile-timeout", "2s")

    assert counts(summary) == {"ok": 5, "compile_failed": 1}
    assert by_p(summary, "message")[2] == "the compiler timed out after 2 s"
    trimtab.assert_nothing_is_left()
    trimtab.write("mended", "")
    assert work(trimtab.tune("--compile-timeout", "2s")) == (0, 6)
    assert counts(trimtab.tune("--compile-timeout", "30s")) == {"ok": 6}


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("kill -9 $$", "the compiler was killed by SIGKILL (Killed)"),
        ("exit 0", "the compiler wrote no output"),
        ("exit 3", "the compiler exited with status 3"),
    ],
)
def test_a_compiler_that_ends_without_a_word_is_described(trimtab, deed, message):
    compiler = trimtab.compiler(f'case "$*" in *-Dp=1*) {deed} ;; esac')
    trimtab.problem(range(3), "(void)p;", kernel=compiler)

    assert by_p(trimtab.tune("--jobs", 1), "message") == {0: "", 1: message, 2: ""}


def test_a_compiler_that_leaves_a_server_running_has_still_finished(trimtab):
    trimtab.problem([0], kernel=trimtab.compiler(f"{COUNT}; sleep 60 &"))

    assert counts(trimtab.tune("--compile-timeout", "10s")) == {"ok": 1}
    assert len(trimtab.lines("compiles")) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_stopping_during_a_compile_ends_the_compiler_and_blames_no_variant(trimtab, stop):
    compiler = trimtab.compiler(f'{COUNT}; touch "$TMPDIR/part.o"; [ -e mended ] || sleep 60')
    trimtab.problem(range(3), "(void)p;", kernel=compiler)
    process = trimtab.start("tune", "p.toml", start_new_session=True)
    wait_until(lambda: trimtab.lines("compiles"))

    os.killpg(process.pid, stop)
    process.wait(30)

    trimtab.assert_nothing_is_left()
    trimtab.write("mended", "")
    summary = trimtab.tune()
    assert (work(summary), counts(summary)) == ((3, 0), {"ok": 3})


def test_a_parameter_that_the_source_never_sees_causes_no_second_compile(trimtab):
    parameters = {"unseen": range(3), "seen": range(2), "commented": range(2)}
    trimtab.problem(parameters, "(void)seen; /* commented */", kernel=trimtab.compiler(COUNT))

    assert counts(trimtab.tune()) == {"ok": 12}
    assert len(trimtab.lines("compiles")) == 2


def test_on_a_cpu_no_compile_overlaps_a_measurement(trimtab):
    compiler = trimtab.compiler("echo + >> events; sleep 0.02", "echo - >> events")
    body = 'log_to("events", p); usleep(5000); log_to("events", p);'
    trimtab.problem(range(10), body, head=SUPPORT, kernel=compiler)

    trimtab.tune("--jobs", 2)

    events = trimtab.lines("events")
    assert set(events) == {"+", "-", *map(str, range(10))}
    compiling = 0
    for event in events:
        compiling += (event == "+") - (event == "-")
        assert compiling <= (2 if event in "+-" else 0), events


def test_jobs_compile_side_by_side(trimtab):
    meet = f'{COUNT}; until [ "$(wc -l < compiles)" -ge 3 ]; do sleep 0.01; done'
    trimtab.problem(range(3), "(void)p;", kernel=trimtab.compiler(meet))

    assert counts(trimtab.tune("--jobs", 3, "--compile-timeout", "20s")) == {"ok": 3}


@pytest.fixture
def cached(trimtab):
    """After a run that compiled three variants, each of which exits with its own status."""
    head = "void _exit(int);"
    trimtab.problem(range(3), "if (p) _exit(p);", head=head, kernel=trimtab.compiler(COUNT))
    trimtab.tune("--store", "first.trimtab")
    assert len(trimtab.lines("compiles")) == len(binaries(trimtab)) == 3
    return trimtab


def test_a_new_store_measures_again_from_cached_binaries(cached):
    assert work(cached.tune()) == (3, 0)
    assert len(cached.lines("compiles")) == 3


def test_a_changed_source_is_not_served_from_the_cache(cached):
    cached.edit("k.c", "_exit(p)", "_exit(p + 4)")

    assert by_p(cached.tune(), "message")[1] == "the variant exited with status 5"


def test_damaged_cache_entries_are_built_again(cached):
    emptied, cut, altered = binaries(cached)
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:5000])
    altered.write_bytes(altered.read_bytes().replace(b"ELF", b"FLE"))

    summary = cached.tune()

    assert by_p(summary, "message") == by_p(cached.json("show", "first.trimtab"), "message")
    assert len(cached.lines("compiles")) == 6
    cached.tune("--store", "third.trimtab")
    assert len(cached.lines("compiles")) == 6


def test_the_cache_keeps_its_newest_binaries_within_the_cap(cached):
    old = binaries(cached)
    cached.env["TRIMTAB_CACHE_SIZE"] = str(int(old[0].stat().st_size * 2.5))
    cached.edit("k.c", "_exit(p)", "_exit(p + 4)")

    assert work(cached.tune()) == (3, 0)
    assert len(binaries(cached)) == 2
    assert set(binaries(cached)).isdisjoint(old)


def test_a_cap_of_zero_turns_the_cache_off(trimtab):
    trimtab.problem([0])
    trimtab.env["TRIMTAB_CACHE_SIZE"] = "0"

    assert counts(trimtab.tune()) == {"ok": 1}
    assert binaries(trimtab) == []


def test_a_cache_that_cannot_be_written_does_not_stop_a_run(trimtab):
    trimtab.problem([0])
    trimtab.write("cache", "a file where the folder should be")

    assert counts(trimtab.tune()) == {"ok": 1}


def test_a_cap_that_is_no_size_is_refused(trimtab):
    trimtab.problem([0])
    trimtab.env["TRIMTAB_CACHE_SIZE"] = "plenty"

    assert trimtab.refusal("tune", "p.toml") == error(
        "TRIMTAB_CACHE_SIZE",
        "'plenty' is not a size",
        "write a number and a unit, such as 500MiB or 2GiB",
    )


@pytest.mark.parametrize(
    ("source", "compiler", "which"),
    [
        ("k.c", "gcc", "argument 2"),
        ("k.cpp", "g++", "argument 2"),
        ("k.c", "clang", "a buffer"),
        ("k.cpp", "clang++", "argument 2"),
    ],
)
def test_arguments_that_do_not_fit_the_function_never_reach_it(trimtab, source, compiler, which):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    arguments = [scalar("v", "p"), buffer("x", 4, "float")]
    trimtab.problem([0], arguments=arguments, kernel={"source": source, "compiler": compiler})
    trimtab.edit(source, "float* x", "volatile real* x")
    trimtab.edit(source, "void kernel", "typedef double real;\nvoid kernel")

    trial = trimtab.json("run", "p.toml", status=1)

    assert trial["outcome"] == "compile_failed"
    assert trial["message"] == (
        f"{which} is of float in the problem, and the function takes a pointer to double"
    )


def test_a_warning_about_the_sources_own_pointers_is_no_fault_of_an_argument(trimtab):
    head = "static void clear(unsigned char* bytes) { *bytes = 0; }"
    flags = {"flags": "-Wno-error=incompatible-pointer-types"}
    trimtab.problem([0], "float own; clear(&own);", head=head, kernel=flags)

    assert trimtab.json("run", "p.toml")["outcome"] == "ok"


def test_a_buffer_in_the_place_of_a_scalar_never_reaches_a_c_function(trimtab):
    trimtab.problem([0], arguments=[scalar("v", "p"), buffer("x", 4)])
    trimtab.edit("k.c", "int v, int* x", "int* x, int v")

    assert trimtab.json("run", "p.toml", status=1)["outcome"] == "compile_failed"


def test_a_parameter_that_can_change_nothing_gets_a_warning(trimtab):
    trimtab.problem(
        {"tiel": [1, 2], "fixed": [1, 2], "guarded": [1, 2], "chunk": [1, 2]},
        "int tile = fixed + guarded + chunk;",
        head="#define fixed 4\n#ifndef guarded\n#define guarded 4\n#endif",
        arguments=[scalar("chunk", "chunk")],
    )

    lines = trimtab("tune", "p.toml", "--budget", 1).stderr.splitlines()

    assert [line for line in lines if "warning" in line] == [
        "p.toml:2: warning: 'tiel' is used by neither the source nor [kernel]; "
        "did you mean 'tile'?",
        "p.toml:3: warning: 'fixed' is also #defined in the source, which wins; "
        "put that line inside #ifndef",
    ]


def test_a_c_function_may_take_a_buffer_as_rows_or_structs(trimtab):
    trimtab.problem([0], arguments=[buffer("a", 4, "float"), buffer("b", 4, "float")])
    trimtab.edit("k.c", "float* a, float* b", "float (*a)[2], struct pair* b")
    trimtab.edit("k.c", "void kernel", "struct pair { float x, y; };\nvoid kernel")

    assert trimtab.json("run", "p.toml")["outcome"] == "ok"
