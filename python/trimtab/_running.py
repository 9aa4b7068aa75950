"""Runs the library, with the GIL released, until it ends or Ctrl-C stops it."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from . import _core
from ._values import refusal

PROGRAM = Path(_core.__file__).parent / "lib/trimtab/trimtab"
_core.set_program(PROGRAM)


def set_options(run: _core.Run, **options: object) -> None:
    for name, value in options.items():
        try:
            setattr(run, name, value)
        except TypeError:
            raise refusal(name, f"it cannot be {value!r:.60}", "see help(trimtab.tune)") from None


def run_beside(problem: _core.Problem, run: _core.Run, stop: _core.Stop) -> _core.Tuned:
    """In another thread, since Python handles a signal only when the main one runs its code."""
    with ThreadPoolExecutor(1, "trimtab") as pool:
        future = pool.submit(_core.tune, problem, run, stop)
        try:
            wait([future])
        except BaseException as cause:
            stop.cause = cause
            stop.request()
        return future.result()
