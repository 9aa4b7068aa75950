"""Templates, constexpr parameters, element types, sequences and set-up functions.

Each runs on the host, and on a GPU where there is one.
"""

import numpy as np
import pytest

from support import buffer, by_p, counts, output, points, problem_text, scalar


class Form:
    """Writes a function that one thread runs, in C++ or in CUDA."""

    def __init__(self, trimtab, language):
        self.trimtab = trimtab
        self.is_cuda = language == "cuda"
        self.source = "k.cu" if self.is_cuda else "k.cpp"

    def write(self, source, parameters, kernel, **tables):
        marks = ("__global__", "__device__") if self.is_cuda else ("", "")
        self.trimtab.write(
            self.source, source.replace("KERNEL", marks[0]).replace("DEVICE", marks[1])
        )
        grid = {"block": 1, "grid": 1} if self.is_cuda else {}
        kernel = {"source": self.source} | grid | kernel
        self.trimtab.write(
            "p.toml", problem_text({"parameters": parameters, "kernel": kernel} | tables)
        )


@pytest.fixture(params=["cpp", "cuda"])
def form(request, trimtab, needs):
    needs(request.param)
    return Form(trimtab, request.param)


def passing(summary):
    return set(points(trial for trial in summary["trials"] if trial["outcome"] == "ok"))


def reference(trimtab, source, **keys):
    trimtab.write("r.c", source)
    return {"source": "r.c", "name": "r"} | keys


def test_a_macro_that_clashes_is_named_and_constexpr_mends_it(trimtab, form):
    trimtab.write(
        "library.h", "\ntemplate <int block_size> struct Tile { enum { n = block_size }; };"
    )
    form.write(
        '#include "library.h"\nKERNEL void k(int* y) { *y = Tile<block_size>::n; }',
        {"block_size": [1, 2]},
        {"name": "k", "arguments": [output("y", 1)]},
        reference=reference(trimtab, "void r(int* y) { *y = 2; }"),
    )
    for trial in trimtab.tune(status=1)["trials"]:
        assert trial["message"].startswith(
            "the parameter 'block_size' is a macro, and library.h:1 "
        )
        assert 'parameters_as = "constexpr"' in trial["message"]

    trimtab.edit("p.toml", "[kernel]", '[kernel]\nparameters_as = "constexpr"')

    assert passing(trimtab.tune()) == {(2,)}


def test_an_error_that_only_mentions_a_parameter_is_no_clash(trimtab, form):
    form.write("KERNEL void k() { static_assert(2 > p); }", {"p": [1, 2]}, {"name": "k"})

    message = by_p(trimtab.tune(), "message")[2]

    assert "static assertion failed" in message
    assert "is a macro" not in message


def test_constexpr_parameters_keep_their_types_and_an_if_still_sees_its_own(trimtab, form):
    form.write(
        """KERNEL void k(double* y) {
        #if tested == 3
          const T* a = nullptr;
          { int share = 0; (void)share; }
          *y = sizeof *a + (flag ? 10 : 0) + share + sizeof(big) * 100;
        #endif
        }""",
        {"tested": [3], "T": ["short"], "flag": [True], "share": [0.5], "big": [2**40]},
        {"name": "k", "parameters_as": "constexpr", "arguments": [output("y", 1, "double")]},
        reference=reference(trimtab, "void r(double* y) { *y = 812.5; }"),
    )

    assert counts(trimtab.tune()) == {"ok": 1}


THIRDS = """
#ifdef __CUDACC__
#include <cuda_fp16.h>
#else
using half = _Float16;
#endif
template <class T, int off> KERNEL void third(T* y, const T* x, T three) {
  for (int i = 0; i < 100; ++i) y[i] = T(double(x[i]) / double(three) * (1 + off * 1e-3));
}"""
THIRDS_KERNEL = {
    "name": "third<{T}, {off}>",
    "arguments": [
        output("y", 100, "{T}"),
        buffer("x", 100, "{T}", fill={"random": [1, 2]}),
        scalar("three", 3, "{T}"),
    ],
}
IN_DOUBLES = (
    "void r(double* y, double* x, double d) { for (int i = 0; i < 100; ++i) y[i] = x[i] / d; }"
)


def test_each_precision_is_judged_by_its_own_tolerance_against_one_reference(trimtab, form):
    rtol = {"half": 5e-3, "float": 1e-6, "double": 1e-14}
    form.write(
        THIRDS,
        {"T": list(rtol), "off": [0, 1]},
        THIRDS_KERNEL,
        reference=reference(trimtab, IN_DOUBLES, rtol=rtol, atol=0),
    )

    trials = {tuple(t["configuration"].values()): t for t in trimtab.tune()["trials"]}

    assert {key for key in trials if trials[key]["outcome"] != "ok"} == {
        ("float", 1),
        ("double", 1),
    }
    errors = [trials[name, 0]["values"]["max_error"] for name in rtol]
    assert 1e-3 > errors[0] > 1e-5 > errors[1] > 1e-9 > errors[2]


def test_a_reference_may_run_in_a_type_that_is_not_tuned(trimtab, form):
    keys = reference(trimtab, IN_DOUBLES, parameters={"T": "double"})
    form.write(THIRDS, {"T": ["half", "float"], "off": [0]}, THIRDS_KERNEL, reference=keys)

    assert counts(trimtab.tune()) == {"ok": 2}


