"""examples/square: five models of one computation, and the command that compares them."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from mock_cuda import take_launches, use_mock
from support import MPI_AS_ROOT_ON_LOOPBACK, counts, wait_until

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/square"
ENDLESS_WORK = 2**28

needs_mpi = pytest.mark.skipif(
    not (shutil.which("mpicxx") and shutil.which("mpirun")), reason="needs Open MPI"
)
needs_pvm = pytest.mark.skipif(
    not (shutil.which("pvmd") and Path("/usr/include/pvm3.h").exists()),
    reason="needs pvm and pvm-dev",
)


@pytest.fixture(autouse=True)
def environment(trimtab):
    trimtab.env |= MPI_AS_ROOT_ON_LOOPBACK | {"PVM_ALLOW_ROOT": "1", "OMP_WAIT_POLICY": "passive"}


@contextmanager
def started(trimtab, *command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    words = list(map(str, command))
    with subprocess.Popen(words, cwd=trimtab.folder, env=trimtab.env, text=True, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def compare(trimtab, *words, status=0, example=EXAMPLE):
    """The table of times, as a row for each work, and all that was printed."""
    with started(trimtab, sys.executable, example / "compare.py", *words) as script:
        text, errors = script.communicate(timeout=300)
    assert script.returncode == status, f"{text}\n{errors}"
    head, *rows = (re.split(" {2,}", line) for line in text.split("\n\n")[0].splitlines()[1:])
    return {int(row[0]): dict(zip(head, row, strict=True)) for row in rows}, text


def edited_copy(trimtab, name, old, new):
    copy = shutil.copytree(EXAMPLE, trimtab.folder / "square")
    trimtab.edit(f"square/{name}", old, new)
    return copy


def pvm_processes(trimtab):
    """The ids of the daemon and of its followers, which all work under the test's folder."""
    found = {"pvmd": [], "follow": []}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(trimtab.folder):
                for word in found.keys() & (process / "cmdline").read_text().split("\0"):
                    found[word].append(int(process.name))
    return found


def running_pvm(trimtab):
    wait_until(lambda: pvm_processes(trimtab)["follow"])
    processes = pvm_processes(trimtab)
    return processes["pvmd"][0], processes["follow"][0]


@needs_mpi
def test_the_table_has_each_models_winner_and_a_verdict(trimtab):
    copy = edited_copy(trimtab, "mpi.toml", "[command]", "[defaults]\nthreads = 2\n[command]")
    trimtab.edit("square/pthreads.toml", "[command]", "[defaults]\nthreads = 4\n[command]")

    # Whole chunks or batches leave one element, so some threads and ranks get an empty piece.
    options = ["--work=1,9", "--set=n=4097", "--set=slots=4", "--budget=1", "--samples=2"]
    table, text = compare(trimtab, "--models=pthreads,mpi", *options, example=copy)

    stored = {
        model: trimtab.json("show", f"square-{model}.trimtab")["winners"]
        for model in ["pthreads", "mpi"]
    }
    assert list(table) == [1, 9]
    for row, shared, passing in zip(table.values(), *stored.values(), strict=True):
        times = [winner["best"]["values"]["time"] for winner in (shared, passing)]
        assert [row["pthreads"], row["mpi"]] == [f"{time:.3f}" for time in times]
        assert row["passing/shared"] == f"{times[1] / times[0]:.2f}"
        assert row["winner"] in {
            "tie",
            "shared memory" if times[0] < times[1] else "message passing",
        }
        assert times[1] < 200, "the start of mpirun must not be timed"
    assert "ranks=2 threads=2 message_bytes=2048" in text


def test_a_model_with_a_wrong_element_fails_the_comparison(trimtab):
    copy = edited_copy(trimtab, "openmp.cpp", "n - start)", "n - start - 1)")

    options = ["--models=openmp", "--work=1", "--set=n=100", "--budget=1"]
    table, text = compare(trimtab, *options, status=1, example=copy)

    assert table[1]["openmp"] == "-"
    assert "openmp failed: 1 of 1 trials failed" in text
    assert f"element 99 is 65267, not {99**2}" in text


def test_models_that_cannot_run_are_named_and_the_rest_are_tuned(trimtab):
    tools = trimtab.folder / "tools"
    tools.mkdir()
    for name in ["c++", "as", "ld"]:
        (tools / name).symlink_to(shutil.which(name))
    trimtab.env |= {"PATH": f"{trimtab.program.parent}:{tools}", "CUDA_VISIBLE_DEVICES": ""}

    options = ["--work=2", "--set=n=1025", "--set=slots=2", "--samples=1"]
    table, text = compare(trimtab, "--models=cuda,openmp,mpi,pvm", *options)

    assert float(table[2]["openmp"]) > 0
    assert [table[2][column] for column in ["cuda", "mpi", "pvm", "winner"]] == ["-"] * 4
    assert "cuda skipped: " in text
    assert "mpi skipped: mpicxx is not on the PATH" in text
    assert "pvm skipped: pvmd is not on the PATH" in text


def test_cuda_is_right_on_the_mock(trimtab):
    use_mock(trimtab, quick=1)

    options = ["--set=n=1001", "--samples=1", "block_size=64", "streams=4"]
    assert trimtab.json("run", EXAMPLE / "cuda.toml", *options)["outcome"] == "ok"

    assert {launch["grid"][0] for launch in take_launches(trimtab)} == {4}


def test_cuda_fails_without_its_copy_back_to_the_host(trimtab):
    use_mock(trimtab, quick=1)
    copy = edited_copy(trimtab, "cuda.cu", "&y_[start], y, bytes", "&y_[start], y, 4")

    options = ["--models=cuda", "--work=1", "--set=n=100", "--budget=1"]
    _, text = compare(trimtab, *options, status=1, example=copy)

    assert "element 1 is 65267, not 1" in text


@needs_pvm
def test_pvm_is_right_by_both_routes_and_leaves_no_daemon_after_a_timeout(trimtab):
    options = ["--set=n=3073", "--set=slots=3", "--samples=1"]
    edited_copy(trimtab, "pvm.toml", "[2048, 16384, 131072]", "[2048]")

    assert counts(trimtab.json("tune", "square/pvm.toml", *options)) == {"ok": 4}

    run = trimtab.start("run", "square/pvm.toml", f"--set=work={ENDLESS_WORK}", "--timeout=1s")
    running_pvm(trimtab)
    assert "timed_out" in run.communicate(timeout=60)[0]
    trimtab.assert_nothing_is_left()


@needs_pvm
def test_stopping_the_comparison_halts_the_daemon(trimtab):
    options = ["--models=pvm", f"--work={ENDLESS_WORK}"]
    with started(trimtab, sys.executable, EXAMPLE / "compare.py", *options) as script:
        running_pvm(trimtab)
        script.terminate()
        assert script.wait(timeout=60) == 130
    trimtab.assert_nothing_is_left()


@pytest.fixture(scope="module")
def pvm_program(tmp_path_factory):
    """To run with no Trimtab around it, which would end the daemon in any case."""
    program = tmp_path_factory.mktemp("pvm") / "square"
    subprocess.check_call(["c++", "-std=c++20", EXAMPLE / "pvm.cpp", "-lpvm3", "-o", program])
    return program


def internet_addresses(process):
    """Those that its TCP and UDP sockets are bound to, in the kernel's hexadecimal."""
    sockets = {os.readlink(link) for link in Path(f"/proc/{process}/fd").iterdir()}
    return {
        fields[1].split(":")[0]
        for table in Path("/proc/net").glob("[tu][cd]p*")
        for fields in map(str.split, table.read_text().splitlines()[1:])
        if f"socket:[{fields[9]}]" in sockets
    }


@needs_pvm
def test_the_daemon_is_private_and_halts_when_its_leader_is_killed(trimtab, pvm_program):
    with started(trimtab, pvm_program, 1000, ENDLESS_WORK, 2, 2048, "direct") as leader:
        daemon, _ = running_pvm(trimtab)
        (folder,) = (trimtab.folder / "tmp").iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        assert (folder / f"pvmd.{os.getuid()}").exists()
        assert internet_addresses(daemon) == {"0100007F"}
        leader.kill()

    wait_until(lambda: pvm_processes(trimtab) == {"pvmd": [], "follow": []}, seconds=10)
    shutil.rmtree(folder)


@needs_pvm
def test_a_lost_task_is_an_error_that_halts_the_daemon(trimtab, pvm_program):
    with started(trimtab, pvm_program, 100000, 2000, 2, 2048, "daemon") as leader:
        _, follower = running_pvm(trimtab)
        os.kill(follower, signal.SIGKILL)
        output, errors = leader.communicate(timeout=60)

    assert (leader.returncode, output) == (1, "")
    assert "error: " in errors
    trimtab.assert_nothing_is_left()
