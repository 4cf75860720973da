"""Expressions against Python's own arithmetic, and constraints against their definitions."""

import itertools
import operator
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import cspsolver as csp

VALUES = range(-2, 3)
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
RELATIONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def random_number(rng, x, depth):
    """An expression, and a function that works it out for values of x. Undefined, that raises ArithmeticError."""
    kind = rng.randrange(9) if depth else 0
    if kind == 0:
        at = rng.randrange(len(x))
        return x[at], lambda v: v[at]
    (a, f), (b, g) = (random_number(rng, x, depth - 1) for _ in range(2))
    op, k = rng.choice(ARITHMETIC), rng.choice([-3, -1, 2, 3])
    c, h = random_condition(rng, x, depth - 1)

    def look_up(v):
        index, options = f(v), [g(v), k, v[0]]
        if not 0 <= index < 3:
            raise ArithmeticError
        return options[index]

    return [
        (op(a, b), lambda v: op(f(v), g(v))),
        (op(a, k), lambda v: op(f(v), k)),
        (op(k, a) - a, lambda v: op(k, f(v)) - f(v)),
        (abs(a), lambda v: abs(f(v))),
        (csp.max(a, -b, k), lambda v: max(f(v), -g(v), k)),
        (csp.if_else(c, a, b), lambda v: f(v) if h(v) else g(v)),
        (c + a, lambda v: h(v) + f(v)),
        (csp.Array([b, k, x[0]])[a], look_up),
    ][kind - 1]


def random_condition(rng, x, depth):
    if depth and rng.random() < 0.4:
        (p, f), (q, g) = (random_condition(rng, x, depth - 1) for _ in range(2))
        op = rng.choice([operator.and_, operator.or_, operator.xor])
        return rng.choice(
            [(op(p, q), lambda v: op(f(v), g(v))), (p.implies(~q), lambda v: not f(v) or not g(v))],
        )
    (a, f), (b, g), relation = random_number(rng, x, depth), random_number(rng, x, 0), rng.choice(RELATIONS)

    def holds(v):
        try:
            return relation(f(v), g(v))
        except ArithmeticError:
            return False

    return relation(a, b), holds


@pytest.mark.parametrize("seed", range(300))
def test_a_random_condition_has_the_solutions_that_python_gives_it(seed):
    model = csp.Model()
    x = model.int_array("x", 3, VALUES)
    condition, holds = random_condition(random.Random(seed), x, 3)
    for solution in model.solutions():
        assert solution[condition] is bool(holds(solution[x])), (condition, solution)
    model.add(condition)
    expected = [list(v) for v in itertools.product(VALUES, repeat=3) if holds(v)]
    assert sorted(solution[x] for solution in model.solutions()) == expected, condition


def is_cycle(next, nodes):
    at, seen = min(nodes, default=0), set()
    while at in nodes and at not in seen:
        seen.add(at)
        at = next[at]
    return seen == nodes and at == min(nodes, default=0)


def apart(starts, durations):
    tasks = itertools.combinations(zip(starts, durations, strict=True), 2)
    return all(a + m <= b or b + n <= a for (a, m), (b, n) in tasks)


