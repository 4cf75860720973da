"""CPMpy's global constraints as csp's, by CPMpy's names and in its order of arguments."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import cspsolver as csp

Items = Sequence[Any]


def regular(x: Items, transitions: Sequence[tuple[Hashable, int, Hashable]], start: Hashable, ends: Items) -> csp.Expr:
    nodes = [start, *ends, *(node for source, _, target in transitions for node in (source, target))]
    states = {node: number for number, node in enumerate(dict.fromkeys(nodes))}
    moves = {(source, symbol): states[target] for source, symbol, target in transitions}
    symbols = sorted({symbol for _, symbol in moves})
    table = [[moves.get((node, symbol), -1) for symbol in symbols] for node in states]
    return csp.regular(x, len(states), symbols, table, 0, [states[node] for node in ends])


def _well_formed(times: Items, present: Items | None, *amounts: Items) -> list[csp.Expr]:
    """What CPMpy asks of each task that is present. `times` has the starts, the durations, and maybe the ends."""
    starts, durations, *ends = times
    return [
        csp.implies(
            True if present is None else present[task],
            [amount[task] >= 0 for amount in (durations, *amounts)]
            + [starts[task] + durations[task] == end[task] for end in ends],
        )
        for task in range(len(starts))
    ]


def _lengths(durations: Items, present: Items | None) -> Items:
    """CPMpy allows an absent task a negative duration."""
    return durations if present is None else [csp.max(duration, 0) for duration in durations]


def _cumulative(*arguments: Any, present: Items | None = None) -> csp.Expr:
    *times, demands, capacity = arguments
    fits = csp.cumulative(times[0], _lengths(times[1], present), demands, capacity, present)
    return csp.all(_well_formed(times, present, demands), capacity >= 0, fits)


def _no_overlap(*times: Items, present: Items | None = None) -> csp.Expr:
    return csp.all(_well_formed(times, present), csp.disjunctive(times[0], times[1], present))


def _of_items(constraint: Callable[[Items], csp.Expr]) -> Callable[..., csp.Expr]:
    return lambda *items: constraint(items)


CONSTRAINTS: dict[str, Callable[..., csp.Expr]] = {
    "alldifferent": _of_items(csp.all_different),
    "alldifferent_except_n": csp.all_different_except,
    "allequal": _of_items(csp.all_equal),
    "circuit": _of_items(csp.circuit),
    "inverse": csp.inverse,
    "table": csp.table,
    "cumulative": _cumulative,
    "cumulative_optional": lambda *arguments: _cumulative(*arguments[:-1], present=arguments[-1]),
    "no_overlap": _no_overlap,
    "no_overlap_optional": lambda *arguments: _no_overlap(*arguments[:-1], present=arguments[-1]),
    "precedence": lambda x, values: csp.value_precede_chain(values, x),
    "increasing": _of_items(csp.increasing),
    "decreasing": _of_items(csp.decreasing),
    "strictly_increasing": _of_items(csp.strictly_increasing),
    "strictly_decreasing": _of_items(csp.strictly_decreasing),
    "lex_less": csp.lex_less,
    "lex_lesseq": csp.lex_lesseq,
}
