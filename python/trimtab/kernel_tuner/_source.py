"""Kernel Tuner's sources, languages and macros."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._kernel import language_of
from .._values import refusal
from ._launch import Launch
from ._tabulate import Space, literal, tabulate

# Kernel Tuner builds "C" with a C++ compiler.
_LANGUAGES = dict.fromkeys(["cuda", "pycuda", "nvcuda", "cupy"], "cuda") | {
    "opencl": "opencl",
    "c": "cpp",
}
_WORD = re.compile(r"(\b[A-Za-z_]\w*\b)")


def read_source(kernel_source: Any) -> tuple[str, Path | None]:
    """The text, and the file if it came from one."""
    if isinstance(kernel_source, list) and len(kernel_source) == 1:
        kernel_source = kernel_source[0]
    if not isinstance(kernel_source, str | os.PathLike):
        raise refusal(
            "kernel_source",
            "a function that generates code, or a list of files, is not supported",
            "give one source, which may use the parameters as macros and #include other files",
        )
    if isinstance(kernel_source, str) and re.search(r"[\n#;{]", kernel_source):
        return kernel_source, None
    file = Path(kernel_source)
    return file.read_text(encoding="utf-8-sig"), file


def find_language(lang: str | None, text: str, file: Path | None, compiler: str | None) -> str:
    language = language_of(text) if lang is None else _LANGUAGES.get(lang.lower())
    if language is None:
        raise refusal("lang", f"'{lang}' is not supported", "use CUDA, OpenCL or C")
    is_foreign = re.search("nvcc|fortran|ifort|ftn", Path(compiler or "").name) or (
        file and re.fullmatch(r"\.(cu|f\d*)", file.suffix.lower())
    )
    if language == "cpp" and (is_foreign or "__global__" in text):
        raise refusal(
            "lang",
            "as C, neither Fortran nor CUDA host code is supported",
            "write a problem file, with [command] for Fortran or host = true for CUDA",
        )
    return language


def escaped(text: str) -> str:
    """As a template that expands to itself."""
    return text.replace("{", "{{").replace("}", "}}")


def flags_of(compiler_options: Sequence[str] | None, language: str) -> list[str]:
    flags = [compiler_options] if isinstance(compiler_options, str) else compiler_options or []
    # These are for nvcc's host compiler. NVRTC refuses them, and always optimises.
    for_the_host = r"-O\d|-Xcompiler[= ].*|-Wno-deprecated-gpu-targets"
    return [escaped(f) for f in flags if language != "cuda" or not re.fullmatch(for_the_host, f)]


def name_template(kernel_name: str, space: Space) -> str:
    return _WORD.sub(lambda word: f"{{{word[0]}}}" if word[0] in space else word[0], kernel_name)


def macros(
    defines: Mapping[str, Any] | None, text: str, launch: Launch, space: Space
) -> dict[str, str]:
    """As expressions. With no `defines`, the parameters themselves are macros too."""
    if defines is not None:
        return {name: _macro(value, space) for name, value in defines.items()}
    sizes = dict(zip(["grid_size_x", "grid_size_y", "grid_size_z"], launch.grid, strict=True))
    # Each value of a macro costs a compile, so the grid is one only where it is used.
    sizes = {name: size for name, size in sizes.items() if name in text}
    sizes |= zip(launch.block_names, launch.block, strict=True)
    return {name: size for name, size in sizes.items() if name not in space} | {"kernel_tuner": "1"}


def _macro(value: Any, space: Space) -> str:
    if callable(value):
        function: Callable[[Any], object] = value
        return tabulate(lambda values: str(function(values)), space, "defines")
    parts = _WORD.split(str(value))
    return " + ".join(f"str({part})" if part in space else literal(part) for part in parts)


def with_unroll_factors(text: str, factors: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Kernel Tuner's `#pragma unroll loop_unroll_factor_x`, where 0 leaves it to the compiler.

    `factors` has each macro's expression. Gives the new text, and the macros that it needs.
    """
    needed = {}

    def replace(pragma: re.Match[str]) -> str:
        if pragma[1] not in factors:
            return pragma[0]
        factor = f"str({factors[pragma[1]]})"
        name = f"trimtab_{pragma[1]}"
        needed[name] = f"""'' if {factor} == '0' else '_Pragma("unroll ' + {factor} + '")'"""
        return name

    pattern = r"#[ \t]*pragma[ \t]+unroll[ \t]+(\w*loop_unroll_factor\w*)(?=[ \t\r]*(?:$|/[/*]))"
    return re.sub(pattern, replace, text, flags=re.MULTILINE), needed
