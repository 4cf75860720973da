"""Models that are written in Python."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from _cspsolver import native
from _cspsolver.native import Expr, ModelError

from ._array import Array
from ._functions import Items, Number
from ._results import Result, Solution
from ._search import Solvable, Subject

_SOURCE = native.Source.parse("the model", "").with_keys([("problem.kind", "python")], None)

Shape = int | Sequence[int]


def _ranges(least: int | Iterable[int], greatest: int | None) -> list[tuple[int, int]]:
    if not isinstance(least, Iterable) and greatest is not None:
        return [(least, greatest)]
    if not isinstance(least, Iterable) or greatest is not None:
        raise TypeError("give a variable its least and its greatest value, or else a list of its values")
    if isinstance(least, range) and least.step == 1:
        return [(least.start, least.stop - 1)]
    return [(value, value) for value in least]


def _flat(items: object) -> list[Any]:
    if isinstance(items, Iterable) and not isinstance(items, str):
        return [leaf for item in items for leaf in _flat(item)]
    return [items]


class Model(Solvable):
    """Variables, rules and an objective. It can be solved, changed and solved again."""

    def __init__(self) -> None:
        self._statement = native.Statement()
        self._variables: list[Expr] = []
        self._named: dict[str, Expr | Array] = {}
        self._places: dict[Expr, str] = {}

    def _declare(self, name: str, shape: Sequence[int], ranges: list[tuple[int, int]] | None, output: bool) -> Any:
        if not isinstance(name, str):
            raise TypeError(f'the name comes first, as in int_var("x", 0, 9), and {name!r} is no string')
        if any(length < 0 for length in shape):
            raise ModelError(f"{name} can't have the shape {tuple(shape)}")
        variables = self._statement.declare(name, shape, ranges, output)
        self._variables += variables
        self._named[name] = Array(np.fromiter(variables, object).reshape(shape)) if shape else variables[0]
        return self._named[name]

    def int_var(
        self, name: str, least: int | Iterable[int], greatest: int | None = None, *, output: bool = True
    ) -> Expr:
        """An integer from `least` to `greatest`, both included; or given a list, one of its values.

        Assignments that differ only in variables with output=False are listed and counted once.
        """
        variable: Expr = self._declare(name, (), _ranges(least, greatest), output)
        return variable

    def bool_var(self, name: str, *, output: bool = True) -> Expr:
        """A Boolean: a condition, which is also 1 or 0."""
        variable: Expr = self._declare(name, (), None, output)
        return variable

    def int_array(
        self, name: str, shape: Shape, least: int | Iterable[int], greatest: int | None = None, *, output: bool = True
    ) -> Array:
        """An array of variables like those of int_var. Its shape is a length, or a tuple of them."""
        array: Array = self._declare(name, _flat(shape), _ranges(least, greatest), output)
        return array

    def bool_array(self, name: str, shape: Shape, *, output: bool = True) -> Array:
        """An array of Booleans."""
        array: Array = self._declare(name, _flat(shape), None, output)
        return array

    def add(self, condition: Expr | bool | Items, name: str | None = None, *, cost: Number | None = None) -> None:
        """Adds a rule, or one for each condition in a list or an array.

        `name` is what explain() and `broken` call it, with "[i]" added for an item of a list; by default, its text.
        With a `cost` the rule is soft: it may be broken, which adds the cost to what is minimised, or takes it from
        what is maximised. With no objective, the costs are minimised.
        """
        self._statement.add(condition, name, cost)

    def minimize(self, *goals: Number) -> None:
        """Replaces the objective. Of several goals the first matters most, and a later one only breaks ties."""
        self._statement.optimize(_goals(goals), False)

    def maximize(self, *goals: Number) -> None:
        """Like minimize(), where more is better."""
        self._statement.optimize(_goals(goals), True)

    def _hinted(self, hint: Mapping[Any, Any] | Solution | Result) -> Iterator[tuple[object, object]]:
        if isinstance(hint, Result):
            hint = hint.solution or {}
        if isinstance(hint, Solution):
            hint = {name: values for name, values in hint.values.items() if name in self._named}
        for key, given in hint.items():
            if isinstance(key, str) and key not in self._named:
                raise ModelError(f"the hint names {key!r}, which is no variable of this model")
            variables, values = _flat(self._named[key] if isinstance(key, str) else key), _flat(given)
            if len(variables) != len(values):
                raise ModelError(f"the hint has {len(values)} values for {len(variables)} variables; None skips one")
            yield from (pair for pair in zip(variables, values, strict=True) if pair[1] is not None)

    def _place(self, item: Expr | str) -> str:
        """A variable as problem files write it."""
        if len(self._places) < len(self._variables):
            for name, array in self._named.items():
                for at, variable in np.ndenumerate(np.asarray(array, dtype=object)):
                    self._places[variable] = f"`{name}`" + "".join(f"[{index}]" for index in at)
        if not isinstance(item, str) and item not in self._places:
            raise ModelError(f"branch_on and decisions take variables of this model, unlike {item}")
        return item if isinstance(item, str) else self._places[item]

    def _subject(self, search: dict[str, Any]) -> Subject:
        statement, hint, assume = self._statement.copy(), search.pop("hint", None), search.pop("assume", None)
        assumptions = [] if assume is None else _flat(assume)
        statement.assume(assumptions)
        if hint is not None:
            statement.hint(list(self._hinted(hint)))
        for key in ("branch_on", "decisions"):
            if search.get(key) is not None:
                search[key] = [self._place(item) for item in _flat(search[key])]
        return Subject(_SOURCE, (statement, self._variables), assumptions=assumptions)

    def __repr__(self) -> str:
        return f"Model({self._statement})"


def _goals(goals: tuple[Number, ...]) -> list[Any]:
    if any(isinstance(goal, (Array, np.ndarray)) for goal in goals):
        raise TypeError("a goal must be one number, not an array; write array.sum() or array.max()")
    return _flat(goals)
