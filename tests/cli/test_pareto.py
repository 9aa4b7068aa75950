"""`trimtab pareto`."""

import csv
import itertools

import pytest

BOTH = ["--objective", "time,energy"]
GRAPH500 = ["--factors", "E,I,J,L", "--metric", "energy=pkg0+pkg1+dram0+dram1"]


def published(shared, table):
    extra = GRAPH500 if table == "graph500" else []
    return ["pareto", shared / f"doe/{table}.csv", *BOTH, "--trim", "0.05", *extra]


def signs(point):
    return "".join("+" if level > 0 else "-" for level in point["configuration"].values())


def tiles(found):
    return [point["configuration"]["tile"] for point in found["front"]]


def test_every_expected_front_is_reproduced(trimtab, shared):
    rows = list(csv.DictReader((shared / "doe/expected_pareto.csv").read_text().splitlines()))
    assert rows
    for table, expected in itertools.groupby(rows, lambda row: row["table"]):
        front = trimtab.json(*published(shared, table))["front"]
        for point, row in zip(front, expected, strict=True):
            assert signs(point) == row["levels"]
            for name, digits in [("time", 4), ("energy", 2)]:
                assert round(point["values"][name], digits) == float(row[name])
                assert round(point["change_pct"][name], 2) == float(row[f"{name}_pct"])


def test_graph500_has_a_new_trade_off_within_five_percent(trimtab, shared):
    found = trimtab.json(*published(shared, "graph500"), "--max-slowdown", "5%")

    assert found["new_trade_off"]
    assert [signs(point) for point in found["front"] if point["chosen"]] == ["++--"]
    assert found["chosen"]["change_from_low_pct"] == pytest.approx(
        {"time": -7.0, "energy": 2.4}, abs=0.05
    )


def test_the_mixed_points_of_bfs_are_like_one_setting_for_the_whole_run(trimtab, shared):
    found = trimtab.json(*published(shared, "bfs"))

    assert [(p["like_all_high"], p["like_all_low"], p["like"]) for p in found["front"]] == [
        (True, False, []),
        (False, True, [2]),
        (False, True, [1]),
    ]
    assert not found["new_trade_off"]
    assert trimtab(*published(shared, "bfs")).stdout.endswith(
        "No mixed point differs from both all-high and all-low: there is no new trade-off.\n"
    )


def test_runs_are_trimmed_whole_and_by_time(trimtab):
    trimtab.write("t.csv", "tile,time,energy\n1,9,5\n1,2,100\n1,1,6\n1,4,200\n")
    (point,) = trimtab.json("pareto", "t.csv", *BOTH, "--trim", "25%")["front"]
    assert (point["values"], point["samples"]) == ({"time": 3, "energy": 150}, 2)


def test_single_runs_give_a_front_with_its_ties_and_no_claim_about_noise(trimtab):
    trimtab.write("t.csv", "tile,time,energy\n1,2,5\n2,1,9\n3,2,5\n4,2,6\n5,timeout,0\n")

    found = trimtab.json("pareto", "t.csv", *BOTH)

    assert tiles(found) == [2, 1, 3]
    assert (found["front"][0]["intervals"], found["front"][0]["change_pct"]) == ({}, {})
    assert "may be noise" in trimtab("pareto", "t.csv", *BOTH).stdout


@pytest.mark.parametrize(
    ("objective", "expected"),
    [("time", [1]), ("edp", [2]), ("time,max:energy", [1]), ("max:time,energy", [3])],
)
def test_any_objectives_make_a_front(trimtab, objective, expected):
    trimtab.write("t.csv", "tile,time,energy\n1,1,9\n2,2,4\n3,3,3\n")
    assert tiles(trimtab.json("pareto", "t.csv", "--objective", objective)) == expected


@pytest.mark.parametrize(("loss", "tile"), [("0", 1), ("5%", 2), ("0.05", 2), ("200%", 3)])
def test_the_slowdown_bounds_the_choice(trimtab, loss, tile):
    trimtab.write("t.csv", "tile,time,energy\n1,1,9\n2,1.05,4\n3,3,3\n")
    found = trimtab.json("pareto", "t.csv", *BOTH, "--max-slowdown", loss)
    assert found["chosen"]["configuration"] == {"tile": tile}


def test_a_recordings_own_figures_stand_in_where_its_samples_lack_one(trimtab, shared):
    path = min((shared / "recorded").glob("energy_gemm_A100_partial*"))
    front = trimtab.json("pareto", path, "--objective", "time,nvml_energy")["front"]
    assert front[-1]["values"]["nvml_energy"] == pytest.approx(2.19172, abs=1e-5)


def test_no_valid_configuration_is_status_1(trimtab):
    trimtab.write("t.csv", "tile,time,energy\n1,timeout,1\n2,timeout,2\n")
    assert trimtab.json("pareto", "t.csv", *BOTH, status=1)["front"] == []


def test_bad_requests_are_refused(trimtab):
    trimtab.write("t.csv", "tile,time,energy\n" + "".join(f"{i},{i},{-i}\n" for i in range(2001)))

    assert "limit of 2000 points" in trimtab.refusal("pareto", "t.csv", *BOTH)
    assert "no second objective" in trimtab.refusal("pareto", "t.csv", "--max-slowdown", "5%")
    assert "write it as 5%" in trimtab.refusal("pareto", "t.csv", *BOTH, "--max-slowdown", "5")