DEFINITIONS = [
    (csp.all_different, lambda v: len(set(v)) == 4),
    (lambda x: csp.all_different_except(x, [0]), lambda v: all(v.count(k) < 2 for k in (1, 2, 3))),
    (csp.all_equal, lambda v: len(set(v)) == 1),
    (lambda x: csp.nvalue(x[0], x[1:]), lambda v: v[0] == len(set(v[1:]))),
    (lambda x: csp.value_precede_chain([2, 1], x), lambda v: 1 not in v or 2 in v[: v.index(1)]),
    (
        lambda x: csp.bin_packing_load(x[:2], x[2:], [1, 2]),
        lambda v: v[:2] == [(v[2] == b) + 2 * (v[3] == b) for b in (0, 1)] and max(v[2:]) < 2,
    ),
    (csp.increasing, lambda v: v == sorted(v)),
    (csp.strictly_increasing, lambda v: v == [0, 1, 2, 3]),
    (csp.decreasing, lambda v: v == sorted(v, reverse=True)),
    (csp.strictly_decreasing, lambda v: v == [3, 2, 1, 0]),
    (lambda x: csp.table(x[:2], np.array([[0, 3], [2, 1]])), lambda v: v[:2] in ([0, 3], [2, 1])),
    (
        lambda x: csp.regular(x, 2, [1, 3], [[0, 1], [0, -1]], 0, [0]),
        lambda v: set(v) <= {1, 3} and v[3] == 1 and (3, 3) not in itertools.pairwise(v),
    ),
    (csp.circuit, lambda v: is_cycle(v, {0, 1, 2, 3})),
    (csp.subcircuit, lambda v: is_cycle(v, {i for i in range(4) if v[i] != i})),
    (lambda x: csp.connected((x > 0).reshape(2, 2)), lambda v: [k > 0 for k in v] not in ([1, 0, 0, 1], [0, 1, 1, 0])),
    (lambda x: csp.connected(x[:3] > 0, [(0, 1), (1, 2)]), lambda v: not (v[0] and v[2] and not v[1])),
    (lambda x: csp.inverse(x[:2], x[2:]), lambda v: v in ([0, 1, 0, 1], [1, 0, 1, 0])),
    (lambda x: csp.cumulative(x, [1] * 4, [1] * 4, 2), lambda v: max(map(v.count, v)) <= 2),
    (lambda x: csp.cumulative(x[:2], [2, 1], [1, 1], 1, x[2:] > 0), lambda v: 0 in v[2:] or apart(v[:2], [2, 1])),
    (lambda x: csp.disjunctive(x[:3], [2, 1, 1]), lambda v: apart(v[:3], [2, 1, 1])),
    (lambda x: csp.disjunctive(x[:2], [2, 1], x[2:] > 0), lambda v: 0 in v[2:] or apart(v[:2], [2, 1])),
    (lambda x: csp.disjunctive_strict(x[:2], x[2:]), lambda v: apart(v[:2], v[2:])),
    (lambda x: csp.diffn(x[:2], x[2:], [2, 1], [1, 3]), lambda v: apart(v[:2], [2, 1]) or apart(v[2:], [1, 3])),
    (lambda x: csp.global_cardinality(x, [0, 2], [1, x[0]]), lambda v: [v.count(0), v.count(2)] == [1, v[0]]),
    (lambda x: csp.lex_less(x[:2], x[2:]), lambda v: v[:2] < v[2:]),
    (lambda x: csp.lex_lesseq(x[:2], x[2:]), lambda v: v[:2] <= v[2:]),
    (lambda x: csp.lex_greater(x[:2], x[2:]), lambda v: v[:2] > v[2:]),
    (lambda x: csp.lex_greatereq(x[:2], x[2:]), lambda v: v[:2] >= v[2:]),
    (lambda x: csp.count(x, x[0]) == 2, lambda v: v.count(v[0]) == 2),
    (lambda x: csp.product(x) == csp.min(x) ** 2, lambda v: np.prod(v) == min(v) ** 2),
    (lambda x: csp.is_in(x[0], {1, 3}) & csp.is_in(x[1], range(1, 3)), lambda v: v[0] in (1, 3) and v[1] in (1, 2)),
    (lambda x: csp.quotient(-x[0], 2) == csp.remainder(-x[1], 2), lambda v: v[0] // 2 == v[1] % 2),
    (lambda x: csp.Array([x[0] > 1, x[1] > 1])[x[2]] | (x[3] == 0), lambda v: v[2] < 2 and v[v[2]] > 1 or v[3] == 0),
    (lambda x: 0.1 * x[0] + Decimal("0.2") * x[1] == x[2] / 10 + 0.1 * 3, lambda v: v[0] + 2 * v[1] == v[2] + 3),
    (lambda x: x[0] * (1 / 3) + Fraction(2, 3) * x[1] >= 1, lambda v: v[0] + 2 * v[1] >= 3),
    (lambda x: (x[0] - 1.25) // 0.5 == x[1] * 1.5 % 2 - 1, lambda v: (v[0] - 1.25) // 0.5 == v[1] * 1.5 % 2 - 1),
]


@pytest.mark.parametrize("state, holds", DEFINITIONS)
def test_each_constraint_and_its_negation_meet_the_definition(state, holds):
    model = csp.Model()
    x = model.int_array("x", 4, 0, 3)
    condition, every = state(x), [list(v) for v in itertools.product(range(4), repeat=4)]
    for assumed, truth in [(condition, True), (~condition, False)]:
        solutions = list(model.solutions(assume=[assumed]))
        assert sorted(solution[x] for solution in solutions) == [v for v in every if bool(holds(v)) == truth]
        assert {solution[condition] for solution in solutions} == {truth}


def test_deep_and_shared_expressions_need_no_stack():
    model = csp.Model()
    x = model.bool_array("x", 30_000)
    model.add(sum(x) == 1)
    chain, nest, greatest = x[0], x[0], x[0]
    for at, item in enumerate(x[1:5000]):
        chain, greatest = chain | item, csp.max(greatest, item)
        nest = nest | item if at % 2 else nest & ~item
    shared = x[0]
    for item in x[1:100]:
        shared = (shared | item) & (shared | ~item)
    model.add([chain, nest, shared, greatest == 1])
    assert model.solve()[[x[0], sum(x), nest]] == [True, 1, True]
    assert len(repr(sum(x))) < 500


def test_an_expression_prints_as_python():
    model = csp.Model()
    x, g = model.int_var("x", 0, 9), model.bool_array("g", (2, 3))
    assert repr((x - (x + 1) * 2 <= 3) & ~g[1, 2]) == "(x - (x + 1) * 2 <= 3) & ~g[1][2]"
    assert repr(g[0, 0].implies(csp.all_different([x, -x]))) == "g[0][0].implies(all_different([x, -x]))"
