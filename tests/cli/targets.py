"""One problem, y = 2 x, written for every back end.

The parameter `p` reaches the code at run time as `v`, so its values share a binary. `body` is C
that runs before element `i` is written, and may name `y`, `x`, `n`, `i` and `v`.
"""

from support import buffer, output, problem_text, scalar

ARGUMENTS = [
    output("y", "n", "float"),
    buffer("x", "n", "float", fill="i % 9 + 1"),
    scalar("n", "n"),
    scalar("v", "p"),
]
TAKES = "float* y, float* x, int n, int v"
GRID = {"block": 8, "grid": "ceil(n / 8)"}
LOOP = "for (int i = 0; i < n; ++i) element(y, x, n, v, i);"
THREAD = "element(y, x, n, v, blockIdx.x * blockDim.x + threadIdx.x);"
PROGRAM = f"""
int main(int count, char** words) {{
  const int n = atoi(words[1]), v = atoi(words[2]);
  static float x[2000], y[2000];
  for (int i = 0; i < n; ++i) x[i] = i % 9 + 1;
  {LOOP}
  for (int i = 0; i < n; ++i) if (y[i] != 2 * x[i]) return printf("y[%d] is wrong", i) * 0;
  printf("all %d are right", n);
}}"""

# The file, what marks a function for the device, the entry, and the keys of [kernel].
TARGETS = {
    "c": ("k.c", "static", f"void twice({TAKES}) {{ {LOOP} }}", {}),
    "cpp": ("k.cpp", "static", f"void twice({TAKES}) {{ {LOOP} }}", {}),
    "opencl": (
        "k.cl",
        "",
        "kernel void twice(global float* y, global float* x, int n, int v) {"
        " element(y, x, n, v, get_global_id(0)); }",
        GRID,
    ),
    "kokkos": (
        "k.cpp",
        "KOKKOS_FUNCTION",
        f"void twice({TAKES}) {{ Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Serial>(0, n),"
        " [=](int i) { element(y, x, n, v, i); }); }",
        {"language": "kokkos", "flags": "-O0"},
    ),
    "cuda": ("k.cu", "__device__", f"__global__ void twice({TAKES}) {{ {THREAD} }}", GRID),
    "cuda-host": (
        "k.cu",
        "__device__",
        f"__global__ void each({TAKES}) {{ {THREAD} }}\n"
        f"void twice({TAKES}) {{ each<<<(n + 7) / 8, 8>>>(y, x, n, v); }}",
        {"host": True},
    ),
    "command": ("k.c", "static", PROGRAM, {}),
}


class Target:
    def __init__(self, trimtab, name):
        self.trimtab = trimtab
        self.name = name
        self.source = TARGETS[name][0]
        self.space = "global " if name == "opencl" else ""

    def write(self, parameters, body="", *, head="", **tables):
        """Writes p.toml and its sources. `parameters` is a table, or the values of p."""
        source, mark, entry, keys = TARGETS[self.name]
        if self.name == "command":
            head += "\n#include <stdio.h>\n#include <stdlib.h>"
        takes = f"{self.space}float* y, {self.space}float* x, int n, int v, int i"
        element = (
            f"{mark} void element({takes}) {{\nif (i >= n) return;\n{body}\ny[i] = 2 * x[i];\n}}"
        )
        self.trimtab.write(source, f"{head}\n{element}\n{entry}\n")
        parameters = parameters if isinstance(parameters, dict) else {"p": parameters}
        problem = {"constants": {"n": 64}, "parameters": parameters} | tables
        if self.name == "command":
            macros = [f"-D{name}={{{name}}}" for name in parameters if name != "p"]
            problem["command"] = {
                "build": ["cc", *macros, source, "-o", "{build_dir}/k"],
                "run": ["{build_dir}/k", "{n}", "{p}"],
                "expect": "all {n} are right",
            }
        else:
            self.trimtab.write("r.c", f"void twice({TAKES}) {{ while (n--) y[n] = 2 * x[n]; }}\n")
            problem["kernel"] = {"source": source, "name": "twice", "arguments": ARGUMENTS} | keys
            problem["reference"] = {"source": "r.c", "name": "twice"}
        self.trimtab.write("p.toml", problem_text(problem))
