"""Tunes a sample of each of the suite's CUDA benchmarks, beside a ceiling or a vendor's library.

It needs a GPU and nvcc, and prints a Markdown table. It fails if any configuration does, by a wrong
result or otherwise; a missed target is only marked. The targets are meant for size class 4.

bench/peers/suite_vendor.cu times the baselines as Trimtab times a finalist, each right after its
benchmark. A device copy is of one of the benchmark's arrays, and counts bytes read and written.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import harness
from harness import BENCH, BenchError, Json, cell, ratio, say

USUAL_BUDGET = 48
BUDGETS = {"triad": 100, "reduction": 100, "stencil2d": 100, "scan": 160, "sort": 120, "gemm": 160}
MEASURES = {"time", "registers", "spills", "max_error"}  # the one other value is the metric


@dataclass(frozen=True)
class Baseline:
    label: str
    arguments: Callable[[Json], Sequence[str | int]]  # of suite_vendor, from the constants
    target: float | None = None  # the least share of it that the tuned kernel should reach


FMA = Baseline("FMA ceiling", lambda _: ["fma"])
BASELINES = {
    "triad": Baseline("device copy", lambda c: ["copy", c["n"]], 0.9),
    "reduction": Baseline("device copy", lambda c: ["copy", c["n"]], 0.9),
    "stencil2d": Baseline("device copy", lambda c: ["copy", c["rows"] * c["columns"]]),
    "scan": Baseline("CUB", lambda c: ["scan", c["n"]], 0.7),
    "sort": Baseline("CUB", lambda c: ["sort", c["n"]]),
    "gemm": Baseline("cuBLAS", lambda c: ["gemm", c["m"], c["n"], c["k"]], 0.8),
    "spmv": Baseline("cuSPARSE", lambda c: ["spmv", c["n"], c["mean_length"]]),
    "convolution": FMA,
    "nbody": FMA,
}


@dataclass
class Row:
    name: str
    tried: int = 0
    right: int = 0
    seconds: float = 0
    metric: str = "-"
    default: float | None = None
    tuned: float | None = None
    baseline: float | None = None
    winner: Json = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def cells(self) -> list[str]:
        against = BASELINES.get(self.name)
        share = ratio(self.tuned, self.baseline)
        verdict = "-"
        if against and against.target and share:
            verdict = f"{against.target:.0%}, {'met' if share >= against.target else 'missed'}"
        return [
            f"`{self.name}`",
            f"{self.right} of {self.tried}",
            self.metric,
            rate_cell(self.default),
            rate_cell(self.tuned),
            against.label if against else "-",
            rate_cell(self.baseline),
            cell(share, ".1%"),
            verdict,
        ]


HEADER = ["Benchmark", "Right", "Metric", "Default", "Tuned", "Against", "Its", "Ratio", "Target"]


def rate_cell(rate: float | None) -> str:
    return cell(rate, ",.0f" if rate and rate >= 100 else ".3g")


def markdown_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def describe_failure(trial: Json) -> str:
    return f"{trial['outcome']}: {trial['repeat']}\n{trial['message'][:500]}"


class Suite:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.stores = options.stores or scratch
        self.stores.mkdir(parents=True, exist_ok=True)
        self.vendor = scratch / "suite_vendor"
        gpus = [d for d in self.ask("devices")["devices"] if d["id"].startswith("cuda:")]
        if not gpus:
            raise BenchError("there is no GPU; `trimtab devices` says why")
        self.gpu: Json = gpus[0]

    def trimtab(self, *arguments: str | Path) -> harness.Finished:
        return harness.run([self.options.trimtab.resolve(), *arguments, "--json"])

    def ask(self, command: str) -> Json:
        answer: Json = json.loads(self.trimtab(command).stdout)
        return answer

    def chosen_benchmarks(self) -> list[str]:
        listed = [b["name"] for b in self.ask("suite")["benchmarks"] if "cuda" in b["languages"]]
        if unknown := [name for name in self.options.benchmarks if name not in listed]:
            raise BenchError(f"no CUDA benchmark is named {unknown[0]}; use {', '.join(listed)}")
        with_baselines_first = sorted(listed, key=lambda name: name not in BASELINES)
        return list(self.options.benchmarks or with_baselines_first)

    def build_vendor(self) -> None:
        nvcc = Path(shutil.which(self.options.nvcc) or self.options.nvcc).resolve()
        harness.run(
            [
                nvcc,
                "-O3",
                f"-arch=sm_{self.gpu['limits']['compute_capability']}",
                BENCH / "peers/suite_vendor.cu",
                "-lcublas",
                "-lcusparse",
                *(f"-Xlinker=-rpath={nvcc.parents[1] / folder}" for folder in ["lib64", "lib"]),
                "-o",
                self.vendor,
            ]
        )

    def measure(self, name: str) -> Row:
        row = Row(name)
        try:
            constants = self.tune(row)
            if against := BASELINES.get(name):
                arguments = map(str, against.arguments(constants))
                row.baseline = harness.run([self.vendor, *arguments]).last_line()["rate"]
        except BenchError as error:
            row.failures.append(str(error))
        return row

    def tune(self, row: Row) -> Json:
        """Fills in the row, and returns the benchmark's constants."""
        options = self.options
        budget = options.budget or str(BUDGETS.get(row.name, USUAL_BUDGET))
        flags = ["--set", f"size={options.size}", "--budget", budget, "--seed", str(options.seed)]
        flags += ["--store", str(self.stores / f"{row.name}.trimtab"), *options.tune_flag]
        finished = self.trimtab("tune", f"suite:{row.name}/cuda", *flags)
        summary = json.loads(finished.stdout)
        best, default = summary["best"], summary["winners"][0]["default"]
        row.seconds = finished.wall_seconds
        row.tried, row.right = len(summary["trials"]), summary["counts"]["ok"]
        row.failures = [describe_failure(t) for t in summary["trials"] if t["outcome"] != "ok"]
        row.metric = next(value for value in best["values"] if value not in MEASURES)
        row.default = default["values"].get(row.metric)
        row.tuned = best["values"][row.metric]
        row.winner = best["configuration"]
        constants: Json = best["context"]["constants"]
        return constants


