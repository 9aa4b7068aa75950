"""Runs the real program, in a folder and with a cache of each test's own."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TRIMTAB", ROOT / "build/release/bin/trimtab")).resolve()


class Trimtab:
    """The program, as a user in `folder` would run it."""

    root = ROOT
    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder
        (folder / "tmp").mkdir()
        self.env = os.environ | {
            "XDG_CACHE_HOME": str(folder / "cache"),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [PROGRAM, *map(str, words)]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options)

    def __call__(self, *words, status=0, **options):
        """Runs to the end, and asserts the exit status."""
        with self.start(*words, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, f"{stdout}\n{stderr}"
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)

    def trials(self, key, *words, status=0):
        """The trials of `trimtab tune`, by the value of the parameter `key`."""
        summary = self.json("tune", *words, status=status)
        return {trial["configuration"][key]: trial for trial in summary["trials"]}

    def refusal(self, *words):
        """The error for bad input."""
        result = self(*words, "--json", status=2)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def trimtab(tmp_path):
    return Trimtab(tmp_path)


@pytest.fixture(scope="session")
def gpu():
    """The first GPU, as `trimtab devices` lists it."""
    survey = json.loads(subprocess.check_output([PROGRAM, "devices", "--json"]))
    cuda = next(language for language in survey["languages"] if language["name"] == "cuda")
    if not cuda["available"]:
        pytest.skip(f"needs a GPU: {cuda['detail']}")
    return next(device for device in survey["devices"] if device["id"] == "cuda:0")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder
