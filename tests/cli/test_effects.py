"""`trimtab effects`, and the designs that feed it."""

import csv
import itertools
import math

import pytest

ENERGY = ["--metric", "energy=pkg0+pkg1+dram0+dram1"]
CUBE = list(itertools.product([-1, 1], repeat=3))


def write_rows(trimtab, header, rows):
    trimtab.write("t.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


def effects(trimtab, *words):
    return {effect["term"]: effect for effect in trimtab.json("effects", *words)["effects"]}


def sizes(found):
    return {term: effect["effect"] for term, effect in found.items()}


def test_every_expected_effect_is_reproduced(trimtab, shared):
    rows = list(csv.DictReader((shared / "doe/expected_effects.csv").read_text().splitlines()))
    assert rows
    fits = itertools.groupby(rows, lambda row: [row[key] for key in list(row)[:4]])
    for (table, trim, model, response), expected in fits:
        path = shared / f"doe/{table}.csv"
        factors = [name for name in path.read_text().split("\n")[0].split(",") if name.isupper()]
        flags = ["--response", response, "--factors", ",".join(factors), "--trim", trim]
        flags += ["--order", 1 if model == "main" else len(factors)]
        found = effects(trimtab, path, *flags, *(ENERGY if "graph500" in table else []))
        for row in expected:
            effect = found[row["term"]]
            assert effect["effect"] == pytest.approx(float(row["effect"]), rel=1e-5), row
            assert not row["p"] or effect["p"] == pytest.approx(float(row["p"]), rel=1e-3, abs=0)


def test_graph500_selects_its_four_regions(trimtab, shared):
    words = ["effects", shared / "doe/graph500-screening.csv", "--response", "time,energy", *ENERGY]
    words += ["--factors", ",".join("ABCDEFGHIJKLMNOPQ")]

    found = trimtab.json(*words)

    assert found["selected"] == ["I", "J", "L", "E"]
    assert [fit["residual_degrees"] for fit in found["fits"]] == [82, 82]
    assert trimtab(*words).stdout.endswith("Selected, largest first: I, J, L, E\n")


def test_an_unreplicated_design_is_tested_by_lenths_method_at_any_order(trimtab, shared):
    path = shared / "doe/bhh_reactor_2x5.csv"
    whole = effects(trimtab, path, "--order", 5)

    assert {term for term in whole if whole[term]["p"] < 0.05} == {"B", "D", "E", "B:D", "D:E"}
    assert {effect["method"] for effect in whole.values()} == {"lenth"}
    assert effects(trimtab, path)["E"]["p"] == pytest.approx(whole["E"]["p"])
    assert "Lenth's method" in trimtab("effects", path).stdout


def test_an_unbalanced_table_with_a_missing_and_a_failed_cell_is_fitted(trimtab):
    rows = [
        (a, b, c, 20 + 3 * a - 2 * b + noise)
        for count, (a, b, c) in enumerate(CUBE[2:], 1)
        for noise in [-0.5, 0.5] * count
    ]
    write_rows(trimtab, "A,B,C,time", [*rows, (*CUBE[1], "timeout")])

    found = effects(trimtab, "t.csv")

    assert sizes(found) == pytest.approx({"A": 6, "B": -4, "C": 0})
    assert [level["mean"] for level in found["A"]["levels"]] == pytest.approx([17, 23])
    assert "left out: 1 configuration that failed" in trimtab("effects", "t.csv").stdout


def test_aliased_terms_are_named_and_have_no_numbers(trimtab):
    write_rows(trimtab, "A,B,C,D,y", [(a, b, c, a * b * c, 9 + a + a * b) for a, b, c in CUBE])

    found = effects(trimtab, "t.csv", "--order", 2)

    assert (found["A"]["effect"], found["A"]["aliased_with"]) == (pytest.approx(2), [])
    for term, other in [("A:B", "C:D"), ("C:D", "A:B"), ("A:D", "B:C")]:
        assert [found[term][key] for key in ("effect", "p", "aliased_with")] == [
            None,
            None,
            [other],
        ]
    assert "aliased with C:D" in trimtab("effects", "t.csv", "--order", 2).stdout


def test_a_factor_of_three_levels_gets_a_range_and_an_f_test(trimtab):
    write_rows(trimtab, "tile,time", [(8, 1), (8, 3), (16, 7), (16, 9), (32, 4), (32, 6)])

    tile = effects(trimtab, "t.csv")["tile"]

    assert tile["effect"] == pytest.approx(6)
    assert tile["p"] == pytest.approx((1 + 36 / 6) ** -1.5)  # the tail of F(2, 3)
    assert "least at 8, most at 16" in trimtab("effects", "t.csv").stdout


def test_the_high_level_of_a_tables_text_does_not_depend_on_the_order_of_rows(trimtab):
    write_rows(trimtab, "clock,time", [("high", 1), ("low", 3)])
    clock = effects(trimtab, "t.csv")["clock"]
    assert (clock["effect"], clock["p"]) == (pytest.approx(-2), None)


def test_a_stray_word_and_a_run_with_a_gap_are_pointed_out(trimtab):
    rows = [("low", 2, 1), ("high", 1, 2)] * 4 + [("low.", 2, 1), ("high", 1, "NA")]
    write_rows(trimtab, "mode,time,energy", rows)

    for words in [["effects", "--response"], ["pareto", "--objective"]]:
        result = trimtab(*words, "time,energy", "t.csv")
        assert "'low.' in column 'mode' has only one run" in result.stderr
        assert "left out: 1 run with a value that is missing" in result.stdout


@pytest.mark.parametrize("header", ["A,pkg0,pkg1,time", "A,PKG0,pkg1 (J),Time"])
def test_a_metrics_columns_are_not_taken_for_factors(trimtab, header):
    write_rows(trimtab, header, [(-1, 1, 2, 2), (1, 4, 5, 3)])
    found = effects(trimtab, "t.csv", "--response", "edp", "--metric", "energy=pkg0+pkg1")
    assert sizes(found) == pytest.approx({"A": 27 - 6})


def test_a_recording_is_fitted_in_all_or_some_of_its_parameters(trimtab, shared):
    path = min((shared / "recorded").glob("dedispersion_milo_*"))

    assert effects(trimtab, path)["block_size_x"]["p"] < 1e-9
    assert list(effects(trimtab, path, "--factors", "tile_size_y")) == ["tile_size_y"]
    assert "limit of 1024 coefficients" in trimtab.refusal("effects", path, "--order", 4)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--response", "tmie"], "did you mean 'time'?"),
        (["--response", "energy"], "--metric 'energy=FORMULA'"),
        (["--response", "time,time"], "named twice"),
        (["--metric", "time"], "is not NAME=FORMULA"),
        (["--metric", "time=1"], "already have 'time'"),
        (["--metric", "rate=1/tmie"], "did you mean 'time'?"),
        (["--metric", "rate=time/0", "--response", "rate"], "no run has a value for 'rate'"),
        (["--trim", "0.5"], "below 0.5"),
        (["--trim", "some"], "is not a share"),
        (["--order", "0"], "is not a whole number"),
        (["--factors", "Z"], "no such column"),
    ],
)
def test_bad_options_are_refused(trimtab, flags, words):
    write_rows(trimtab, "A,time", [(-1, 1), (1, 2)])
    assert words in trimtab.refusal("effects", "t.csv", *flags)


