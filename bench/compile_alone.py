"""Compiles every variant of examples/sgemm through NVRTC on all cores, and does nothing else.

That is the floor under any tuner's time. bench/sgemm.py runs this; the output is JSON.
"""

import argparse
import ctypes
import functools
import itertools
import json
import os
import time
import tomllib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, BenchError, cores

PROBLEM = ROOT / "examples/sgemm/sgemm.toml"
# ctypes releases the interpreter's lock during a call, so the threads do compile side by side.
POOLS = {"threads": ThreadPoolExecutor, "processes": ProcessPoolExecutor}


def configurations() -> list[dict[str, int]]:
    """The problem's space by brute force; its expressions are Python's."""
    problem = tomllib.loads(PROBLEM.read_text())
    values = {
        name: eval(listed) if isinstance(listed, str) else listed
        for name, listed in problem["parameters"].items()
    }
    rules = [compile(rule, name, "eval") for name, rule in problem["constraints"].items()]
    every = (dict(zip(values, point, strict=True)) for point in itertools.product(*values.values()))
    return [point for point in every if all(eval(rule, {}, point) for rule in rules)]


def device_architecture() -> str:
    """Such as sm_90, for the first GPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise BenchError("no CUDA driver to ask for the architecture; give --arch") from error
    major, minor = ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceComputeCapability(
        ctypes.byref(major), ctypes.byref(minor), 0
    ):
        raise BenchError("no GPU to ask for the architecture; give --arch")
    return f"sm_{major.value}{minor.value}"


@functools.cache
def load_nvrtc() -> ctypes.CDLL:
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    library = Path(os.environ.get("TRIMTAB_NVRTC", toolkit / "lib64/libnvrtc.so"))
    # NVRTC opens its built-ins by name, and does not look for them beside itself.
    for builtins in library.parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))
    return ctypes.CDLL(str(library) if library.exists() else "libnvrtc.so.13")


def compile_variant(source: bytes, architecture: str, configuration: dict[str, int]) -> bytes:
    """Returns the cubin."""
    nvrtc = load_nvrtc()
    options = [f"--gpu-architecture={architecture}", "--no-cache"]
    # Not -D, which would also rewrite `depth` and `pad` in NVRTC's built-in header.
    macros = "".join(f"#define {name} {value}\n" for name, value in configuration.items())
    source = macros.encode() + source
    array = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    status = (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"sgemm.cu", 0, None, None)
        or nvrtc.nvrtcCompileProgram(program, len(options), array)
        or nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size))
        or nvrtc.nvrtcGetCUBIN(program, cubin := ctypes.create_string_buffer(size.value))
        or nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    )
    if status:
        raise BenchError(f"NVRTC error {status} for {architecture} and {configuration}")
    return cubin.raw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", choices=POOLS)
    parser.add_argument("arch", help="such as sm_90")
    arguments = parser.parse_args()
    source = PROBLEM.with_name("sgemm.cu").read_bytes()
    variants = configurations()

    start = time.perf_counter()
    load_nvrtc()
    with POOLS[arguments.pool](cores()) as pool:
        cubins = list(
            pool.map(functools.partial(compile_variant, source, arguments.arch), variants)
        )
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "ok": sum(map(bool, cubins))}))


if __name__ == "__main__":
    main()
