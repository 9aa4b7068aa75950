"""CUDA kernels on a real GPU."""

import shlex

import pytest

pytestmark = pytest.mark.usefixtures("gpu")

DOUBLE_ARGUMENTS = """
arguments = [
  { name = "y", type = "float", size = "n", access = "write" },
  { name = "x", type = "float", size = "n", fill = "random" },
  { name = "n", type = "int", value = "n" },
]
"""


def write_doubling(trimtab, parameters, body, *, top="", launch="", reference=""):
    """y = 2 x. `body` comes first in the kernel, where `i` is the thread's element."""
    trimtab.write(
        "k.cu",
        f"""
        __global__ void twice(float* y, float* x, int n) {{
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          {body}
          if (i < n) y[i] = 2 * x[i];
        }}
        """,
    )
    trimtab.write("r.c", "void twice(float* y, float* x, int n) { while (n--) y[n] = 2 * x[n]; }\n")
    launch = launch or 'block = 256\ngrid = "ceil(n / 256)"'
    reference = reference or 'source = "r.c"\nname = "twice"'
    trimtab.write(
        "p.toml",
        f"{top}\n[constants]\nn = 102400\n[parameters]\n{parameters}\n"
        f'[kernel]\nsource = "k.cu"\nname = "twice"\n{launch}\n{DOUBLE_ARGUMENTS}'
        f"[reference]\n{reference}\n",
    )


FAULTS = [
    ("*(volatile int*)nullptr = 1;", "crashed", "CUDA_ERROR_ILLEGAL_ADDRESS"),
    ("while (*(volatile float*)x < 2) {}", "timed_out", "still running after 2 s"),
    ("if (i == 0) y[n] = 1;", "out_of_bounds", "wrote y[102400], past the end"),
    ("if (i >= n / 2) return;", "wrong_result", "y[51200] is -nan (never written)"),
    ("if (i == 0) x[-1] = 1;", "out_of_bounds", "wrote x[-1], before the start"),
    ("if (i == 7) x[i] = 5;", "wrong_result", "read-only input: x[7] is 5"),
    ("if (i == 0) y[n + (1 << 24)] = 1;", "crashed", "CUDA_ERROR_ILLEGAL_ADDRESS"),
    ("if (i == 9) { y[i] = 1 / (x[i] - x[i]); return; }", "wrong_result", "y[9] is inf"),
    ("assert(i != 3);", "crashed", "Assertion `i != 3` failed"),
    ('static_assert(false, "no such tile");', "compile_failed", "no such tile"),
]


def test_each_fault_gets_its_evidence_and_the_next_variant_runs(trimtab):
    body = "".join(f"\n#if fault == {2 * i}\n{f[0]}\n#endif\n" for i, f in enumerate(FAULTS))
    write_doubling(trimtab, f'fault = "range({2 * len(FAULTS)})"', body)

    # One compiler keeps the order, so that a good variant follows each bad one.
    summary = trimtab.json("tune", "p.toml", "--timeout", "2s", "--jobs", 1)

    trials = summary["trials"]
    assert [trial["configuration"]["fault"] for trial in trials] == list(range(2 * len(FAULTS)))
    for (_, outcome, evidence), bad, good in zip(FAULTS, trials[::2], trials[1::2], strict=True):
        assert (bad["outcome"], good["outcome"]) == (outcome, "ok"), bad["message"]
        assert evidence in bad["message"]
    assert summary["best"]["outcome"] == "ok"
    again = trimtab.json(*shlex.split(trials[4]["repeat"])[1:], status=1)
    assert again["message"] == trials[4]["message"]
    assert trimtab.json("tune", "p.toml", "--timeout", "2s")["measured"] == 0


def test_launches_past_the_devices_limits_are_failures_with_reasons(trimtab):
    write_doubling(
        trimtab,
        "threads = [256, 2048]\nkib = [47, 48, 64, 1000]",
        """
        __shared__ volatile float fixed[4];
        extern __shared__ volatile float dynamic[];
        fixed[i % 4] = dynamic[kib * 256 - 1] = 0;
        """,
        launch='block = "threads"\ngrid = "n // threads"\nshared_memory = "kib * 1024"',
    )

    trials = trimtab.json("tune", "p.toml")["trials"]

    by_point = {tuple(trial["configuration"].values()): trial for trial in trials}
    assert [by_point[256, kib]["outcome"] for kib in (47, 48, 64)] == ["ok"] * 3
    for point, reason in [((256, 1000), "shared memory"), ((2048, 47), "block.x is 2048")]:
        assert (by_point[point]["outcome"], by_point[point]["values"]) == ("launch_failed", {})
        assert reason in by_point[point]["message"]
    assert len(list((trimtab.folder / "cache/trimtab/binaries").iterdir())) == 3 + 2


