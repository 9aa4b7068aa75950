"""Time to tune every variant of examples/sgemm, each one checked: Trimtab beside its peers.

The parts, which run in this order:
  cold          trimtab tune, with no binaries cached and a new store
  cached        trimtab tune, with the binaries cached and a new store
  winners       each of those runs' winners, and the best dozen configurations, timed on their own
  search        the default strategy, cold, at budgets smaller than the space, with a seed a run
  compile       NVRTC alone on all cores, by threads and by processes; the better one counts
  python        Kernel Tuner's script on trimtab.kernel_tuner, cold, which --python must have
  kernel-tuner  Kernel Tuner with its defaults, if --python can import it
  ktt           KTT with its defaults, if --ktt names a build of bench/peers/ktt_sgemm.cpp

Each time is a whole process's wall time, with the CUDA driver's cache off. "Own" is the time that
a peer reports for tuning alone, without its start: Kernel Tuner imports PyTorch if it finds it.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

import harness
from compile_alone import POOLS, PROBLEM, configurations, device_architecture
from harness import BENCH, BenchError, Json, cell, expect_count, ratio, say

PARTS = ["cold", "cached", "winners", "search", "compile", "python", "kernel-tuner", "ktt"]
SEARCH_BUDGETS = ["2s", "3s", "50", "100"]
CONTENDERS = 12
SAMPLES = 200


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    cpu_seconds: float
    own_seconds: float | None = None  # the tuning or compiling alone, as the program reports it
    best_ms: float | None = None
    winner: str | None = None
    version: str | None = None


def settings(trial: Json) -> str:
    return " ".join(f"{name}={value}" for name, value in trial["configuration"].items())


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.variants = len(configurations())
        self.runs: dict[str, list[Run]] = {}
        self.device: str | None = None
        self.full_cache: Path | None = None
        self.tuned_ms: dict[str, list[float]] = defaultdict(list)  # by settings, over all runs
        self.alone_ms: dict[str, float] = {}

    def cold(self) -> None:
        for _ in range(self.options.runs):
            self.record("trimtab, cold", self.tune(self.new_folder()))
            # In turns with the floor, because a shared host's speed drifts by tens of percent.
            if "compile" in self.options.parts:
                self.compile_by("processes")

    def cached(self) -> None:
        cache = self.warm_cache()
        for _ in range(self.options.runs):
            self.record("trimtab, cached", self.tune(cache))

    def winners(self) -> None:
        if not self.winning_runs():
            raise BenchError("there are no winners without the part `cold` or `cached`")
        ranked = sorted(self.tuned_ms, key=lambda contender: median(self.tuned_ms[contender]))
        winners = [winner for _, winner in self.winning_runs()]
        times: dict[str, list[float]] = {name: [] for name in ranked[:CONTENDERS] + winners}
        for _ in range(self.options.rounds):
            for contender in times:
                times[contender].append(self.time_alone(contender))
        self.alone_ms = {contender: median(rounds) for contender, rounds in times.items()}

    def search(self) -> None:
        for budget, seed in itertools.product(SEARCH_BUDGETS, range(self.options.runs)):
            cache = self.new_folder()
            flags = ["--store", str(cache / "store"), "--budget", budget, "--seed", str(seed)]
            finished = self.trimtab(cache, "tune", PROBLEM, *flags)
            summary = json.loads(finished.stdout)
            best_ms = summary["best"]["values"]["time"]
            label = f"trimtab, --budget {budget}"
            run = Run(finished.wall_seconds, finished.cpu_seconds, best_ms=best_ms)
            self.runs.setdefault(label, []).append(run)
            say(
                f"{label}: {run.wall_seconds:.2f} s, {summary['measured']} trials, {best_ms:.4f} ms"
            )

    def compile(self) -> None:
        for pool in POOLS:
            if f"compiling, {pool}" not in self.runs:
                self.compile_by(pool)

    def compile_by(self, pool: str) -> None:
        # Asked here, so that starting the driver is no part of the time.
        architecture = self.options.arch or device_architecture()
        command: list[str | Path] = [sys.executable, BENCH / "compile_alone.py", pool, architecture]
        self.run_driver(f"compiling, {pool}", command)

    def python(self) -> None:
        script = [self.options.python, BENCH / "peers/kernel_tuner_sgemm.py"]
        cold = ["env", f"XDG_CACHE_HOME={self.new_folder()}"]
        self.run_driver("trimtab.kernel_tuner", [*cold, *script, "trimtab.kernel_tuner"])

    def kernel_tuner(self) -> None:
        python = self.options.python
        if harness.has_kernel_tuner(python):
            self.run_driver("Kernel Tuner", [python, BENCH / "peers/kernel_tuner_sgemm.py"])

    def ktt(self) -> None:
        if self.options.ktt and self.options.ktt.is_file():
            self.run_driver("KTT", [self.options.ktt.resolve(), PROBLEM.parent])
        else:
            say("KTT: skipped (--ktt names no program)")

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def warm_cache(self) -> Path:
        if self.full_cache:
            return self.full_cache
        say("filling the cache of binaries")
        cache = self.new_folder()
        self.tune(cache)
        return cache

    def trimtab(self, cache: Path, *arguments: str | Path) -> harness.Finished:
        command = [self.options.trimtab.resolve(), *arguments, "--json"]
        return harness.run(command, {"XDG_CACHE_HOME": str(cache)})

    def tune(self, cache: Path) -> Run:
        store = self.new_folder() / "sgemm.trimtab"
        finished = self.trimtab(cache, "tune", PROBLEM, "--store", store)
        summary = json.loads(finished.stdout)
        expect_count("variants measured", summary["measured"], self.variants)
        expect_count("variants that passed", summary["counts"].get("ok"), self.variants)
        for trial in summary["trials"]:
            self.tuned_ms[settings(trial)].append(trial["values"]["time"])
        best = summary["best"]
        self.device = best["context"]["device"]
        self.full_cache = cache
        return Run(
            finished.wall_seconds,
            finished.cpu_seconds,
            best_ms=best["values"]["time"],
            winner=settings(best),
        )

    def time_alone(self, contender: str) -> float:
        arguments = [*contender.split(), "--samples", str(SAMPLES)]
        trial = json.loads(self.trimtab(self.warm_cache(), "run", PROBLEM, *arguments).stdout)
        expect_count(f"samples of {contender}", trial["samples"], SAMPLES)
        say(f"{contender}: {trial['values']['time']:.4f} ms")
        return float(trial["values"]["time"])

    def run_driver(self, label: str, command: Sequence[str | Path]) -> None:
        finished = harness.run(command)
        reported = finished.last_line()
        expect_count(f"{label}: variants that passed", reported["ok"], self.variants)
        run = Run(
            finished.wall_seconds,
            finished.cpu_seconds,
            own_seconds=reported["seconds"],
            best_ms=reported.get("best_ms"),
            version=reported.get("version"),
        )
        self.record(label, run)

    def record(self, label: str, run: Run) -> None:
        self.runs.setdefault(label, []).append(run)
        say(f"{label}: {run.wall_seconds:.2f} s {run.winner or ''}".rstrip())

    def winning_runs(self) -> list[tuple[str, str]]:
        """Each Trimtab run's label and winner."""
        return [
            (label, run.winner) for label, runs in self.runs.items() for run in runs if run.winner
        ]

    def figures(self) -> Json:
        return {
            "device": self.device,
            "cores": harness.cores(),
            "variants": self.variants,
            "runs": {label: [asdict(run) for run in runs] for label, runs in self.runs.items()},
            "alone_ms": self.alone_ms,
        }


