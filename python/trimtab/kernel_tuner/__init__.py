"""Kernel Tuner's two functions, on Trimtab. docs/kernel-tuner.md lists the differences."""

from ._run_kernel import run_kernel
from ._tune_kernel import tune_kernel

__all__ = ["run_kernel", "tune_kernel"]