def test_every_timed_run_starts_from_the_original_buffer(trimtab):
    trimtab.write(
        "k.cu",
        """
        __global__ void add(int* y, const int* x) {
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (y[i] != i) __trap();
          y[i] += x[i];
        }
        """,
    )
    trimtab.write(
        "p.toml",
        """
        [parameters]
        threads = [32, 64, 128, 256]
        [kernel]
        source = "k.cu"
        name = "add"
        block = "threads"
        grid = "4096 // threads"
        arguments = [
          { name = "y", type = "int", size = 4096, fill = "i", access = "read_write" },
          { name = "x", type = "int", size = 4096, fill = 3 },
        ]
        """,
    )

    summary = trimtab.json("tune", "p.toml", "--samples", 20)

    assert [(trial["outcome"], trial["samples"]) for trial in summary["trials"]] == [("ok", 20)] * 4
    assert summary["winners"][0]["reference"] == "default"
    assert not any("low_clock" in trial for trial in summary["trials"])


def test_a_finalist_must_be_right_at_the_check_sizes(trimtab):
    write_doubling(
        trimtab,
        "careful = [1, 0]",
        "if (careful) __nanosleep(20000); else if (i >= n / 64 * 64) return;",
        top="check_sizes = [{ n = 1000 }]",
    )

    trials = trimtab.trials("careful", "p.toml")

    assert trials[1]["confirmed"]
    assert trials[0]["message"].startswith("at n=1000: y[960] is")


def test_a_verifier_on_the_host_judges_a_gpu_kernel(trimtab):
    write_doubling(
        trimtab,
        "skip = [-1, 5]",
        "if (i == skip) return;",
        reference='source = "v.cpp"\nverifier = "is_twice"',
    )
    trimtab.write(
        "v.cpp",
        """
        bool is_twice(const float* y, const float* x, int n) {
          while (n--) if (y[n] != 2 * x[n]) return false;
          return true;
        }
        """,
    )

    trials = trimtab.trials("skip", "p.toml")

    assert (trials[-1]["outcome"], trials[5]["outcome"]) == ("ok", "wrong_result")


def test_a_gpu_kernel_can_be_the_reference_for_a_host_kernel(trimtab):
    write_doubling(trimtab, "unused = [0]", "")
    trimtab.write(
        "h.cpp", "void twice(float* y, float* x, int n) { while (n--) y[n] = factor * x[n]; }\n"
    )
    trimtab.write(
        "p.toml",
        '[constants]\nn = 1024\n[parameters]\nfactor = [2, 3]\n[kernel]\nsource = "h.cpp"\n'
        f'name = "twice"\n{DOUBLE_ARGUMENTS}'
        '[reference]\nsource = "k.cu"\nname = "twice"\nblock = 256\ngrid = 4\n',
    )

    trials = trimtab.trials("factor", "p.toml")

    assert (trials[2]["outcome"], trials[3]["outcome"]) == ("ok", "wrong_result")


def test_arguments_that_do_not_fit_the_kernel_are_named(trimtab):
    write_doubling(trimtab, "unused = [0]", "")
    problem = trimtab.folder / "p.toml"
    problem.write_text(problem.read_text().replace('type = "int"', 'type = "int64"'))

    trial = trimtab.json("run", "p.toml", status=1)

    assert trial["message"] == (
        "the kernel's argument 3 has 4 bytes, and the problem gives it 8 bytes"
    )


def test_constraints_see_the_devices_limits(trimtab, gpu):
    write_doubling(
        trimtab, 'blocks = "range(1, 1000)"\n[constraints]\nfit = "blocks <= multiprocessors"', ""
    )

    assert trimtab.json("space", "p.toml")["valid"] == gpu["limits"]["multiprocessors"]
    assert "use one of: cuda:0" in trimtab.refusal("tune", "p.toml", "--device", 99)


def test_an_array_of_more_than_2_to_the_32_elements(trimtab):
    trimtab.write(
        "k.cu",
        """
        __global__ void count(unsigned char* y, unsigned long long n) {
          const unsigned long long step = 1ULL * gridDim.x * blockDim.x;
          for (auto i = 1ULL * blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step)
            y[i] = (i & 127) + (variant == 1 && i == n - 1);
        }
        """,
    )
    trimtab.write(
        "p.toml",
        """
        [constants]
        n = "2**32 + 17"
        [parameters]
        variant = [0, 1, 2]
        [kernel]
        source = "k.cu"
        name = "count"
        block = 256
        grid = "2**31 if variant == 2 else 4096"
        arguments = [
          { name = "y", type = "uint8", size = "n", access = "write" },
          { name = "n", type = "uint64", value = "n" },
        ]
        """,
    )

    trials = trimtab.trials("variant", "p.toml")

    assert trials[0]["outcome"] == "ok"
    assert trials[1]["message"].startswith(f"y[{2**32 + 16}] is 17, expected 16 (1 of")
    assert trials[2]["message"] == "grid.x is 2147483648, and the device allows 1 to 2147483647"


def test_the_sgemm_example_gives_a_confirmed_winner(trimtab):
    problem = trimtab.root / "examples/sgemm/sgemm.toml"

    summary = trimtab.json("tune", problem, "--budget", 30, "--objective", "max:gflops")

    assert summary["counts"]["ok"] == 30
    low, high = summary["best"]["intervals"]["time"]
    assert 0 < low <= summary["best"]["values"]["time"] <= high
    assert summary["winners"][0]["speedup"] > 1
