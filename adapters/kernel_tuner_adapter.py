"""Kernel Tuner's own tune_kernel and strategies, with Trimtab in place of its device."""

import math
import random
import warnings
from typing import Any
from unittest import mock

import kernel_tuner
import numpy
from kernel_tuner.core import DeviceInterface
from kernel_tuner.util import RuntimeFailedConfig

from evaluator import Evaluator


def main() -> None:
    evaluator = Evaluator()
    # It gets positions under plain names, since it reserves some names and mixes up some types.
    names = {f"p{i}": name for i, name in enumerate(evaluator.parameters)}
    parameters = {key: list(range(len(evaluator.parameters[name]))) for key, name in names.items()}
    tried: set[tuple[int, ...]] = set()

    def measure(
        _device: Any, _source: Any, _data: Any, params: Any, _kernel: Any, options: Any
    ) -> Any:
        positions = {name: int(params[key]) for key, name in names.items()}
        cost = evaluator.cost(positions)
        tried.add(tuple(positions.values()))
        # It counts repeats, which are free here. With no cache they come this way, to be refunded.
        if "budget" in options:
            options.cache = None
            options.budget.num_fevals = len(tried)
        result = {"time": cost, "compile_time": 0, "verification_time": 0, "benchmark_time": 0}
        if cost is None:
            result["time"] = result["__error__"] = RuntimeFailedConfig()
        return result

    def is_valid(params: dict[str, int]) -> bool:
        return tuple(params[key] for key in names) in evaluator.valid

    # Its default is to try everything; this is its best on the recorded spaces.
    strategy = evaluator.strategy or "simulated_annealing"
    allowance = evaluator.budget
    if strategy == "simulated_annealing":  # whose schedule ends at three quarters of its allowance
        allowance = math.ceil(allowance * 4 / 3)

    warnings.simplefilter("ignore", UserWarning)  # about the kernel, which is never run
    random.seed(evaluator.seed)
    numpy.random.seed(evaluator.seed % 2**32)
    with mock.patch.object(DeviceInterface, "compile_and_benchmark", measure):
        kernel_tuner.tune_kernel(
            "nothing",
            'extern "C" float nothing() { return 0; }',
            1,
            [],
            parameters,
            restrictions=is_valid if len(names) > 1 else lambda p0: (p0,) in evaluator.valid,
            lang="C",
            strategy=strategy,
            strategy_options={"max_fevals": allowance},
            quiet=True,
        )


if __name__ == "__main__":
    main()
