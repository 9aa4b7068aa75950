"""How `tune --mpi` scales on one machine, and what each trial costs rank 0.

- Overlapping trials that sleep for 100 ms, on many ranks.
- Trials that are nearly all compiling, on one rank and one core, and then on two and two.
- Trials that do next to nothing, for the time of rank 0's own thread.

A rate is taken between two sizes of one search, so that it leaves out the start of MPI and the
timing of the finalists. The whole command's figure stands beside it.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import harness
from harness import BenchError, Json, say

SLEEP_SECONDS = 0.1
SLEEPER = """overlap = true
[parameters]
p = "range({count})"
[command]
run = ["sleep", "{seconds}"]
env = {{ P = "{{p}}" }}
"""
COMPILED = """[parameters]
p = "range({count})"
[kernel]
source = "kernel.cpp"
name = "kernel"
arguments = [{{ name = "y", type = "int", size = 1, access = "write" }}]
"""
KERNEL = """#include <algorithm>
#include <map>
#include <string>
extern "C" void kernel(int* y) {
  std::map<std::string, int> counts;
  for (int i = 0; i < 100 + p; ++i) ++counts[std::to_string(i % 7)];
  y[0] = static_cast<int>(counts.size());
}
"""


@dataclass(frozen=True)
class Run:
    count: int
    seconds: float
    lead_seconds: float  # on a core, of the thread that searches, deals and stores


def lead_thread_seconds(process: str) -> float:
    return int(Path(f"/proc/{process}/task/{process}/schedstat").read_text().split()[0]) / 1e9


class Launcher:
    def __init__(self, trimtab: Path, scratch: Path) -> None:
        self.trimtab = trimtab.resolve()
        self.scratch = scratch

    def tune(self, problem: str, count: int, ranks: int, *flags: str, cores: int = 0) -> Run:
        """In a new folder, with an empty cache. `cores` confines the whole job."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        (folder / "p.toml").write_text(problem)
        (folder / "kernel.cpp").write_text(KERNEL)
        allowed = sorted(os.sched_getaffinity(0))[: cores or None]
        note_lead = '[ "$OMPI_COMM_WORLD_RANK" = 0 ] && echo $$ > lead; exec "$@"'
        command = [
            *["taskset", "-c", ",".join(map(str, allowed))],
            *["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)],
            *["sh", "-c", note_lead, "sh", str(self.trimtab), "tune", "--mpi", "p.toml"],
            *["--strategy", "exhaustive", "--samples", "1", "--json", *flags],
        ]
        environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        lead_seconds = 0.0
        with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
            start = time.perf_counter()
            job = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)
            while job.poll() is None:
                time.sleep(0.01)
                try:
                    lead_seconds = lead_thread_seconds((folder / "lead").read_text().strip())
                except OSError:
                    continue  # it has not begun, or has ended
            seconds = time.perf_counter() - start
        if job.returncode != 0:
            raise BenchError((folder / "err").read_text()[-2000:])
        summary = json.loads((folder / "out").read_text())
        harness.expect_count("right trials", summary["counts"]["ok"], count)
        working = sum(worker["trials"] > 0 for worker in summary["workers"])
        harness.expect_count("workers with trials", working, ranks)
        return Run(count, seconds, lead_seconds)


def sleepers(launcher: Launcher, ranks: int, seconds: float, each: int) -> Run:
    count = each * ranks
    problem = SLEEPER.format(count=count, seconds=seconds)
    return launcher.tune(problem, count, ranks, "--jobs", "1")


def sleeping(launcher: Launcher, ranks: int) -> Json:
    short, long = (sleepers(launcher, ranks, SLEEP_SECONDS, each) for each in (20, 220))
    ideal = SLEEP_SECONDS / ranks
    figures = {
        "efficiency": ideal * (long.count - short.count) / (long.seconds - short.seconds),
        "whole_command": ideal * long.count / long.seconds,
    }
    say(
        f"{ranks} ranks, trials of 100 ms: {figures['efficiency']:.1%} efficient; the whole "
        f"command, of {long.count} trials, {figures['whole_command']:.1%}"
    )
    return figures


def compile_alone(scratch: Path, count: int, cores: int) -> float:
    """Seconds for as many compiles with no tuner: what the machine's second core is worth."""
    (scratch / "kernel.cpp").write_text(KERNEL)
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    build = f"c++ -O3 -shared -fPIC -Dp=% {scratch}/kernel.cpp -o {scratch}/%.so"
    line = f"seq {count} | xargs -P {cores} -I % {build}"
    return harness.run(["taskset", "-c", allowed, "sh", "-c", line]).wall_seconds


def compiling(launcher: Launcher, count: int, rounds: int) -> Json:
    """In rounds, because a shared host's speed drifts by tens of percent."""
    problem = COMPILED.format(count=count)
    speedups, ceilings = [], []
    for _ in range(rounds):
        one, two = (launcher.tune(problem, count, n, cores=n).seconds for n in (1, 2))
        alone_one, alone_two = (compile_alone(launcher.scratch, count, n) for n in (1, 2))
        speedups.append(one / two)
        ceilings.append(alone_one / alone_two)
        say(
            f"{count} compiles: {one:.1f} s on one rank and one core, {two:.1f} s on two and two; "
            f"with no tuner, {alone_one:.1f} s and {alone_two:.1f} s"
        )
    say(
        f"two ranks are {median(speedups):.2f} times one, for the whole command; with no tuner, "
        f"two cores are {median(ceilings):.2f} times one"
    )
    return {"speedups": speedups, "without_a_tuner": ceilings}


def lead_cost(launcher: Launcher, ranks: int) -> Json:
    short, long = (sleepers(launcher, ranks, 0, each) for each in (20, 320))
    cost = (long.lead_seconds - short.lead_seconds) / (long.count - short.count)
    say(
        f"rank 0 spends {cost * 1e6:.0f} us on a trial among {ranks} ranks, so it could feed "
        f"{SLEEP_SECONDS / cost:.0f} workers with trials of 100 ms"
    )
    return {"seconds_a_trial": cost}


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--ranks", type=int, default=32)
    parser.add_argument("--compiles", type=int, default=96)
    parser.add_argument("--rounds", type=int, default=5, help="of the compiles, for a median")
    options = parser.parse_args()
    if not shutil.which("mpirun") or harness.cores() < 2:
        raise BenchError("needs Open MPI, and two cores")
    with tempfile.TemporaryDirectory() as scratch:
        launcher = Launcher(options.trimtab, Path(scratch))
        figures = {
            "sleeping": sleeping(launcher, options.ranks),
            "compiling": compiling(launcher, options.compiles, options.rounds),
            "lead": lead_cost(launcher, options.ranks),
        }
    harness.save(options.out, figures)


if __name__ == "__main__":
    harness.run_benchmark(main)
