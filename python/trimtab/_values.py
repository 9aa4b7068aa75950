"""Python's values and functions, as the library takes them."""

import functools
import hashlib
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from types import CodeType
from typing import Any

from . import _core

Value = bool | int | float | str
FilePath = str | os.PathLike[str]
Constraint = str | Callable[..., object]

MOST_VALUES = 1_000_000


def refusal(place: str, cause: str, fix: str) -> _core.Error:
    return _core.Error(f"{place}: error: {cause}\n  fix: {fix}")


def plain(value: object, place: str) -> Value:
    if isinstance(value, str):
        return str(value)
    if type(value).__name__ in {"bool", "bool_"}:  # NumPy's too
        return bool(value)
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return float(value)
    raise refusal(
        place,
        f"{value!r:.60} cannot be a value",
        "use text, a boolean, a float or an integer of up to 64 bits",
    )


def plain_tables(item: object, place: str) -> Any:
    """The same with dictionaries, lists and plain values alone, and without what is None."""
    if isinstance(item, Mapping):
        return {str(k): plain_tables(v, str(k)) for k, v in item.items() if v is not None}
    if isinstance(item, list | tuple):
        return [plain_tables(one, place) for one in item]
    return plain(item, place)


def values_of(name: str, values: object) -> list[Value]:
    """Each once, in order. As in the library, 1, 1.0 and True are three values."""
    place = f"parameter '{name}'"
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise refusal(place, f"{values!r:.60} is not a list", f"write [{values!r:.60}]")
    distinct: dict[tuple[type, Value], Value] = {}
    for count, given in enumerate(values):
        if count == MOST_VALUES:
            raise refusal(place, f"it has over {MOST_VALUES:,} values", "give fewer")
        value = plain(given, place)
        distinct[type(value), value] = value
    return list(distinct.values())


def constrain(
    problem: _core.Problem, constraints: Constraint | Iterable[Constraint], names: Iterable[str]
) -> None:
    for one in (
        [constraints] if isinstance(constraints, str) or callable(constraints) else constraints
    ):
        if isinstance(one, str):
            problem.add_constraint(one)
        elif callable(one):
            problem.add_predicate(getattr(one, "__name__", "function"), _predicate(one, set(names)))
        else:
            raise refusal("constraints", f"{one!r:.60} is no constraint", "give text or a function")


def _predicate(test: Callable[..., object], names: set[str]) -> Callable[[dict[str, Any]], bool]:
    """`test` takes some of the parameters by name, all of them as **keywords, or one dictionary."""
    taken = inspect.signature(test).parameters.values()
    if any(one.kind is one.VAR_KEYWORD for one in taken):
        return lambda values: bool(test(**values))
    needed = [one.name for one in taken if one.name in names or one.default is one.empty]
    if names.issuperset(needed):
        return lambda values: bool(test(**{name: values[name] for name in needed}))
    if len(needed) == 1:
        return lambda values: bool(test(values))
    unknown = next(name for name in needed if name not in names)
    raise refusal(
        "constraints",
        f"a function takes '{unknown}', which is no parameter",
        "name its arguments after parameters, or take one dictionary",
    )


def identity(function: Callable[..., object]) -> str:
    """A digest of its own code, which is the same in every process."""

    def spell(item: object) -> object:
        if isinstance(item, CodeType):
            return item.co_code, item.co_names, item.co_varnames, [*map(spell, item.co_consts)]
        return sorted(map(repr, item)) if isinstance(item, frozenset) else item

    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        parts: object = identity(function.func), function.args, function.keywords
    else:
        owner = function if inspect.isroutine(function) else type(function).__call__
        parts = getattr(function, "__qualname__", None), spell(getattr(owner, "__code__", None))
    return hashlib.sha256(repr(parts).encode()).hexdigest()
