"""`trimtab replay`, and the strategies and priors of `trimtab tune`."""

import itertools
import random

import pytest

from support import STRATEGIES, error, points, scalar, work


def write_table(trimtab, name, cost, column="time"):
    rows = [f"{a},{b},{cost(a, b)}" for a, b in itertools.product(range(1, 13), repeat=2)]
    trimtab.write(name, "\n".join([f"a,b,{column}", *rows]) + "\n")


def bowl(a, b):
    return 1 + abs(a - 7) + abs(b - 3) / 2


def scores(trimtab, *words):
    return trimtab.json("replay", *words)["scores"]


def test_the_score_is_the_optimum_over_the_best_found_and_failures_count(trimtab):
    trimtab.write("t.csv", "x,time\n1,\n2,8\n3,4\n4,2\n")

    found = scores(trimtab, "t.csv", "--strategy", "exhaustive", "--budget", "1,2,75%,100")

    assert [(s["budget"], s["mean"], s["stderr"]) for s in found] == [
        (1, 0, 0),
        (2, 0.25, 0),
        (3, 0.5, 0),
        (100, 1, 0),
    ]
    (drawn,) = scores(trimtab, "t.csv", "--strategy", "random", "--budget", 1, "--seeds", 2000)
    assert drawn["mean"] == pytest.approx(1.75 / 4, abs=3 * drawn["stderr"])
    assert drawn["stderr"] == pytest.approx(0.37 / 2000**0.5, rel=0.1)


def test_maximising_the_negative_visits_the_same_points_with_half_of_them_failed(trimtab):
    write_table(trimtab, "f.csv", lambda a, b: "" if (a + b) % 2 else bowl(a, b), "y")
    write_table(trimtab, "g.csv", lambda a, b: "" if (a + b) % 2 else -bowl(a, b), "y")
    flags = ["--strategy", "all", "--budget", 40, "--seeds", 1, "--trace"]

    least = scores(trimtab, "f.csv", "--objective", "y", *flags)
    most = scores(trimtab, "g.csv", "--objective", "max:y", *flags)

    assert [score["strategy"] for score in least] == STRATEGIES
    for one, other in zip(least, most, strict=True):
        assert len(one["visited"]) == 40
        assert (one["visited"], one["mean"]) == (other["visited"], other["mean"])
        assert one["mean"] > 0


def test_the_scores_do_not_depend_on_the_number_of_threads(trimtab):
    write_table(trimtab, "t.csv", bowl)

    one, many = (scores(trimtab, "t.csv", "--budget", 6, "--jobs", jobs)[0] for jobs in (1, 5))

    assert (one["strategy"], one["mean"], one["stderr"]) == (
        "bayesian",
        many["mean"],
        many["stderr"],
    )
    assert one["stderr"] > 0


def opener(trimtab, *words):
    flags = ["--budget", 1, "--seeds", 1, "--trace"]
    return scores(trimtab, *words, *flags)[0]["visited"][0]


@pytest.mark.parametrize(("column", "sign"), [("score", -1), ("Score", -1), ("time", 1)])
def test_a_table_as_a_prior_is_ranked_by_the_objective_if_it_has_it(trimtab, column, sign):
    write_table(trimtab, "t.csv", lambda a, b: a + b, "score")
    write_table(trimtab, "prior.csv", lambda a, b: 100 + sign * bowl(a, b), column)

    first = opener(trimtab, "t.csv", "--objective", "max:score", "--prior", "prior.csv")

    assert first == {"a": 7, "b": 3}


def test_the_priors_best_is_completed_with_a_value_that_the_constraints_allow(trimtab):
    trimtab.write("t.csv", "a,b,time\n1,1,1\n1,2,1\n2,2,1\n2,3,1\n3,3,1\n")
    trimtab.write("prior.csv", "a,time\n1,9\n2,5\n3,1\n")

    assert opener(trimtab, "t.csv", "--prior", "prior.csv") == {"a": 3, "b": 3}