def print_times(all_runs: dict[str, list[Run]]) -> None:
    wall = {label: median(run.wall_seconds for run in runs) for label, runs in all_runs.items()}
    floor = min((wall[label] for label in wall if label.startswith("compiling")), default=None)
    header = ["", "runs", "median s", "min", "max", "own s", "CPU s", "best ms"]
    header += ["/ cold", "own / cold", "/ compiling"]
    rows = []
    for label, runs in all_runs.items():
        best_times = [run.best_ms for run in runs if run.best_ms]
        rows.append(
            [
                f"{label} {runs[0].version or ''}",
                str(len(runs)),
                cell(wall[label], ".2f"),
                cell(min(run.wall_seconds for run in runs), ".2f"),
                cell(max(run.wall_seconds for run in runs), ".2f"),
                cell(runs[0].own_seconds, ".2f"),
                cell(median(run.cpu_seconds for run in runs), ".1f"),
                cell(median(best_times) if best_times else None, ".4f"),
                cell(ratio(wall[label], wall.get("trimtab, cold")), ".2f"),
                cell(ratio(runs[0].own_seconds, wall.get("trimtab, cold")), ".2f"),
                cell(ratio(wall[label], floor), ".2f"),
            ]
        )
    harness.print_table(header, rows)


def print_winners(alone_ms: dict[str, float], winning_runs: list[tuple[str, str]]) -> None:
    best = min(alone_ms.values())
    rows = []
    for contender, time in sorted(alone_ms.items(), key=lambda item: item[1]):
        wins = [winning_runs.count((f"trimtab, {part}", contender)) for part in ("cold", "cached")]
        rows.append([contender, f"{time:.4f}", f"{time / best - 1:+.2%}", *map(str, wins)])
    harness.print_table(["timed alone", "ms", "from best", "cold wins", "cached wins"], rows)
    worst = max(alone_ms[winner] for _, winner in winning_runs)
    say(f"\nThe slowest of {len(winning_runs)} winners is {worst / best - 1:.2%} from the best.")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART")
    parser.add_argument("--runs", type=int, default=5, help="of `cold` and of `cached` (5)")
    parser.add_argument("--rounds", type=int, default=1, help="of `winners`, for a median (1)")
    parser.add_argument("--ktt", type=Path, metavar="PROGRAM")
    parser.add_argument("--arch", help="for `compile`, such as sm_90 (the first GPU's)")
    options = parser.parse_args()
    os.environ["CUDA_CACHE_DISABLE"] = "1"

    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in sorted(set(options.parts), key=PARTS.index):
            try:
                getattr(benchmark, part.replace("-", "_"))()
            except BenchError as error:
                say(f"{part} FAILED: {error}")
                status = 1
            harness.save(options.out, benchmark.figures())

    machine = ", ".join(filter(None, [benchmark.device, f"{harness.cores()} cores"]))
    say(f"\n{benchmark.variants} variants; {machine}")
    if benchmark.runs:
        print_times(benchmark.runs)
    if benchmark.alone_ms:
        print_winners(benchmark.alone_ms, benchmark.winning_runs())
    return status


if __name__ == "__main__":
    sys.exit(main())
