"""Stands in for nvcc, as it is called to make a shared library of one source."""

import os
import subprocess
import sys
from pathlib import Path

from host_build import build_library
from machine_code import Kernel, read_kernels


def compile_for_gpu(words: list[str], cubin: Path) -> list[Kernel]:
    nvcc = Path(os.environ["CUDA_ON_CPU_TOOLKIT"], "bin/nvcc")
    if os.environ.get("CUDA_ON_CPU_QUICK") or not nvcc.exists():
        return []
    words = [word for word in words if word != "-shared"]
    done = subprocess.run(
        [nvcc, *words, "-cubin", "-o", cubin], stderr=subprocess.PIPE, text=True, check=False
    )
    sys.stderr.write(done.stderr)
    if done.returncode != 0:
        sys.exit(1)
    kernels = read_kernels(cubin.read_bytes(), done.stderr)
    cubin.unlink()
    return kernels


def main(words: list[str]) -> None:
    if "-o" not in words:
        print("nvcc: a mock, which compiles for the CPU")
        return
    at = words.index("-o")
    output = Path(words[at + 1])
    del words[at : at + 2]
    source = next(Path(word) for word in words if word.endswith(".cu"))
    build_library(source, words, compile_for_gpu(words, output.with_suffix(".cubin")), output)


if __name__ == "__main__":
    main(sys.argv[1:])
