"""T1 files on a real GPU, in Trimtab and in Kernel Tuner."""

import json
import shutil

import pytest

from support import counts

pytestmark = pytest.mark.usefixtures("gpu")


def vector(name, access, size, **keys):
    kind = {"Type": "float", "MemoryType": "Vector", "AccessType": access, "Size": size}
    return {"Name": name, **kind, **keys}


def tune_adding(trimtab, parameters, body, size, **launch):
    """y = x + 3, for 1,000 elements, which no block divides. Gives the trials."""
    trimtab.write(
        "k.cu",
        f"""
        extern "C" __global__ void add(float* y, const float* x, float step, int n) {{
          {body}
        }}
        """,
    )
    arguments = [
        vector("y", "WriteOnly", size, FillType="Constant", FillValue=0.0, Output=1),
        vector("x", "ReadOnly", size, FillType="Generator", DataSource="i"),
        {"Name": "step", "Type": "float", "MemoryType": "Scalar", "FillValue": 3.0},
        {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 1000},
    ]
    reference = {
        "Name": "expected",
        "TargetName": "y",
        "FillType": "Generator",
        "DataSource": "i + 3 if i < 1000 else 0",
        "ValidationMethod": "SideBySideComparison",
        "ValidationThreshold": 0.01,
    }
    listed = [{"Name": k, "Type": "int", "Values": str(v)} for k, v in parameters.items()]
    kernel = {"Language": "CUDA", "KernelName": "add", "KernelFile": "k.cu", **launch}
    problem = {
        "ConfigurationSpace": {"TuningParameters": listed},
        "KernelSpecification": kernel | {"Arguments": arguments, "ReferenceArguments": [reference]},
    }
    trimtab.write("p.json", json.dumps(problem, indent=1))
    trials = trimtab.json("tune", "p.json", "--samples", 2)["trials"]
    return {tuple(t["configuration"][name] for name in parameters): t["outcome"] for t in trials}


@pytest.mark.parametrize(
    ("kind", "size"), [("CUDA", "(1000 + block - 1) // block"), ("OpenCL", "1000")]
)
def test_global_size_counts_blocks_or_threads(trimtab, kind, size):
    body = """
          extern __shared__ float staged[];
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i >= n || blockDim.x != block || gridDim.x != (1000 + block - 1) / block) return;
          volatile float* mine = staged + threadIdx.x;
          *mine = x[i];
          y[i] = *mine + step + fault;
    """
    outcomes = tune_adding(
        trimtab,
        {"block": [64, 256], "fault": [0, 1]},
        body,
        1024,
        GlobalSizeType=kind,
        GlobalSize={"X": size},
        LocalSize={"X": "block"},
        SharedMemory=1024,
    )

    assert outcomes == {
        (block, fault): "wrong_result" if fault else "ok" for block in (64, 256) for fault in (0, 1)
    }


def test_problem_size_gives_the_grid_and_kernel_tuners_macros(trimtab):
    body = """
          static_assert(kernel_tuner == 1 && block_size_y == 1 && grid_size_y == 1, "macros");
          static_assert(grid_size_x == 999 / (block_size_x * tile) + 1, "rounded up");
          if (gridDim.x != grid_size_x || blockDim.x != block_size_x) return;
          for (int t = 0; t < tile; ++t) {
            const int i = (blockIdx.x * tile + t) * block_size_x + threadIdx.x;
            if (i < n) y[i] = x[i] + step;
          }
    """
    outcomes = tune_adding(
        trimtab,
        {"block_size_x": [32, 128], "tile": [1, 3]},
        body,
        "ProblemSize[0] + max(tile)",
        ProblemSize=[1000],
        GridDivX=["block_size_x", "tile"],
        GlobalSize={"X": "1"},
        LocalSize={"X": "block_size_x", "Y": "block_size_y"},
        CompilerOptions=["-std=c++11"],
    )

    assert outcomes == {(block, tile): "ok" for block in (32, 128) for tile in (1, 3)}


def test_a_symbol_is_filled_and_kernel_tuners_constant_is_passed_too(trimtab):
    def argument(name, kind, value, **keys):
        return {"Name": name, "Type": "float", "MemoryType": kind, "FillValue": value, **keys}

    specification = {
        "Language": "CUDA",
        "KernelName": "k",
        "KernelFile": "k.cu",
        "GlobalSize": {"X": "1"},
        "LocalSize": {"X": "1"},
        "Arguments": [
            argument("y", "Vector", 0, Size=1, AccessType="WriteOnly"),
            argument("one", "Symbol", 1),
            argument("tens", "Vector", 10, Size=4, MemType="Constant"),
        ],
        "ReferenceArguments": [
            {"Name": "r", "TargetName": "y", "FillType": "Constant", "FillValue": 21}
        ],
    }
    space = {"TuningParameters": [{"Name": "p", "Type": "int", "Values": "[1]"}]}
    trimtab.write(
        "p.json", json.dumps({"ConfigurationSpace": space, "KernelSpecification": specification})
    )
    trimtab.write(
        "k.cu",
        "__constant__ float one, tens[4];\n"
        "__global__ void k(float* y, float* passed) { *y = one + tens[3] + passed[3]; }",
    )

    assert counts(trimtab.json("tune", "p.json", "--samples", 1)) == {"ok": 1}


@pytest.fixture
def sgemm(trimtab):
    """The example, written as T1 into another folder."""
    shutil.copytree(trimtab.root / "examples/sgemm", trimtab.folder / "sgemm")
    trimtab("export", "sgemm/sgemm.toml", "--to", "t1", "-o", "sgemm.json")
    return trimtab.folder / "sgemm.json"


def test_our_exported_sgemm_tunes(trimtab, sgemm):
    summary = trimtab.json("tune", sgemm, "--budget", 6, "--samples", 2)

    assert counts(summary) == {"ok": 6}


def test_kernel_tuner_runs_our_exported_sgemm(sgemm):
    interface = pytest.importorskip("kernel_tuner.interface", reason="needs Kernel Tuner")

    results, _ = interface.tune_kernel_T1(
        sgemm,
        device=0,
        strategy="random_sample",
        strategy_options={"max_fevals": 4},
        output_T4=False,
    )

    assert len(results) == 4
    # The whole product is 17 GFLOP, which takes longer than this many milliseconds.
    assert all(float(result.get("time", 0)) > 0.1 for result in results), results
