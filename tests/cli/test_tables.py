"""CSV tables as people save them, and the round trip through our own export."""

import csv
import gzip
import random

import pytest

CLEAN = "tile,mode,time\n4,fast,1.5\n4,fast,2.5\n8,safe,1234.5\n"


def save(trimtab, text, name="t.csv"):
    (trimtab.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def show(trimtab, text, *words):
    return trimtab.json("show", save(trimtab, text), *words)


def brief(summary):
    return [
        (t["configuration"], t["outcome"], t["values"], t["samples"]) for t in summary["trials"]
    ]


def exported(trimtab, name):
    trimtab("export", name, "--to", "csv", "-o", "out.csv")
    with (trimtab.folder / "out.csv").open(newline="") as file:
        return list(csv.reader(file))


def lasting(summary):
    """What an export keeps, as text, in which 1, 1.0 and True differ."""
    trials = [*summary["trials"], *(winner["best"] or {} for winner in summary["winners"])]
    return repr([{key: t[key] for key in t if key != "repeat"} for t in trials])


FORMS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": "tile;mode;time\n4;fast;1,5\n4;fast;2,5\n8;safe;1.234,5\n",
    "titles": "Run time, by tile\nthreads,24\n,,\n" + CLEAN,
    "settings above": "Device,A100\nStart time,noon\nn,1\nthreads,24\nruns,5\nseed,7\n" + CLEAN,
    "wide title": "Run time,by tile,and mode\nthreads,24,pinned\n" + CLEAN,
    "quote in a title": '"Fast" kernels\n' + CLEAN,
    "numbers above": "2024,12\n" + CLEAN,
    "units": CLEAN.replace("time\n", "time\n-,,seconds\n"),
    "no units": CLEAN.replace("time\n", "time\n-,,-\n"),
    "comments": '# a, "b\n' + CLEAN.replace("8,", "#6,fast,0.1\n8,"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "padding": CLEAN.replace(",", " ,  "),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("time", "TIME"),
    "4.0": CLEAN.replace("4,fast,2", "4.0,fast,2"),
    "repeated header": CLEAN.replace("8,", "tile,mode,time\n8,"),
    "totals and note": CLEAN + "Total,,1238.5\n\nMeasured on Monday\n",
    "run numbers": ",tile,mode,time\n1,4,fast,1.5\n2,4,fast,2.5\n3,8,safe,1234.5",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(trimtab, form):
    summary = show(trimtab, FORMS[form])
    assert brief(summary) == [
        ({"tile": 4, "mode": "fast"}, "ok", {"time": 2.0}, 2),
        ({"tile": 8, "mode": "safe"}, "ok", {"time": 1234.5}, 1),
    ]
    assert summary["best"]["context"]["device"] == "t"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a;time\n1;950\n2;1.234\n", 3, "'1.234' in column 2 ('time') is ambiguous"),
        ('a,time\n1,"1,234"\n', 2, "'1,234' in column 2 ('time') is ambiguous"),
        ("a;time\n1;1.5\n2;2,5\n", 3, "does not fit the decimal point"),
        (CLEAN + "9,fast\n", 5, "the row ends at column 2"),
        (CLEAN + "9,fast,1,5\n", 5, "column 4 holds '5'"),
        (CLEAN + '9,"fast,1\n', 5, "the quote that opens column 2 is never closed"),
        (CLEAN + '9,"fast"er,1\n', 5, "closes in the middle of a cell"),
        (CLEAN + "9,fast,slow\n", 5, "'slow' in column 3 ('time') is not a number"),
        (CLEAN + ",fast,1\n", 5, "column 1 ('tile') is a parameter, but is empty"),
        (CLEAN + "9,fa", 5, "cut off"),
        (CLEAN + "Total,,9\n9,fast,1\n", 5, "data follows it on line 6"),
        ("Test, run time\nthreads,24\na,time\n1,2\n", 3, "a header, and so does line 1"),
        (CLEAN + "\nsize,kind,energy\n1,x,2\n", 6, "a header, and so does line 1"),
        ("a,time,Time\n1,2,3\n", 1, "columns 2 and 3 are both named"),
        ("a,cost\n1,2\n", 1, "a, cost\n  fix: name it with --objective"),
    ],
)
def test_damage_or_doubt_is_refused_with_its_place(trimtab, text, line, cause):
    error = trimtab.refusal("show", save(trimtab, text))
    assert error.startswith(f"t.csv:{line}: ")
    assert cause in error