def test_a_screening_runs_every_row_and_is_analysed_without_its_default(trimtab):
    parameters = {f"p{i}": [2, 1, 3] for i in range(11)} | {"fixed": [7]}
    trimtab.problem(parameters, metrics={"cost": "10 * p3 - p7"})

    summary = trimtab.tune("--strategy", "plackett-burman", "--objective", "cost")

    assert len(summary["trials"]) == 12 + 1  # the default is no row of the design
    rows = [trial["configuration"] for trial in summary["trials"]]
    assert [sum(row[f"p{i}"] == 3 for row in rows) for i in range(11)] == [6] * 11
    idle = {f"p{i}": 0 for i in range(11)}
    assert sizes(effects(trimtab, "p.trimtab")) == pytest.approx(idle | {"p3": 20, "p7": -2})


def test_a_factorial_skips_rows_that_break_a_constraint(trimtab):
    parameters = {"a": [1, 4, 2], "b": [1, 9], "kind": ["x", "z", "y"]}
    trimtab.problem(parameters, constraints={"small": "a * b < 36"}, metrics={"cost": "a + b"})

    summary = trimtab.tune("--strategy", "factorial", "--objective", "cost")

    assert {tuple(trial["configuration"].values()) for trial in summary["trials"]} == {
        (a, b, kind) for a, b in [(1, 1), (1, 9), (4, 1)] for kind in "xy"
    }
    assert sizes(effects(trimtab, "p.trimtab")) == pytest.approx({"a": 3, "b": 8, "kind": 0})


def test_a_replay_runs_the_whole_design_by_default(trimtab):
    rows = itertools.product([1, 2], repeat=10)
    write_rows(trimtab, ",".join("ABCDEFGHIJ") + ",time", [(*row, math.prod(row)) for row in rows])

    scores = trimtab.json("replay", "t.csv", "--strategy", "factorial,plackett-burman")["scores"]

    assert [score["budget"] for score in scores] == [1024, 12]
    assert scores[0]["mean"] == 1


@pytest.mark.parametrize(
    ("strategy", "count", "words"),
    [("factorial", 21, "limit of 2^20"), ("plackett-burman", 128, "1 to 127 factors")],
)
def test_a_design_past_its_limit_is_refused(trimtab, strategy, count, words):
    trimtab.problem({f"p{i}": [1, 2] for i in range(count)})
    assert words in trimtab.refusal("tune", "p.toml", "--strategy", strategy)


def test_a_design_with_no_valid_row_is_refused(trimtab):
    trimtab.problem([1, 2, 3], constraints={"middle": "p == 2"})
    assert "none of the design's" in trimtab.refusal("tune", "p.toml", "--strategy", "factorial")