@pytest.mark.parametrize("there", ["failed", "equal", "noisy"])
def test_the_search_leaves_a_wide_region_that_a_prior_wrongly_favours(trimtab, there):
    noise = random.Random(0)
    tables = {"t.csv": [], "prior.csv": []}
    for point in itertools.product("xyz", repeat=7):
        good = point[:5].count("z")
        plateau = {"failed": "", "equal": 10, "noisy": 10 + noise.random() / 10}[there]
        tables["t.csv"].append([*point, 10 - good if good else plateau])
        tables["prior.csv"].append([*point, 1 + good])
    for name, rows in tables.items():
        lines = [",".join(map(str, row)) for row in [[*"abcdefg", "time"], *rows]]
        trimtab.write(name, "\n".join(lines) + "\n")

    (score,) = scores(trimtab, "t.csv", "--prior", "prior.csv", "--budget", 80, "--seeds", 10)

    assert score["mean"] > 0.95


def test_bad_replays_are_refused(trimtab):
    write_table(trimtab, "t.csv", bowl)
    trimtab.write("other.csv", "x,time\n1,2\n")
    trimtab.write("far.csv", "a,b,time\n99,99,2\n")

    assert trimtab.refusal("replay", "t.csv", "--budget", "5s") == error(
        "--budget",
        "a replay takes no time, so '5s' cannot be its budget",
        "give a number of trials (100) or a share of the recording (5%)",
    )
    assert trimtab.refusal("replay", "t.csv", "--prior", "other.csv") == error(
        "--prior",
        "the prior has none of the parameters that are being tuned",
        "give a run that has some of: a, b",
    )
    assert "has values that this space has" in trimtab.refusal(
        "replay", "t.csv", "--prior", "far.csv"
    )
    assert "did you mean 'annealing'?" in trimtab.refusal(
        "replay", "t.csv", "--strategy", "aneal1ng"
    )


def test_the_default_beats_kernel_tuners_annealing_on_a_real_space(trimtab, shared):
    recording = shared / "recorded/convolution_milo_MI250X.kt.json.gz"
    prior = shared / "recorded/convolution_milo_W6600.kt.json.gz"

    assert scores(trimtab, recording, "--budget", 50, "--seeds", 30)[0]["mean"] > 0.9
    assert (
        scores(trimtab, recording, "--budget", 10, "--seeds", 30, "--prior", prior)[0]["mean"] > 0.9
    )


def write_bowl_problem(trimtab):
    trimtab.problem(
        {"a": "range(1, 41)", "b": "range(1, 41)"},
        arguments=[scalar("v", "a + b")],
        constants={"n": 23},
        metrics={"cost": "1 + abs(a - n) + abs(b - 11)", "gain": "1 / cost"},
    )


def test_tune_learns_by_default_and_goes_on_learning_when_resumed(trimtab):
    write_bowl_problem(trimtab)
    flags = ["--objective", "max:gain", "--samples", 1]

    assert (
        "bayesian search over 25 of 1600"
        in trimtab("tune", "p.toml", "--budget", 25, *flags).stderr
    )
    summary = trimtab.json("tune", "p.toml", "--budget", 70, *flags)

    assert work(summary) == (45, 25)
    assert summary["best"]["values"]["cost"] <= 2


def test_tune_starts_from_a_run_at_another_size(trimtab):
    write_bowl_problem(trimtab)
    earlier = trimtab.tune("--objective", "cost", "--budget", 70)["best"]

    later = trimtab.tune(
        "--objective", "cost", "--budget", 4, "--set", "n=24", "--prior", "p.trimtab"
    )

    assert points(later["trials"])[:2] == [(1, 1), *points([earlier])]
    assert work(later) == (4, 0)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_values_of_every_type_reach_the_kernel_and_survive_a_resume(trimtab, strategy):
    values = {"type": ["float", "double"], "flag": [True, False], "scale": [0.1, 1e-9, 1.0]}
    trimtab.problem(
        values | {"pair": ["1,2"]},
        "type x[] = {pair};\n"
        "if (x[1] != 2 || sizeof(scale) != 8 || v != scale + flag) __builtin_trap();",
        arguments=[scalar("v", "scale + flag", "double")],
    )

    trimtab.tune("--strategy", strategy, "--budget", 5)
    summary = trimtab.tune("--strategy", strategy, "--budget", 100)

    assert work(summary) == (7, 5)
    assert summary["counts"]["ok"] == 12
    expected = itertools.product(*values.values(), ["1,2"])
    assert sorted(map(repr, points(summary["trials"]))) == sorted(map(repr, expected))
