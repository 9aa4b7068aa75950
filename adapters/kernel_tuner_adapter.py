"""Kernel Tuner's own tune_kernel and strategies, with Trimtab in place of its device."""

import random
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

    def measure(_device: Any, _source: Any, _data: Any, params: Any, *_options: Any) -> Any:
        cost = evaluator.cost({name: int(params[key]) for key, name in names.items()})
        result = {"time": cost, "compile_time": 0, "verification_time": 0, "benchmark_time": 0}
        if cost is None:
            result["time"] = result["__error__"] = RuntimeFailedConfig()
        return result

    def is_valid(params: dict[str, int]) -> bool:
        return tuple(params[key] for key in names) in evaluator.valid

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
            # Its default is to try everything; this is its best on the recorded spaces.
            strategy=evaluator.strategy or "simulated_annealing",
            strategy_options={"max_fevals": evaluator.budget},
            quiet=True,
        )


if __name__ == "__main__":
    main()
