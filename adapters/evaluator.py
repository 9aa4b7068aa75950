"""A Python tuner's end of the line to `trimtab compare`; docs/compare.md gives the protocol."""

import json
import os
import socket
from collections.abc import Mapping
from typing import Any

Value = bool | int | float | str


class Evaluator:
    """Holds the assignment, and has configurations measured."""

    def __init__(self) -> None:
        self._line = socket.socket(fileno=3).makefile("rw", encoding="utf-8")
        assignment = self._read()
        self.budget: int = assignment["budget"]
        self.seed: int = assignment["seed"]
        self.strategy: str = assignment["strategy"]
        self.parameters: dict[str, list[Value]] = {
            parameter["name"]: parameter["values"] for parameter in assignment["parameters"]
        }
        self.valid: set[tuple[int, ...]] = set(map(tuple, assignment["valid"]))

    def cost(self, positions: Mapping[str, int]) -> float | None:
        """Less is better; None if it is invalid or failed. Exits once the budget is spent."""
        chosen = {name: values[positions[name]] for name, values in self.parameters.items()}
        print(json.dumps(chosen), file=self._line, flush=True)
        cost: float | None = self._read()["cost"]
        return cost

    def _read(self) -> Any:
        line = self._line.readline()
        if not line:
            os._exit(0)  # a tuner would catch SystemExit, or spend time on its own summary
        return json.loads(line)
