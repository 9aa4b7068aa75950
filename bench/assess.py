"""How much `trimtab assess` slows a program, and how near its shares come to a program's own clock.

The program does fixed work in three phases and then sleeps, and prints how long each took.
"""

import json
import statistics
import tempfile
from pathlib import Path

from harness import argument_parser, print_table, run, run_benchmark, save

PROGRAM = r"""
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}
volatile double sum;
__attribute__((noinline)) void multiply(void) {
  double x = 0.5;
  for (int i = 0; i < 150000000; ++i) x = 3.9 * x * (1 - x);
  sum = x;
}
__attribute__((noinline)) void call_libm(void) {
  for (int i = 0; i < 10000000; ++i) sum += sin(i);
}
__attribute__((noinline)) void together(void) {
#pragma omp parallel
  {
    double x = 0.5;
    for (int i = 0; i < 60000000; ++i) x = 3.8 * x * (1 - x);
    sum = x;
  }
}
int main(int count, char** words) {
  double at[5] = {now()};
  multiply(), at[1] = now();
  together(), at[2] = now();
  call_libm(), at[3] = now();
  usleep(100000), at[4] = now();
  FILE* file = fopen(words[1], "w");
  for (int i = 0; i < 4; ++i) fprintf(file, "%f ", (at[i + 1] - at[i]) / (at[4] - at[0]));
}
"""
PHASES = ["multiply", "together", "call_libm", "waiting"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    ratios = []
    errors: dict[str, list[float]] = {name: [] for name in PHASES}
    with tempfile.TemporaryDirectory() as folder:
        source, program, own = (Path(folder) / name for name in ("phases.c", "phases", "own"))
        source.write_text(PROGRAM)
        run(["cc", "-O2", "-fopenmp", source, "-lm", "-o", program])
        for _ in range(arguments.rounds):
            alone = run([program, own]).wall_seconds
            result = json.loads(
                run([arguments.trimtab, "assess", "--json", "--", program, own]).stdout
            )
            ratios.append(result["time"] / 1000 / alone)
            shares = {spot["name"]: spot["share"] for spot in result["hotspots"]}
            shares["waiting"] = result["waiting"]
            for name, share in zip(PHASES, own.read_text().split(), strict=True):
                errors[name].append(100 * abs(shares.get(name, 0) - float(share)))
    rows = [
        [name, f"{statistics.median(errors[name]):.2f}", f"{max(errors[name]):.2f}"]
        for name in PHASES
    ]
    print_table(["points of error", "median", "worst"], rows)
    slowdown = statistics.median(ratios) - 1
    print_table(
        ["slowdown", "median", "least", "most"],
        [["", f"{slowdown:+.1%}", f"{min(ratios) - 1:+.1%}", f"{max(ratios) - 1:+.1%}"]],
    )
    save(arguments.out, {"ratios": ratios, "errors": errors})


if __name__ == "__main__":
    run_benchmark(main)
