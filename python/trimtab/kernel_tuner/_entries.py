"""Trials, as the dictionaries that Kernel Tuner returns and caches."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Any

from .. import _core
from ._cache import Cache, Entry, key_of
from ._tabulate import Space


class Entries:
    """The entry of each configuration that was recalled or measured."""

    def __init__(self, space: Space, metrics: Mapping[str, Any], cache: Cache | None) -> None:
        self._space, self._metrics, self._cache = space, metrics, cache
        self._by_key: dict[str, Entry] = {}

    def of(self, configuration: Mapping[str, Any]) -> Entry:
        return self._by_key[self._key(configuration)]

    def configuration(self, point: list[int]) -> dict[str, Any]:
        pairs = zip(self._space.items(), point, strict=True)
        return {name: values[position] for (name, values), position in pairs}

    def with_metrics(self, entry: Entry) -> Entry:
        for name, metric in self._metrics.items():
            # The caller's own code, which Kernel Tuner evaluates in the same way.
            entry[name] = metric(entry) if callable(metric) else eval(metric, {**entry})
        return entry

    def add(self, record: _core.Record) -> Entry:
        entry = self.configuration(record["point"])
        if record["outcome"] == "ok":
            times = record["times"]
            entry |= {"time": statistics.median(times), "times": times}
            entry["benchmark_time"] = sum(times)
            self.with_metrics(entry)
        else:
            was_built = record["outcome"] != "compile_failed"
            word = "RuntimeFailedConfig" if was_built else "CompilationFailedConfig"
            # Kernel Tuner has looked for the word in either place, depending on its version.
            entry |= {"time": word, "__error__": word}
            entry["trimtab"] = {"outcome": record["outcome"], "message": record["message"]}
        entry["timestamp"] = str(datetime.now(timezone.utc))
        self._by_key[self._key(entry)] = entry
        if self._cache:
            self._cache.add(self._key(entry), entry)
        return entry

    def recall(self, measures: Iterable[str]) -> list[tuple[list[int], dict[str, float] | None]]:
        """Those of the cache whose values are among the parameters', as the library takes them."""
        positions = {
            name: {str(value): i for i, value in enumerate(values)}
            for name, values in self._space.items()
        }
        kept = {}
        for stored in self._cache.entries.values() if self._cache else ():
            point = [positions[name].get(str(stored.get(name)), -1) for name in self._space]
            if -1 in point:
                continue
            entry = self._by_key[self._key(stored)] = dict(stored)
            time = entry.get("time")
            is_ok = isinstance(time, int | float) and math.isfinite(time) and 0 < time < 1e20
            values = None
            if is_ok and "__error__" not in entry:
                self.with_metrics(entry)
                values = {name: float(entry[name]) for name in ["time", *measures]}
            kept[self._key(entry)] = point, values
        return [*kept.values()]

    def line(self, entry: Entry) -> str:
        words = [f"{name}={entry[name]}" for name in self._space]
        if "__error__" in entry:
            return ", ".join([*words, entry["trimtab"]["outcome"]])
        words.append(f"time={entry['time']:.3f}ms")
        return ", ".join(words + [f"{name}={_short(entry[name])}" for name in self._metrics])

    def _key(self, configuration: Mapping[str, Any]) -> str:
        return key_of(configuration[name] for name in self._space)


def _short(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)
