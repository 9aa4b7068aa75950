"""What the hook of `trimtab screen` adds to an entry of an OpenMP region.

The region is empty and has one thread, so that the runtime's own cost is small and steady.
"""

import statistics
import tempfile
from pathlib import Path

from harness import argument_parser, print_table, run, run_benchmark, save

PROGRAM = r"""
#include <stdio.h>
#include <time.h>
int main(void) {
  enum { entries = 1000000 };
  const clock_t start = clock();
  for (int i = 0; i < entries; ++i) {
#pragma omp parallel
    __asm__("");
  }
  printf("%f", (clock() - start) * 1e9 / CLOCKS_PER_SEC / entries);
}
"""


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    arguments = parser.parse_args()
    hook = {"LD_PRELOAD": str(arguments.trimtab.resolve().with_name("libtrimtab-regions.so"))}
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder) / "entries.c", Path(folder) / "entries"
        source.write_text(PROGRAM)
        modes = {"alone": {}, "hooked": hook, "counted": hook | {"TRIMTAB_REGION_LOG": folder}}
        for compiler in arguments.compilers:
            run([compiler, "-O2", "-fopenmp", source, "-o", program])
            turns = [
                {
                    name: float(run([program], modes[name] | {"OMP_NUM_THREADS": "1"}).stdout)
                    for name in modes
                }
                for _ in range(9)
            ]
            figures[compiler] = {
                name: statistics.median(turn[name] for turn in turns) for name in modes
            }
    rows = [
        [
            compiler,
            f"{own['alone']:.0f}",
            *(f"{own[name] - own['alone']:+.0f}" for name in ("hooked", "counted")),
        ]
        for compiler, own in figures.items()
    ]
    print_table(["ns an entry", "alone", "hooked", "hooked and counting"], rows)
    save(arguments.out, figures)


if __name__ == "__main__":
    run_benchmark(main)
