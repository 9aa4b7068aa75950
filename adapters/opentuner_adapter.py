"""OpenTuner's ensemble of techniques, through its API for a program that does the measuring."""

import os
import random
import tempfile

import numpy
import opentuner
from opentuner.api import TuningRunManager
from opentuner.measurement.interface import DefaultMeasurementInterface
from opentuner.search.manipulator import ConfigurationManipulator, EnumParameter, IntegerParameter

from evaluator import Evaluator


def main() -> None:
    evaluator = Evaluator()
    random.seed(evaluator.seed)
    numpy.random.seed(evaluator.seed % 2**32)
    manipulator = ConfigurationManipulator()
    for name, values in evaluator.parameters.items():
        if len(values) == 1 or isinstance(values[0], str):
            manipulator.add_parameter(EnumParameter(name, list(range(len(values)))))
        else:
            manipulator.add_parameter(IntegerParameter(name, 0, len(values) - 1))

    words = ["--database", "sqlite://", "--no-dups", "--quiet"]
    if evaluator.strategy:
        words += ["--technique", evaluator.strategy]
    arguments = opentuner.default_argparser().parse_args(words)
    with tempfile.TemporaryDirectory() as folder:  # it opens a log in the current folder
        os.chdir(folder)
        interface = DefaultMeasurementInterface(args=arguments, manipulator=manipulator)
        manager = TuningRunManager(interface, arguments)

    # It has no constraints, so it learns of an invalid configuration by asking, at no cost to its
    # budget. It has converged once it can think of nothing new for this long.
    idle, most_idle = 0, 1000
    while idle < most_idle:
        wanted = manager.get_next_desired_result()
        idle = idle + 1 if wanted is None else 0
        if wanted is not None:
            cost = evaluator.cost(wanted.configuration.data)
            state, time = ("ERROR", float("inf")) if cost is None else ("OK", cost)
            manager.report_result(wanted, opentuner.Result(state=state, time=time))


if __name__ == "__main__":
    main()
