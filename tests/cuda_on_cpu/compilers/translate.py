"""Rewrites preprocessed CUDA as C++, keeping every line where it was."""

import re

# The only PTX that is understood is that of the tuner's own kernels.
KNOWN_PTX = {
    r'"mov.u64 %0, %%globaltimer;" : "=l"\((\w+)\)': r"\1 = cuda_on_cpu::nanoseconds()",
    r'"cvt.f32.f16 %0, %1;" : "=f"\((\w+)\) : "h"\((\w+)\)': r"\1 = cuda_on_cpu::half_to_float(\2)",
    r'"ld.volatile.global.v4.u32 [^"]*"(\s*):[^:]*: "l"\(([^)]*)\)': r"\1x = (\2)->x",
}
PROBE = " if (cuda_on_cpu::is_probing) return cuda_on_cpu::answer_probe();"
# The loader allocates a library's thread-local storage at its first use.
FIRST_USE = """
static thread_local volatile char cuda_on_cpu_shared;
[[gnu::constructor]] static void cuda_on_cpu_allocate_shared() { cuda_on_cpu_shared = 0; }
"""


def dynamic_shared_array(declaration: re.Match[str]) -> str:
    element = re.sub(
        r"\b(extern|__shared__)\b|__attribute__\(\(aligned\(.*\)\)\)|alignas\(.*\)",
        "",
        declaration[1],
    )
    name = declaration[2]
    return f"static {element}* const {name} = (decltype({name}))cuda_on_cpu::dynamic_shared_memory;"


def start_of_callee(text: str, end: int) -> int:
    """Where the name that ends at `end` starts, with its template arguments and scopes."""
    at = len(text[:end].rstrip())
    depth = parentheses = 0
    while depth or parentheses or text[at - 1].isalnum() or text[at - 1] in "_:>]":
        at -= 1
        parentheses += (text[at] in ")]") - (text[at] in "([")
        if not parentheses:
            depth += (text[at] == ">") - (text[at] == "<")
    return at


def rewrite_launches(text: str) -> str:
    for launch in reversed(
        list(re.finditer(r"(?<!operator)<<<(.*?)>>>(?=\s*\()", text, re.DOTALL))
    ):
        start = start_of_callee(text, launch.start())
        callee = text[start : launch.start()]
        closure = f"[=](auto... cuda_on_cpu_all) {{ {callee}(cuda_on_cpu_all...); }}"
        text = f"{text[:start]}cuda_on_cpu::chevrons({closure}, {launch[1]}){text[launch.end() :]}"
    return text


def translate(text: str) -> str:
    for ptx, meaning in KNOWN_PTX.items():
        text = re.sub(rf"\basm(?: volatile)?\({ptx}\)", meaning, text)
    text = re.sub(
        r"(\bextern\b[^;{}]*?\b__shared__\b[^;{}]*?)(\w+)\s*\[\s*\]\s*;", dynamic_shared_array, text
    )
    text = re.sub(r"\b__shared__\b", "thread_local", text)
    text = re.sub(r"\b__global__\b[^;{]*\{", lambda head: head[0] + PROBE, text)
    text = re.sub(r"\b__global__\b", "__attribute__((noipa))", text)
    return rewrite_launches(text) + FIRST_USE
