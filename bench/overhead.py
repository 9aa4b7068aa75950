"""What Trimtab adds to a run of a whole program, beside `hyperfine -N`.

Both time the same programs, in turns. "Reported" is the median time that each gives for a run,
which for `true` is all overhead. "Spent" is the tool's whole process, over the runs that it made.
"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from harness import (
    BenchError,
    Json,
    argument_parser,
    expect_count,
    print_table,
    run,
    run_benchmark,
    save,
)

PROGRAMS = {"true": 2000, "sleep 0.01": 100}


def trimtab(program: Path, command: str, runs: int) -> tuple[float, float]:
    finished = run([program, "run", "--json", "--samples", str(runs), "--", *command.split()])
    trial = json.loads(finished.stdout)
    expect_count("samples", trial["samples"], runs)
    return trial["values"]["time"], finished.wall_seconds * 1000 / (runs + 1)


def hyperfine(command: str, runs: int) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile("r") as export:
        options = ["-N", "--warmup", "1", "--runs", str(runs), "--export-json", export.name]
        finished = run(["hyperfine", *options, command])
        result = json.load(export)["results"][0]
    return result["median"] * 1000, finished.wall_seconds * 1000 / (runs + 1)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    if not shutil.which("hyperfine"):
        raise BenchError("hyperfine is not installed")
    figures: Json = {}
    rows = []
    for command, runs in PROGRAMS.items():
        rounds = [
            (trimtab(arguments.trimtab, command, runs), hyperfine(command, runs))
            for _ in range(arguments.rounds)
        ]
        for column, label in enumerate(("reported", "spent")):
            ours = statistics.median(pair[0][column] for pair in rounds)
            theirs = statistics.median(pair[1][column] for pair in rounds)
            figures[f"{command}, {label}"] = {"trimtab": ours, "hyperfine": theirs}
            rows.append(
                [f"{command}, {label}", f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs:.3f}"]
            )
    print_table(["ms a run", "Trimtab", "hyperfine -N", "ratio"], rows)
    save(arguments.out, figures)


if __name__ == "__main__":
    run_benchmark(main)
