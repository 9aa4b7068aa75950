"""The suite's benchmarks for several GPUs, on the mock of CUDA."""

import pytest

from mock_cuda import take_launches, use_mock

# For each: an awkward size, and the bytes that one copy of its work moves.
BENCHMARKS = {
    "reduction_multi": (["n=10007"], 4 * 10007),
    "scan_multi": (["n=10007"], 8 * 10007),
    "stencil2d_multi": (["rows=23", "columns=45", "sweeps=7"], 8 * 23 * 45 * 7),
}


def problem(trimtab, name):
    return trimtab.root / "suite" / name / "cuda.toml"


@pytest.mark.parametrize("name", BENCHMARKS)
def test_both_ways_are_right_on_one_device_and_on_three(trimtab, name):
    size, bytes_moved = BENCHMARKS[name]
    use_mock(trimtab, quick=1)

    def run(devices, home, gpus, split):
        trimtab.env["CUDA_ON_CPU_DEVICES"] = str(devices)
        constants = [f"--set={setting}" for setting in [*size, f"split={split}"]]
        options = ["--device", f"cuda:{home}", "--samples", 1]
        trial = trimtab.json("run", problem(trimtab, name), f"gpus={gpus}", *constants, *options)
        assert trial["outcome"] == "ok"
        used = {launch["device"] for launch in take_launches(trimtab)}
        assert used == {(home + part) % devices for part in range(gpus)}
        counted = trial["values"]["gbps"] * trial["values"]["time"] * 1e6
        return round(counted / bytes_moved)

    assert run(devices=1, home=0, gpus=3, split="true") == 1
    assert run(devices=1, home=0, gpus=3, split="false") == 3
    assert run(devices=3, home=1, gpus=4, split="true") == 1
    assert run(devices=3, home=2, gpus=2, split="false") == 2


@pytest.mark.parametrize("name", BENCHMARKS)
def test_the_space_is_large_and_has_the_number_of_gpus(trimtab, name):
    def valid(most_gpus):
        return trimtab.json("space", problem(trimtab, name), f"--set=most_gpus={most_gpus}")[
            "valid"
        ]

    assert valid(8) == 8 * valid(1) >= 800
