"""How often `trimtab check` raises an alarm, on unchanged source and on twice the work."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

PROGRAM = str(Path(__file__).resolve().parents[1] / "build/release/bin/trimtab")
SOURCE = """
void smooth(float* out, const float* in, int n) {
  for (int pass = 0; pass < PASSES; ++pass) {
    for (int start = 0; start < n; start += block)
      for (int i = start; i < start + block; ++i) out[i] = in[i] / (1 + in[n - 1 - i]);
    __asm__ volatile("" ::: "memory");
  }
}
"""
PROBLEM = """
[constants]
n = {n}
[parameters]
block = [16, 256]
[kernel]
source = "k.c"
name = "smooth"
arguments = [
  {{ name = "out", type = "float", size = "n", access = "write" }},
  {{ name = "in", type = "float", size = "n", fill = "random" }},
  {{ name = "n", type = "int", value = "n" }},
]
"""
SIZES = [2**14, 2**17, 2**20]


def check(folder: Path) -> dict[str, Any]:
    words = [PROGRAM, "check", "p.toml", "p.trimtab", "--json"]
    result = subprocess.run(words, cwd=folder, capture_output=True, check=False)
    winner: dict[str, Any] = json.loads(result.stdout)["winners"][0]
    assert winner["status"] in {"ok", "slower"}, winner
    return winner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=30)
    alarms: Counter[str] = Counter()
    runs: Counter[str] = Counter()
    for store in range(parser.parse_args().stores):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "p.toml").write_text(PROBLEM.format(n=SIZES[store % len(SIZES)]))
            (folder / "k.c").write_text(SOURCE.replace("PASSES", "4"))
            subprocess.run([PROGRAM, "tune", "p.toml"], cwd=folder, capture_output=True, check=True)
            for case, passes, count in [("unchanged", 4, 8), ("doubled", 8, 1)]:
                (folder / "k.c").write_text(SOURCE.replace("PASSES", str(passes)))
                winners = [check(folder) for _ in range(count)]
                alarms[case] += sum(winner["status"] == "slower" for winner in winners)
                ratio = min(winner["time"] / winner["stored_time"] for winner in winners)
                print(f"{case} at {ratio:.2f} of the stored time; ", end="")
                runs[case] += count
        print("; ".join(f"{case}: {alarms[case]} of {runs[case]}" for case in runs), flush=True)


if __name__ == "__main__":
    main()