def test_titles_as_wide_as_the_table_are_passed_over(trimtab):
    summary = show(trimtab, "Run time, by tile\nthreads,24\n\ntile,time\n4,1.5\n")
    assert brief(summary) == [({"tile": 4}, "ok", {"time": 1.5}, 1)]


def test_a_name_may_be_a_failure_word_and_a_value_a_name(trimtab):
    summary = show(trimtab, "timeout,goal,time\nshort,latency,NA\nlong,power,3\n")
    assert brief(summary) == [
        ({"timeout": "short", "goal": "latency"}, "failed", {}, 0),
        ({"timeout": "long", "goal": "power"}, "ok", {"time": 3}, 1),
    ]


def test_values_that_differ_only_in_letter_case_are_pointed_out(trimtab):
    summary = show(trimtab, CLEAN.replace("fast", "FAST", 1))
    assert len(summary["trials"]) == 3
    (note,) = summary["winners"][0]["notes"]
    assert note.startswith("'FAST' and 'fast' in column 'mode' differ only in letter case")


def test_a_negative_time_is_a_failure_and_never_the_winner(trimtab):
    assert show(trimtab, "a,Time (s)\n1,-1\n2,7\n")["best"]["configuration"] == {"a": 2}
    assert show(trimtab, "a,log_time\n1,-1\n2,7\n")["best"]["configuration"] == {"a": 1}


def test_a_missing_response_is_a_failure(trimtab):
    summary = show(trimtab, "a,time\n1,\n2,NA\n3,RuntimeFailedConfig\n4,7\n4,NaN\n")
    assert [t["outcome"] for t in summary["trials"]] == ["failed", "failed", "failed", "ok"]
    assert summary["best"]["values"] == {"time": 7}


@pytest.mark.parametrize(
    ("name", "best"), [("Time (ms)", 1), ("kernel_time_ms", 1), ("y", 1), ("GFLOP/s", 2)]
)
def test_a_response_is_known_by_its_name(trimtab, name, best):
    summary = show(trimtab, f"time_steps,{name}\n1,10\n2,20\n")
    assert summary["best"]["configuration"] == {"time_steps": best}


def test_with_factors_other_numeric_columns_are_measures(trimtab):
    text = 'A,host,pkg,Score\nTRUE,"x\ny",1,5\ntrue,z,3,7\nFalse,z,9,1\n'
    summary = show(trimtab, text, "--factors", "a", "--objective", "max:score")
    assert brief(summary)[0] == ({"A": True}, "ok", {"Score": 6, "pkg": 2}, 2)
    assert summary["best"] == summary["trials"][0]


def test_a_factorial_table_has_all_high_as_its_default(trimtab, shared):
    summary = trimtab.json("show", shared / "doe/graph500.csv", "--factors", "E,I,J,L")
    assert [trial["samples"] for trial in summary["trials"]] == [50] * 16
    assert summary["winners"][0]["default"]["configuration"] == dict.fromkeys("EIJL", 1)


def test_a_store_comes_back_from_its_export(trimtab):
    store = save(
        trimtab, (trimtab.root / "tests/store/fixtures/format-1.trimtab").read_bytes(), "s"
    )
    exported(trimtab, store)
    assert lasting(trimtab.json("show", "out.csv")) == lasting(trimtab.json("show", store))


@pytest.mark.parametrize("seed", range(5))
def test_awkward_values_come_back_and_none_is_a_formula(trimtab, seed):
    texts = [
        "4",
        "true",
        "1,5",
        "",
        "=1+1",
        "-x",
        "+",
        "@a",
        "\tb",
        "\rc",
        "'",
        'a"\nb',
        " x ",
        "#",
    ]
    cells = {f"'{text}": text for text in texts} | {"4": 4, "4.0": 4.0, "-3": -3, "true": True}
    draw = random.Random(seed)
    names = ["outcome", "=device"]
    rows = [
        [device, first, draw.choice(list(cells)), draw.uniform(-9, 9)]
        for device in ("one", "two")
        for first in cells
    ]
    with (trimtab.folder / "t.csv").open("w", newline="") as file:
        header = ["device", *(f"param:{name}" for name in names), "value:samples"]
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([header, *rows])

    for row in exported(trimtab, "t.csv"):
        for cell in row:
            assert not cell.startswith(tuple("=+-@\t\r")) or float(cell) < 0
    summary = trimtab.json("show", "out.csv")
    assert len(summary["winners"]) == 2
    found = [
        (t["context"]["device"], t["configuration"], t["values"]["samples"])
        for t in summary["trials"]
    ]
    wanted = [(d, {names[0]: cells[a], names[1]: cells[b]}, x) for d, a, b, x in rows]
    assert repr(found) == repr(wanted)