def test_a_file_or_a_coarse_default_can_be_the_answer_for_every_precision(trimtab, form):
    form.write(THIRDS, {"T": ["half", "double"], "off": [0, 50]}, THIRDS_KERNEL)
    assert passing(trimtab.tune()) == {("half", 0), ("double", 0)}

    np.save(trimtab.folder / "y.npy", np.arange(100) / 3)
    trimtab.edit("p.toml", "{ random = [1, 2] }", '"i"')
    trimtab.edit("p.toml", "[kernel]", '[reference]\nfile = "y.npy"\n[kernel]')
    assert passing(trimtab.tune()) == {("half", 0), ("double", 0)}


def test_a_damaged_input_is_not_kept_when_another_buffer_changes_size(trimtab, form):
    form.write(
        "KERNEL void k(int* y, int* x, int* spare, int v) "
        "{ *y = *x; spare[v - 1] = 0; *x += v % 2 == 0; }",
        {"p": range(1, 8)},
        {
            "name": "k",
            "arguments": [
                output("y", 1),
                buffer("x", 1, fill=5),
                output("spare", "p", check=False),
                scalar("v", "p"),
            ],
        },
    )

    assert passing(trimtab.tune()) == {(1,), (3,), (5,), (7,)}


def test_each_output_may_have_its_own_tolerance(trimtab, form):
    form.write(
        "KERNEL void k(float* a, float* b, int v) "
        "{ *a = 1 + (v == 1) * 0.01f; *b = 1 + (v == 2) * 0.01f; }",
        {"p": [0, 1, 2]},
        {
            "name": "k",
            "arguments": [
                output("a", 1, "float", rtol=0.1),
                output("b", 1, "float"),
                scalar("v", "p"),
            ],
        },
    )

    assert by_p(trimtab.tune(), "outcome") == {0: "ok", 1: "ok", 2: "wrong_result"}


def test_a_sequence_runs_in_order_on_inputs_from_a_set_up_function(trimtab, form):
    trimtab.write(
        "graph.c",
        """#include <stdio.h>
        void make(int* edges, int* count, int n) {
          for (*count = 0; *count < n / 2; ++*count) edges[*count] = *count + 1;
          FILE* log = fopen("log", "a");
          fputs("made\\n", log);
          fclose(log);
        }""",
    )
    form.write(
        """KERNEL void add(int* sum, const int* edges, int count) {
          for (*sum = 0; count--;) *sum += edges[count];
        }
        KERNEL void scale(int* sum) { *sum *= p; }""",
        {"p": [1, 2, 3]},
        {
            "calls": [
                {"name": "add", "arguments": ["sum", "edges", "count"]},
                {"name": "scale", "arguments": ["sum"]},
            ],
            "arguments": [
                output("sum", 1),
                buffer("edges", "n", fill="setup"),
                {"name": "count", "type": "int", "fill": "setup"},
                scalar("n", "n"),
            ],
        },
        constants={"n": 8},
        setup={"source": "graph.c", "name": "make", "arguments": ["edges", "count", "n"]},
        reference=reference(
            trimtab, "void r(int* y, int c) { *y = c * (c + 1); }", arguments=["sum", "count"]
        ),
    )

    summary = trimtab.tune("--set", "n=8,20")

    assert [winner["best"]["configuration"] for winner in summary["winners"]] == [{"p": 2}] * 2
    assert any("sum[0] is 165" in trial["message"] for trial in summary["trials"])
    assert trimtab.lines("log") == ["made"] * 2

    trimtab.edit("graph.c", "n / 2", "n + 1")
    assert "the set-up function failed (out_of_bounds)" in trimtab.refusal("tune", "p.toml")


def test_sizes_share_the_binaries_of_a_run_even_with_no_cache(trimtab):
    trimtab.env["TRIMTAB_CACHE_SIZE"] = "0"
    kernel = trimtab.compiler(before="echo >>compiles")
    trimtab.problem(
        [1, 2], "(void)p;", arguments=[scalar("n", "n")], kernel=kernel, constants={"n": 1}
    )

    summary = trimtab.tune("--set", "n=512,1024,4096,512")

    assert [w["context"]["constants"]["n"] for w in summary["winners"]] == [512, 1024, 4096]
    assert len(trimtab.lines("compiles")) == 2
    assert trimtab.json("show", "p.trimtab")["winners"] == summary["winners"]


def test_a_bad_size_is_refused_before_the_first_is_tuned(trimtab):
    trimtab.problem([2, 4], constants={"n": 8}, constraints=["n % p == 0"])

    assert "n % p == 0" in trimtab.refusal("tune", "p.toml", "--set", "n=8,7")
    assert not (trimtab.folder / "p.trimtab").exists()


def test_a_missing_library_is_one_message(trimtab):
    trimtab.problem([1, 2], kernel={"flags": "-lnone"}, arguments=[])

    assert "error: cannot find the library 'none'" in trimtab.refusal("tune", "p.toml")


def test_the_sparse_example_tunes(trimtab):
    problem = trimtab.root / "examples/spmv/spmv.toml"

    assert list(counts(trimtab.json("tune", problem, "--set", "n=100", "--samples", 1))) == ["ok"]
