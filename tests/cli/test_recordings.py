"""Other tuners' recordings, read as results."""

import csv
import gzip
import json
import math
import shutil

import pytest

from recordings import cache_of, ktt_of, ktt_result, save, t4_result
from support import by_p, error

ENTRIES = [
    {"p": 1, "time": 3.0, "times": [1.0, 2.0, 6.0], "GB/s": 9.0, "compile_time": 70.0},
    {"p": 2, "time": 2.5, "times": [2.5, 2.5, 2.5], "GB/s": 4.0, "compile_time": 80.0},
]
NAME_RESULTS = "name a store, a Kernel Tuner cache, a T4 file, KTT's JSON or a CSV table"


def show(trimtab, content, *words, **options):
    return trimtab.json("show", save(trimtab, content, **options), *words)


@pytest.fixture
def store(trimtab):
    fixture = trimtab.root / "tests/store/fixtures/format-1.trimtab"
    return shutil.copyfile(fixture, trimtab.folder / "s.trimtab")


def test_the_public_recordings_give_their_known_counts_and_winners(trimtab, shared):
    with open(shared / "recorded/expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        summary = trimtab.json("show", shared / "recorded" / row["file"])
        best = summary["best"]
        assert row == {
            "file": row["file"],
            "entries": str(len(summary["trials"])),
            "ok": str(summary["counts"]["ok"]),
            "failed": str(sum(summary["counts"].values()) - summary["counts"]["ok"]),
            "best_time_ms": f"{best['values']['time']:.9g}",
            "best_configuration": ",".join(f"{k}={v}" for k, v in best["configuration"].items()),
        }


def test_a_cache_keeps_its_own_figures_and_not_its_overheads(trimtab):
    summary = show(trimtab, cache_of(ENTRIES))

    assert by_p(summary, "values") == {1: {"time": 3, "GB/s": 9}, 2: {"time": 2.5, "GB/s": 4}}
    assert by_p(summary, "samples") == {1: 3, 2: 3}
    assert summary["best"]["configuration"] == {"p": 2}
    assert summary["best"]["context"] == {
        "device": "Mock GPU",
        "constants": {"problem_size_x": 64, "problem_size_y": 32},
    }


def test_key_order_a_byte_order_mark_gzip_and_the_extension_change_nothing(trimtab):
    cache = cache_of(ENTRIES)
    text = "\ufeff" + json.dumps(cache, sort_keys=True, indent=1)
    (trimtab.folder / "r.csv").write_bytes(gzip.compress(text.encode()))

    assert trimtab.json("show", "r.csv") == show(trimtab, cache)


def test_every_way_that_a_cache_marks_a_failure(trimtab):
    marks = [
        {"time": "CompilationFailedConfig"},
        {"time": "RuntimeFailedConfig"},
        {"__error__": "CompilationFailedConfig"},
        {"GB/s": "RuntimeFailedConfig"},
        {"time": "InvalidConfig"},
        {"time": 1e20},
        {"GB/s": -1e20},
        {"time": math.nan},
        {"time": math.inf},
        {"time": None},
        {"time": 1, "GB/s": -math.inf},
    ]
    summary = show(trimtab, cache_of([{"p": p} | mark for p, mark in enumerate(marks)]))

    outcomes = [trial["outcome"] for trial in summary["trials"]]
    assert outcomes == ["compile_failed", "launch_failed"] * 2 + ["failed"] * 6 + ["ok"]
    assert summary["best"]["values"] == {"time": 1}


def test_a_cache_cut_at_any_byte_gives_its_whole_entries(trimtab):
    entries = [{"p": 1, "time": 2.0}, {"p": "é", "time": 1e-05, "times": [None, math.nan]}]
    text = json.dumps(cache_of(entries))
    first_end = text.index("2.0}") + 4
    for length in range(first_end - 2, len(text)):
        trimtab.write("r.json", text[:length])
        summary = trimtab.json("show", "r.json")

        assert len(summary["trials"]) == (length >= first_end) + (length >= len(text) - 2)
        assert any("cut off at line 1" in note for note in summary["winners"][0]["notes"])


def test_the_last_entry_of_a_repeated_key_counts(trimtab):
    text = json.dumps(cache_of(ENTRIES))[:-2] + ', "1": {"p": 1, "time": 0.5}}}'
    summary = trimtab.json("show", trimtab.write("r.json", text))

    assert by_p(summary, "values") == {1: {"time": 0.5}, 2: {"time": 2.5, "GB/s": 4}}
    assert "1 repeat of a configuration" in summary["winners"][0]["notes"][0]


def test_time_is_the_objective_until_another_is_asked_for(trimtab):
    cache = cache_of(ENTRIES, objective="GB/s")
    winner = show(trimtab, cache)["winners"][0]

    assert winner["best"]["configuration"] == {"p": 2}
    assert "--objective max:GB/s" in winner["notes"][0]
    assert show(trimtab, cache, "--objective", "max:GB/s")["best"]["configuration"] == {"p": 1}
    assert trimtab.refusal("show", "r.json", "--objective", "tiem") == error(
        "--objective", "unknown objective 'tiem'", "did you mean 'time'?"
    )


def test_nvml_energy_is_energy_even_if_only_later_entries_have_it(trimtab):
    metered = {"p": 3, "time": 9.0, "times": [8, 10], "nvml_energy": 2, "nvml_energys": [1, 3]}
    best = show(trimtab, cache_of([*ENTRIES, metered]), "--objective", "energy")["best"]

    assert best["values"] == {"time": 9, "nvml_energy": 2, "energy": 2}
    assert best["intervals"]["energy"] == best["intervals"]["nvml_energy"]


def test_t4_outcomes_and_a_unit_that_follows_the_results(trimtab):
    results = [
        t4_result(0, Time="0.004"),
        t4_result(1, " Correct", runtimes=[0.001, 0.003]),
        t4_result(2, correctness=0, time=0.001),
        *(t4_result(word, word) for word in ["compile", "runtime", "timeout", "constraints"]),
    ]
    summary = show(trimtab, {"results": results, "metadata": {"timeunit": "seconds"}})

    assert list(by_p(summary, "outcome").values()) == [
        *["ok", "ok", "wrong_result"],
        *["compile_failed", "launch_failed", "timed_out", "failed"],
    ]
    assert summary["best"]["values"] == {"time": pytest.approx(2)}
    assert summary["best"]["context"]["device"] == "r.json"


@pytest.mark.parametrize(("unit", "time"), [("Nanoseconds", 0.002), ("Seconds", 2e6)])
def test_ktt_units_and_statuses(trimtab, unit, time):
    outcomes = {
        "Ok": "ok",
        "CompilationFailed": "compile_failed",
        "DeviceLimitsExceeded": "launch_failed",
        "ComputationFailed": "crashed",
        "ValidationFailed": "wrong_result",
    }
    summary = show(trimtab, ktt_of([ktt_result(word, word, 2000) for word in outcomes], unit))

    assert by_p(summary, "outcome") == outcomes
    assert summary["best"]["values"] == {"time": pytest.approx(time)}
    assert "(as recorded)" in trimtab("show", "r.json").stdout


def test_a_gzipped_store_reads_as_the_store(trimtab, store):
    (trimtab.folder / "packed").write_bytes(gzip.compress(store.read_bytes()))

    assert trimtab.json("show", "packed") == trimtab.json("show", store)


def test_another_objective_withdraws_a_stores_confirmation(trimtab, store):
    def confirmed(*words):
        return any(trial["confirmed"] for trial in trimtab.json("show", store, *words)["trials"])

    assert confirmed("--objective", "time")
    assert not confirmed("--objective", "max:time")


def test_a_tables_time_is_shown_without_a_unit(trimtab):
    trimtab.write("t.csv", "p,time\n1,4.5\n2,2500\n")

    assert "\ntime      4.5  (" in trimtab("show", "t.csv", "--factors", "p").stdout


PACKED = gzip.compress(json.dumps(cache_of(ENTRIES)).encode())
NO_RESULTS = "tune it, and name the store that `trimtab tune` writes"
REFUSALS = {
    "empty": (b"", "", "the file is empty", NAME_RESULTS),
    "binary": (b"\x7fELF\0", "", "this is a binary file, and not a Trimtab store", NAME_RESULTS),
    "utf-16": ("{}".encode("utf-16"), "", "the file is in UTF-16", "save it as UTF-8"),
    "toml": (
        b"[parameters]\np = [1]\n",
        "",
        "this is a problem file, which holds no results",
        NO_RESULTS,
    ),
    "t1": (
        b'{"ConfigurationSpace": {}}',
        "",
        "this is a T1 problem, which holds no results",
        NO_RESULTS,
    ),
    "array": (
        b"[{}]",
        "",
        "this JSON has no 'cache' object and no 'results' or 'Results' array",
        NAME_RESULTS,
    ),
    "damaged": (
        b'{"cache": {\n  "1": x}}',
        ":2",
        "the JSON is damaged at column 8: invalid value",
        "mend it there, or copy the file again",
    ),
    "cut t4": (
        b'{"results": [\n{"con',
        ":2",
        "the JSON is cut off at column 6",
        "copy or write the file again",
    ),
    "deep": (
        b'{"a":' + b"[" * 100000,
        ":1",
        "the JSON passes the limit of 200 nested levels",
        "see that the file is a recording of a tuning run",
    ),
    "no parameter": (
        b'{"tune_params": {"p": [1]}, "cache": {\n"1": {"time": 1}}}',
        ":2",
        "entry '1' lacks the parameter 'p'",
        "mend or remove it",
    ),
    "cut gzip": (
        PACKED[:-20],
        "",
        "the gzip data is cut off",
        "copy the file again, or unpack what is there with zcat",
    ),
    "bad gzip": (PACKED[:-8] + bytes(8), "", "the gzip data is damaged", "copy the file again"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_what_holds_no_results_is_refused_with_place_cause_and_fix(trimtab, case):
    content, line, cause, fix = REFUSALS[case]
    (trimtab.folder / "r").write_bytes(content)

    assert trimtab.refusal("show", "r") == error("r" + line, cause, fix)


def test_damage_far_into_a_gzipped_file_has_its_line_and_column(trimtab):
    text = '{"a": [\n' + "1,\n" * 200000 + " " * 300000 + "x]}"
    (trimtab.folder / "r").write_bytes(gzip.compress(text.encode()))

    assert "r:200002: error: the JSON is damaged at column 300001" in trimtab.refusal("show", "r")