def parse_options() -> argparse.Namespace:
    parser = harness.argument_parser(__doc__)
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    add = parser.add_argument
    add("benchmarks", nargs="*", metavar="NAME", help="all, if none is named")
    add("--size", type=int, choices=range(1, 5), default=4, help="the size class")
    add(
        "--budget", help=f"for each, as in `tune`; {USUAL_BUDGET} to {max(BUDGETS.values())} if not"
    )
    add("--seed", type=int, default=0)
    add("--stores", type=Path, help="a folder to keep the trials in, and to resume from")
    add("--tune-flag", action="append", default=[], help="such as --tune-flag=--jobs=4")
    add("--nvcc", default=shutil.which("nvcc") or str(toolkit / "bin/nvcc"))
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(options, Path(scratch))
        names = suite.chosen_benchmarks()
        if any(name in BASELINES for name in names):
            suite.build_vendor()
        about = {"device": suite.gpu["name"], "size": options.size, "seed": options.seed}
        say(f"{suite.gpu['name']}, size class {options.size}\n")
        say(markdown_line(HEADER))
        say(markdown_line(["---"] * len(HEADER)))
        # Each row is given at once, so that a run that is cut short keeps what it has measured.
        for name in names:
            rows.append(suite.measure(name))
            say(markdown_line(rows[-1].cells()))
            harness.save(options.out, {**about, "benchmarks": [asdict(row) for row in rows]})
    if failed := [row for row in rows if row.failures]:
        firsts = (f"{row.name}: {len(row.failures)} failed; {row.failures[0]}" for row in failed)
        raise BenchError("\n".join(firsts))


if __name__ == "__main__":
    harness.run_benchmark(main)
