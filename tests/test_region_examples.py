"""The programs in examples/regions give one answer with any teams, and reject wrong answers."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "regions"
SMALL_SIZE = {"graph500": "12", "bfs": "12", "delaunay": "1500"}


class Fault(NamedTuple):
    """Running `statement` just before the code `before` must make `program` report `reason`."""

    program: str
    before: str
    statement: str
    reason: str


FAULTS = {
    "root-without-parent": Fault(
        "graph500", "tree.depth[root] = 0;", "tree.parent[root] = -1;", "not start at the root"
    ),
    "cycle": Fault(
        "graph500",
        "check_tree_levels(tree, root);",
        "{ int child = graph.neighbours(root)[0]; tree.parent[child] = child; }",
        "not one level below its parent",
    ),
    "neighbours-found-late": Fault(
        "graph500",
        "if (claim(",
        "if (level == 2 && neighbour % 2 == 0) continue;",
        "spans more than one level",
    ),
    "search-cut-short": Fault(
        "graph500", "next.clear();", "if (level == 2) break;", "not span the root's component"
    ),
    "parent-not-a-neighbour": Fault(
        "graph500",
        "raise_atomically(",
        "raise_atomically(tree.parent[neighbour], frontier[0]);",
        "no edge joins",
    ),
    "top-down-skips": Fault("bfs", "if (!claim(", "if (neighbour % 2) continue;", "depths differ"),
    "bottom-up-skips": Fault(
        "bfs", "depths[vertex] = level;", "if (vertex % 2) continue;", "depths differ"
    ),
    "one-way-link": Fault(
        "delaunay", "check_adjacency(mesh);", "mesh.twin[0] = 1;", "disagree about an edge"
    ),
    "unused-point": Fault(
        "delaunay", "check_adjacency(mesh);", "mesh.points.push_back({1, 1});", "in no triangle"
    ),
    "mirrored": Fault(
        "delaunay",
        "check_adjacency(mesh);",
        "for (Point& point : mesh.points) point.x = side - point.x;",
        "flat or inverted",
    ),
    "corner-moved": Fault("delaunay", "check_area(mesh);", "mesh.points[0].x = 1;", "area is not"),
    "sheared": Fault(
        "delaunay",
        "check_delaunay(mesh);",
        "for (Point& point : mesh.points) point.x += point.y;",
        "not locally Delaunay",
    ),
    "refinement-cut-short": Fault(
        "delaunay",
        "grow_refining_cavities(mesh, bad, round);",
        "if (bad.size() < 10) break;",
        "bad triangle is left",
    ),
}

# One altered copy of a program holds all its faults, and the environment picks one or none.
# In that copy, each region that starts also gets a team of one to three threads, at random.
ALTERATIONS = """
#include <cstdlib>
#include <cstring>
inline const char* const chosen_fault = std::getenv("FAULT");
inline bool fault_is(const char* name) { return std::strcmp(chosen_fault, name) == 0; }
inline int random_team() { return 1 + std::rand() % 3; }
"""


def build(source, binary, *flags):
    warnings = ["-Wall", "-Wextra", "-Werror"]
    command = ["g++", "-std=c++20", "-O1", "-fopenmp", *warnings, *flags, source, "-o", binary]
    subprocess.run(command, check=True)
    return binary


def run(binary, *arguments, threads=2, fault=""):
    settings = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive", "FAULT": fault}
    return subprocess.run(
        [binary, *arguments], env=os.environ | settings, capture_output=True, text=True, timeout=60
    )


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    return {program: build(EXAMPLES / f"{program}.cpp", folder / program) for program in SMALL_SIZE}


@pytest.fixture(scope="module")
def altered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("altered")
    for path in EXAMPLES.glob("*.[ch]pp"):
        text = path.read_text(encoding="utf-8")
        for name, fault in FAULTS.items():
            if fault.program == path.stem:
                assert text.count(fault.before) == 1, name
                switch = f'if (fault_is("{name}")) {{ {fault.statement} }}\n'
                text = text.replace(fault.before, switch + fault.before)
        text = re.sub(r"#pragma omp parallel.*", r"\g<0> num_threads(random_team())", text)
        (folder / path.name).write_text(text, encoding="utf-8")
    header = folder / "alterations.hpp"
    header.write_text(ALTERATIONS, encoding="utf-8")
    return {
        program: build(folder / f"{program}.cpp", folder / program, "-include", header)
        for program in SMALL_SIZE
    }


@pytest.mark.parametrize("program", SMALL_SIZE)
def test_the_answer_is_valid_and_the_same_with_any_teams(original, altered, program):
    size = SMALL_SIZE[program]
    results = [run(original[program], size, threads=threads) for threads in (1, 2, 3)]
    results.append(run(altered[program], size, threads=4))
    for result in results:
        assert (result.returncode, result.stderr) == (0, "")
        assert re.fullmatch(r".*, valid\n", result.stdout)
        assert result.stdout == results[0].stdout


def test_bfs_goes_in_both_directions(original):
    output = run(original["bfs"], SMALL_SIZE["bfs"]).stdout
    assert re.search(r" [1-9]\d* top-down and [1-9]\d* bottom-up steps", output)


@pytest.mark.parametrize("program", SMALL_SIZE)
@pytest.mark.parametrize("arguments", [[""], ["ten"], ["10x"], ["0"], ["9999999"], ["10", "10"]])
def test_a_bad_size_is_refused(original, program, arguments):
    result = run(original[program], *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert "must be one whole number from" in result.stderr


@pytest.mark.parametrize("name", FAULTS)
def test_a_wrong_answer_is_reported(altered, name):
    fault = FAULTS[name]
    result = run(altered[fault.program], SMALL_SIZE[fault.program], fault=name)
    assert (result.returncode, result.stdout) == (1, "")
    assert fault.reason in result.stderr
