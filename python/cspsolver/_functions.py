"""Functions of expressions. Wherever they take a list, it may be an array or any iterable, and may nest."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from _cspsolver import native
from _cspsolver.native import Domain, Expr

Number: TypeAlias = Expr | float | Fraction | Decimal | np.number[Any] | np.bool_
Items: TypeAlias = Iterable[Any]

_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def call(name: str, is_condition: bool, *arguments: object) -> Expr:
    """A function or a constraint of the expression language."""
    return native.call(name, f"{name}({', '.join(_LETTERS[: len(arguments)])})", is_condition, *arguments)


def _one_list(items: tuple[Number | Items, ...]) -> object:
    return items[0] if len(items) == 1 and isinstance(items[0], Iterable) else items


def sum(*items: Number | Items) -> Expr:
    """The sum of all the items. Python's own sum() works too."""
    return native.total(items)


def product(*items: Number | Items) -> Expr:
    """The product of all the items."""
    return call("product", False, _one_list(items))


def min(*items: Number | Items) -> Expr:
    """The least of the items."""
    return call("min", False, _one_list(items))


def max(*items: Number | Items) -> Expr:
    """The greatest of the items."""
    return call("max", False, _one_list(items))


def all(*conditions: Number | Items) -> Expr:
    """Every one of the conditions holds."""
    return native.join(conditions, True)


def any(*conditions: Number | Items) -> Expr:
    """At least one of the conditions holds."""
    return native.join(conditions, False)


def count(items: Items, value: Number) -> Expr:
    """How many of the items equal the value."""
    return call("count", False, items, value)


def is_in(item: Number, values: Items) -> Expr:
    """The item equals one of the values."""
    if isinstance(values, range) and values.step == 1:
        return (native.expression(item) >= values.start) & (native.expression(item) <= values.stop - 1)
    return native.call("is_in", "a in b", True, item, values)


def implies(condition: Number, consequence: Expr | bool | Items) -> Expr:
    """If the condition holds, so does the consequence. Unlike Expr.implies, it also takes True and False."""
    return native.expression(condition).implies(consequence)


def if_else(condition: Number, then: Number, otherwise: Number) -> Expr:
    """`then` where the condition holds, and else `otherwise`. Only the one that is chosen needs to be defined."""
    branches = [native.expression(then), native.expression(otherwise)]
    test = native.join(native.expression(condition), True)
    return native.call("if_else", "if a then b else c", native.is_condition(branches), test, *branches)


def element(items: Items, *indices: Number) -> Expr:
    """items[i][j]..., where the indices may be variables. They count from 0, and not from the end."""
    items = list(items) if iter(items) is items else items
    operation = "a" + "".join(f"[{letter}]" for letter in _LETTERS[1 : len(indices) + 1])
    return native.call("element", operation, native.is_condition(items), items, *map(native.expression, indices))


def quotient(a: Number, b: Number) -> Expr:
    """a / b of whole numbers, rounded toward zero as in C and in problem files. a // b rounds down."""
    return native.call("quotient", "a / b", False, native.expression(a), native.expression(b))


def remainder(a: Number, b: Number) -> Expr:
    """What is left by quotient(a, b). It has the sign of a, where a % b has that of b."""
    return native.call("remainder", "a % b", False, native.expression(a), native.expression(b))


def constraint(
    scope: Items,
    check: Callable[[list[int]], object],
    propagate: Callable[[list[Domain]], object] | None = None,
) -> Expr:
    """A constraint of your own over the expressions in `scope`. Like any condition, it must be added to a model.

    `check` is its definition: it gets a value for each expression, and returns whether they satisfy it.
    `propagate`, if given, gets a Domain for each, and narrows those or raises Conflict. It is called again after every
    change, and must never remove a value that could be part of a solution.
    """
    if not callable(check) or not (propagate is None or callable(propagate)):
        raise TypeError("write constraint(scope, check, propagate), where check and propagate are functions")
    return native.custom(getattr(check, "__name__", "constraint"), scope, check, propagate)
