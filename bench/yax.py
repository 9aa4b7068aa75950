"""y^T A x in Kokkos, serial and with OpenMP, beside a plain C++ loop.

It tunes examples/yax against $Kokkos_ROOT, then times the three in turns. It also times a compile
with and without the precompiled headers.
"""

import json
import statistics
import tempfile
from pathlib import Path

from harness import (
    ROOT,
    Json,
    argument_parser,
    print_table,
    run,
    run_benchmark,
    save,
    say,
)

KOKKOS = ROOT / "examples/yax/yax.toml"
PLAIN = ROOT / "examples/yax/plain.toml"


def best_settings(trials: list[Json], is_serial: bool) -> list[str]:
    chosen = [t for t in trials if (t["configuration"]["space"] == "Serial") == is_serial]
    best = min(chosen, key=lambda trial: (not trial["confirmed"], trial["values"]["time"]))
    return [f"{name}={value}" for name, value in best["configuration"].items()]


def seconds_to_build(trimtab: Path, settings: list[str], environment: dict[str, str]) -> float:
    """Runs a copy whose source no binary in the cache has, at a size that takes no time."""
    with tempfile.TemporaryDirectory() as folder:
        for file in KOKKOS.parent.iterdir():
            mark = f"// {folder}\n" if file.name == "yax.cpp" else ""
            (Path(folder) / file.name).write_text(mark + file.read_text())
        problem = Path(folder) / KOKKOS.name
        return run([trimtab, "run", problem, *settings, "--set", "N=8"], environment).wall_seconds


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    trimtab = arguments.trimtab
    with tempfile.TemporaryDirectory() as folder:
        cache = {"XDG_CACHE_HOME": folder}
        tuned = run([trimtab, "tune", KOKKOS, "--store", f"{folder}/s", "--json"], cache)
        trials = [trial for trial in json.loads(tuned.stdout)["trials"] if trial["outcome"] == "ok"]
        say(f"tuned {len(trials)} configurations in {tuned.wall_seconds:.1f} s")
        serial = best_settings(trials, True)
        entries = {
            "plain C++": [str(PLAIN)],
            "Kokkos, serial": [str(KOKKOS), *serial],
            "Kokkos, parallel": [str(KOKKOS), *best_settings(trials, False)],
        }
        rates: dict[str, list[float]] = {name: [] for name in entries}
        for _ in range(arguments.rounds):
            for name, words in entries.items():
                trial = json.loads(
                    run([trimtab, "run", *words, "--samples", "31", "--json"], cache).stdout
                )
                rates[name].append(trial["values"]["gbps"])
        # Under 512 MiB, the cache holds binaries but no precompiled headers.
        caches = {"precompiled": cache, "not precompiled": cache | {"TRIMTAB_CACHE_SIZE": "500MiB"}}
        turns = [
            {name: seconds_to_build(trimtab, serial, caches[name]) for name in caches}
            for _ in range(arguments.rounds)
        ]
    builds = {name: statistics.median(turn[name] for turn in turns) for name in caches}
    medians = {name: statistics.median(values) for name, values in rates.items()}
    rows = [
        [name, f"{rate:.2f}", f"{rate / medians['plain C++']:.2f}", " ".join(entries[name][1:])]
        for name, rate in medians.items()
    ]
    print_table(["", "GB/s", "against plain", "configuration"], rows)
    print_table(["one new variant", "seconds"], [[name, f"{s:.2f}"] for name, s in builds.items()])
    save(arguments.out, {"gbps": medians, "build_seconds": builds})


if __name__ == "__main__":
    run_benchmark(main)
