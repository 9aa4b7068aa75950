"""Finds the settings that make a kernel, a program or a Python function fastest or cheapest."""

from ._core import Error
from ._kernel import Kernel
from ._results import Results, Trial, load
from ._tune import tune

__all__ = ["Error", "Kernel", "Results", "Trial", "load", "tune"]
