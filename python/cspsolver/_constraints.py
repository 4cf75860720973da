"""The global constraints, under MiniZinc's names but counting from 0. Each is a condition like any other."""

from _cspsolver.native import Expr

from ._functions import Items, Number, call


def _holds(name: str, *arguments: object, optional: object = None) -> Expr:
    return call(name, True, *arguments, *([] if optional is None else [optional]))


def all_different(x: Items) -> Expr:
    """No two items are equal."""
    return _holds("all_different", x)


def all_different_except(x: Items, values: Items | int) -> Expr:
    """No two items are equal, unless they have one of the values."""
    return _holds("all_different_except", x, values)


def all_equal(x: Items) -> Expr:
    """All items are equal."""
    return _holds("all_equal", x)


def nvalue(n: Number, x: Items) -> Expr:
    """x has n different values."""
    return _holds("nvalue", n, x)


def value_precede_chain(values: Items, x: Items) -> Expr:
    """Each of the values occurs in x only after the one before it has."""
    return _holds("value_precede_chain", values, x)


def bin_packing_load(loads: Items, bins: Items, sizes: Items) -> Expr:
    """Item i is in bins[i], and each load is the size of its bin's items."""
    return _holds("bin_packing_load", loads, bins, sizes)


def increasing(x: Items) -> Expr:
    """No item is less than the one before."""
    return _holds("increasing", x)


def strictly_increasing(x: Items) -> Expr:
    """Each item is greater than the one before."""
    return _holds("strictly_increasing", x)


def decreasing(x: Items) -> Expr:
    """No item is greater than the one before."""
    return _holds("decreasing", x)


def strictly_decreasing(x: Items) -> Expr:
    """Each item is less than the one before."""
    return _holds("strictly_decreasing", x)


def table(x: Items, rows: Items) -> Expr:
    """x equals one of the constant rows."""
    return _holds("table", x, rows)


def regular(x: Items, states: int, symbols: Items | int, next: Items, start: int, accepting: Items) -> Expr:
    """An automaton accepts x.

    `symbols` is their number, or a list. `next` has a row for each state and a column for each symbol, and -1 rejects.
    """
    return _holds("regular", x, states, symbols, next, start, accepting)


def circuit(next: Items) -> Expr:
    """next[i] follows i on one cycle through all."""
    return _holds("circuit", next)


def subcircuit(next: Items) -> Expr:
    """Those with next[i] != i form one cycle, or there are none."""
    return _holds("subcircuit", next)


def connected(nodes: Items, edges: Items | None = None) -> Expr:
    """The true nodes are joined through the pairs of indices in `edges`, or there are none.

    Without edges, the nodes are a grid whose cells are joined through their sides.
    """
    return _holds("connected", nodes, optional=edges)


def inverse(f: Items, g: Items) -> Expr:
    """f[i] == j exactly when g[j] == i."""
    return _holds("inverse", f, g)


def cumulative(starts: Items, durations: Items, demands: Items, capacity: Number, present: Items | None = None) -> Expr:
    """The running tasks, of those that are present, never need more than the capacity."""
    return _holds("cumulative", starts, durations, demands, capacity, optional=present)


def disjunctive(starts: Items, durations: Items, present: Items | None = None) -> Expr:
    """No two tasks overlap, of those that are present."""
    return _holds("disjunctive", starts, durations, optional=present)


def disjunctive_strict(starts: Items, durations: Items) -> Expr:
    """No two tasks overlap, and none of no duration lies inside another."""
    return _holds("disjunctive_strict", starts, durations)


def diffn(x: Items, y: Items, widths: Items, heights: Items) -> Expr:
    """No two rectangles overlap."""
    return _holds("diffn", x, y, widths, heights)


def global_cardinality(x: Items, values: Items, counts: Items) -> Expr:
    """values[i] occurs counts[i] times in x."""
    return _holds("global_cardinality", x, values, counts)


def lex_less(x: Items, y: Items) -> Expr:
    """x comes before y in dictionary order."""
    return _holds("lex_less", x, y)


def lex_lesseq(x: Items, y: Items) -> Expr:
    """x comes before y in dictionary order, or equals it."""
    return _holds("lex_lesseq", x, y)


def lex_greater(x: Items, y: Items) -> Expr:
    """x comes after y in dictionary order."""
    return _holds("lex_greater", x, y)


def lex_greatereq(x: Items, y: Items) -> Expr:
    """x comes after y in dictionary order, or equals it."""
    return _holds("lex_greatereq", x, y)
