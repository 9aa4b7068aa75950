"""`tune --device all`, lists of devices, and trials that overlap."""

import pytest

from mock_cuda import take_launches, use_mock
from support import SUPPORT, by_p, counts, error, output, problem_text, scalar, work
from targets import Target


def test_each_model_gets_every_configuration_and_a_winner_of_its_own(trimtab, needs):
    needs("opencl")
    trimtab.env["POCL_DEVICES"] = "basic pthread pthread"
    devices = [d for d in trimtab.json("devices")["devices"] if d["id"].startswith("opencl")]
    models = list(dict.fromkeys(device["name"] for device in devices))
    Target(trimtab, "opencl").write([1, 2, 3, 4])

    summary = trimtab.tune("--device", "all")

    assert 1 < len(models) < len(devices)
    assert [winner["context"]["device"] for winner in summary["winners"]] == models
    assert counts(summary) == {"ok": 4 * len(models)}
    assert [worker["id"] for worker in summary["workers"]] == [d["id"] for d in devices]
    assert all(worker["trials"] > 0 for worker in summary["workers"])
    for winner in summary["winners"]:
        assert trimtab.repeat(winner["best"])["context"] == winner["context"]
    assert work(trimtab.tune("--device", devices[-1]["id"])) == (0, 4)


def test_gpus_share_a_search_and_one_times_the_finalists(trimtab):
    use_mock(trimtab, quick=1, devices=3)
    trimtab.write("k.cu", 'extern "C" __global__ void kernel(int v) {}')
    kernel = {"source": "k.cu", "name": "kernel", "block": [7], "grid": ["p"]}
    kernel["arguments"] = [scalar("v", "p")]
    trimtab.write("p.toml", problem_text({"parameters": {"p": range(1, 41)}, "kernel": kernel}))

    summary = trimtab.tune("--device", "0,2")

    used = {}
    for launch in take_launches(trimtab):
        if launch["block"] == [7, 1, 1]:
            used.setdefault(launch["grid"][0], []).append(launch["device"])
    finalists = {p for p, confirmed in by_p(summary, "confirmed").items() if confirmed}
    assert counts(summary) == {"ok": 40}
    assert len(summary["winners"]) == 1
    assert {devices[0] for devices in used.values()} == {0, 2}
    assert all(len(set(used[p])) == 1 for p in used.keys() - finalists)
    assert {used[p][-1] for p in finalists} == {0}


def test_a_gpu_that_keeps_failing_is_dropped_and_its_work_is_done_again(trimtab):
    use_mock(trimtab, quick=1, devices=3)
    source = """#include <cuda_runtime.h>
        #include <cstdlib>
        extern "C" void kernel(int v) {
          int device = 0;
          cudaGetDevice(&device);
          if (device == 0 || v == 5) abort();
        }"""
    trimtab.write("k.cu", source)
    kernel = {"source": "k.cu", "name": "kernel", "host": True, "arguments": [scalar("v", "p")]}
    trimtab.write("p.toml", problem_text({"parameters": {"p": range(12)}, "kernel": kernel}))

    result = trimtab("tune", "p.toml", "--device", "all", "--samples", 1)

    summary = trimtab.json("show", "p.trimtab")
    assert by_p(summary, "outcome") == {p: "crashed" if p == 5 else "ok" for p in range(12)}
    assert summary["best"]["confirmed"]
    assert result.stderr.count("dropped cuda:0: it keeps failing") == 1


def test_two_workers_on_one_device_share_their_builds_and_take_turns(trimtab):
    compiler = trimtab.compiler(before="echo 1 >> compiles")
    body = 'log_to("log", 1 + shape); usleep(3000); log_to("log", 0);'
    parameters = {"p": range(6), "shape": [1, 2]}
    trimtab.problem(parameters, body, head=SUPPORT, kernel=compiler)

    summary = trimtab.tune("--device", "cpu,cpu")

    assert [worker["trials"] for worker in summary["workers"]] == [6, 6]
    assert len(trimtab.lines("compiles")) == 2
    assert set(trimtab.lines("log")[1::2]) == {"0"}


def test_trials_overlap_only_if_they_may_and_are_then_kept_apart(trimtab):
    body = 'log_to(v ? "one" : "zero", 1); wait_for(v ? "zero" : "one");'
    trimtab.problem([0, 1], body, head=SUPPORT)

    together = trimtab.tune("--overlap", "--jobs", 2)
    again = trimtab("tune", "p.toml", "--samples", 1)

    assert counts(together) == {"ok": 2}
    assert "changed since the last run: the overlap of trials" in again.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["tune", "--device", "cpu,abacus"], "no device 'abacus'"),
        (["tune", "--overlap", "--meter", "cpu"], "a meter cannot tell apart"),
        (["run", "--device", "all"], "only `tune` runs on several devices"),
    ],
)
def test_what_cannot_be_done_is_refused(trimtab, words, cause):
    trimtab.problem([1, 2])

    assert cause in trimtab.refusal(*words, "p.toml")


def test_clocks_are_not_set_by_several_workers(trimtab, machine):
    trimtab.problem({"p": [1], "cpu_frequency_mhz": [1000]})

    assert trimtab.refusal("tune", "p.toml", "--device", "all", "--allow-clock-changes") == error(
        "p.toml:3",
        "'cpu_frequency_mhz' sets the machine, which several workers share",
        "tune it on one device, without --mpi or overlap",
    )


def test_bad_input_that_every_worker_meets_is_one_message(trimtab):
    trimtab.problem([1, 2, 3], "y[0] = *(volatile int*)0;", arguments=[output("y", 1)])

    message = trimtab.refusal("tune", "p.toml", "--device", "cpu,cpu")

    assert message.count("the default configuration (p=1) failed") == 1
