"""Python's values and functions, as the library takes them."""

import functools
import hashlib
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import CodeType
from typing import Any, cast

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


def tests_of(
    constraints: Constraint | Iterable[Constraint], names: Iterable[str]
) -> Iterator[str | Callable[[dict[str, Any]], bool]]:
    """Each as an expression, or as a function of one dictionary."""
    is_one = isinstance(constraints, str) or callable(constraints)
    for one in cast(Iterable[object], [constraints] if is_one else constraints):
        if isinstance(one, str):
            yield one
        elif callable(one):
            yield functools.partial(_holds, _predicate(one, set(names)))
        else:
            raise refusal("constraints", f"{one!r:.60} is no constraint", "give text or a function")


def _holds(test: Callable[[dict[str, Any]], object], values: dict[str, Any]) -> bool:
    answer = test(values)
    if isinstance(answer, str | list | tuple):
        raise refusal("constraints", f"a function returned {answer!r:.60}", "return True or False")
    return bool(answer)


def _predicate(test: Callable[..., object], names: set[str]) -> Callable[[dict[str, Any]], object]:
    """`test` takes some of the parameters by name, all of them as **keywords, or one dictionary."""
    taken = inspect.signature(test).parameters.values()
    if any(one.kind is one.VAR_KEYWORD for one in taken):
        return lambda values: test(**values)
    needed = [one.name for one in taken if one.name in names or one.default is one.empty]
    if names.issuperset(needed):
        return lambda values: test(**{name: values[name] for name in needed})
    if len(needed) == 1:
        return test
    unknown = next(name for name in needed if name not in names)
    raise refusal(
        "constraints",
        f"a function takes '{unknown}', which is no parameter",
        "name its arguments after parameters, or take one dictionary",
    )


def identity(function: Callable[..., object]) -> str:
    """A digest of its own code and its defaults, which is the same in every process."""
    return hashlib.sha256(repr(_spelt(function)).encode()).hexdigest()


def _spelt(item: Any) -> object:
    if isinstance(item, CodeType):
        return item.co_code, item.co_names, item.co_varnames, _spelt(item.co_consts)
    if isinstance(item, functools.partial):
        return _spelt((item.func, item.args, item.keywords))
    if callable(item) and not isinstance(item, type):
        item = inspect.unwrap(item)
        owner = item if inspect.isroutine(item) else type(item).__call__
        parts = [
            getattr(owner, key, None) for key in ["__code__", "__defaults__", "__kwdefaults__"]
        ]
        return getattr(item, "__name__", None), _spelt(parts)
    if isinstance(item, dict):
        return _spelt([*item.items()])
    if isinstance(item, list | tuple):
        return [*map(_spelt, item)]
    if isinstance(item, set | frozenset):
        return sorted(map(repr, item))
    if hasattr(item, "tobytes"):  # an array's repr leaves out its middle
        return repr(item), hashlib.sha256(item.tobytes()).digest()
    return item
