#!/usr/bin/env python3
"""Tunes the five models, and tabulates their best times as the work per element grows.

Other options go to `trimtab tune`, such as --samples 3 or --set n=1000000.
"""

import argparse
import json
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SHARED_MEMORY = ["openmp", "pthreads"]
MESSAGE_PASSING = ["mpi", "pvm"]
MODELS = ["cuda", *SHARED_MEMORY, *MESSAGE_PASSING]
PROGRAMS = {"mpi": ["mpicxx", "mpirun"], "pvm": ["pvmd"]}
INTERRUPTED = 130


@dataclass(frozen=True)
class Best:
    """A model's winner at one amount of work. Times are in milliseconds."""

    time: float
    interval: list[float] | None
    settings: str


Column = dict[int, Best]


def trimtab(*words: str) -> Any:
    """What it prints as JSON, or None if it refuses. Its notes and errors reach our stderr."""
    with subprocess.Popen(["trimtab", *words, "--json"], stdout=subprocess.PIPE) as process:
        try:
            output, _ = process.communicate()
        except KeyboardInterrupt:
            process.terminate()
            process.communicate()
            raise
    if process.returncode == INTERRUPTED:
        raise KeyboardInterrupt
    return json.loads(output) if output else None


def has_header(name: str) -> bool:
    source = f"#include <{name}>\n".encode()
    command = ["c++", "-E", "-x", "c++", "-"]
    return subprocess.run(command, input=source, capture_output=True).returncode == 0


def why_unavailable(model: str) -> str | None:
    for program in ["c++", *PROGRAMS.get(model, [])]:
        if not shutil.which(program):
            return f"{program} is not on the PATH"
    if model == "pvm" and not has_header("pvm3.h"):
        return "pvm3.h is not installed"
    if model == "cuda":
        for language in trimtab("devices")["languages"]:
            if language["name"] == "cuda-host" and not language["available"]:
                return str(language["detail"]).splitlines()[0]
    return None


def best_by_work(summary: Any) -> Column:
    return {
        winner["context"]["constants"]["work"]: Best(
            time=best["values"]["time"],
            interval=best["intervals"].get("time"),
            settings=" ".join(f"{name}={value}" for name, value in best["configuration"].items()),
        )
        for winner in summary["winners"]
        if (best := winner["best"])
    }


def describe_failures(summary: Any) -> str | None:
    failed = [trial for trial in summary["trials"] if trial["outcome"] != "ok"]
    if not failed:
        return None
    evidence = f"the first is {failed[0]['outcome']}: {failed[0]['message'].strip()}"
    return f"{len(failed)} of {len(summary['trials'])} trials failed; {evidence}"


def verdict(row: dict[str, Best]) -> list[str]:
    """Message passing's best time over shared memory's, and which of them wins."""

    def fastest(models: list[str]) -> Best | None:
        found = (row[model] for model in models if model in row)
        return min(found, key=lambda best: best.time, default=None)

    shared, passing = fastest(SHARED_MEMORY), fastest(MESSAGE_PASSING)
    if not shared or not passing:
        return ["-", "-"]
    if not shared.interval or not passing.interval:
        winner = "too few samples"
    elif shared.interval[1] < passing.interval[0]:
        winner = "shared memory"
    elif passing.interval[1] < shared.interval[0]:
        winner = "message passing"
    else:
        winner = "tie"
    return [f"{passing.time / shared.time:.2f}", winner]


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_results(works: list[int], columns: dict[str, Column]) -> None:
    times = [["work", *columns, "passing/shared", "winner"]]
    for work in works:
        row = {model: column[work] for model, column in columns.items() if work in column}
        cells = [f"{row[model].time:.3f}" if model in row else "-" for model in columns]
        times.append([str(work), *cells, *verdict(row)])
    print("Best times in ms")
    print_table(times)

    settings = [["model", "work", "95% interval", "best configuration"]]
    for model, column in columns.items():
        for work, best in column.items():
            interval = " to ".join(f"{end:.3f}" for end in best.interval or [])
            settings.append([model, str(work), interval or "-", best.settings])
    print()
    print_table(settings)


def work_list(text: str) -> list[int]:
    words = text.split(",")
    if not all(word.isdecimal() and int(word) > 0 for word in words):
        raise argparse.ArgumentTypeError("give positive whole numbers, such as 1,16,256")
    return sorted(set(map(int, words)))


def model_list(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(MODELS):
        raise argparse.ArgumentTypeError(f"choose among {','.join(MODELS)}")
    return [model for model in MODELS if model in names]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--work", type=work_list, default="1,16,256", help="squarings per element (%(default)s)"
    )
    parser.add_argument(
        "--models", type=model_list, default=",".join(MODELS), help="which to tune (%(default)s)"
    )
    options, tune_options = parser.parse_known_args()
    if not shutil.which("trimtab"):
        parser.error("trimtab is not on the PATH")
    sweep = f"work={','.join(map(str, options.work))}"

    columns: dict[str, Column] = {model: {} for model in options.models}
    notes = []
    failed = False
    for model in columns:
        if reason := why_unavailable(model):
            notes.append(f"{model} skipped: {reason}")
            continue
        print(f"Tuning {model}", file=sys.stderr)
        summary = trimtab("tune", str(HERE / f"{model}.toml"), "--set", sweep, *tune_options)
        if summary:
            columns[model] = best_by_work(summary)
            if len(summary["winners"]) > len(options.work):
                parser.error("only the work may be a list; give --set one value")
            if model == "cuda" and columns[model]:
                notes.append(f"cuda ran on {summary['winners'][0]['context']['device']}")
        if failure := describe_failures(summary) if summary else "trimtab gave the error above":
            notes.append(f"{model} failed: {failure}")
            failed = True

    print_results(options.work, columns)
    if notes:
        print("", *notes, sep="\n")
    return 1 if failed or not any(columns.values()) else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
