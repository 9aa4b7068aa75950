"""Kernel Tuner builds the search space of a problem file; bench/spaces.py runs it.

Usage: kernel_tuner_space.py PROBLEM. The last line of output is JSON.
"""

import json
import sys
import time
import tomllib
from pathlib import Path

import kernel_tuner
from kernel_tuner.searchspace import Searchspace

MAX_THREADS = 1024  # what Kernel Tuner would read from an NVIDIA device


def main() -> None:
    problem = tomllib.loads(Path(sys.argv[1]).read_text())
    start = time.process_time()
    space = Searchspace(problem["parameters"], list(problem["constraints"].values()), MAX_THREADS)
    cpu_seconds = time.process_time() - start
    version = kernel_tuner.__version__
    print(json.dumps({"version": version, "cpu_seconds": cpu_seconds, "valid": space.size}))


if __name__ == "__main__":
    main()
