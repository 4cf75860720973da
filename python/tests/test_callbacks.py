"""Propagators and heuristics that are written in Python."""

import itertools

import pytest

import cspsolver as csp
from models import queens


def differ(values):
    return len(set(values)) == len(values)


def remove_fixed(domains):
    for fixed, other in itertools.permutations(domains, 2):
        if fixed.value is not None:
            other.remove(fixed.value)


def bounds_only(domains):
    low, high = min(domain.min for domain in domains), max(domain.max for domain in domains)
    if high - low + 1 < len(domains):
        raise csp.Conflict
    for domain in domains:
        domain.set_min(low)
        domain.set_max(high)
        domain.keep(value for value in domain if value in domain)


def own_queens(n, propagate):
    model = csp.Model()
    q = model.int_array("q", n, 0, n - 1)
    model.add(csp.constraint(line, differ, propagate) for line in [q, q + range(n), q - range(n)])
    return model, q


@pytest.mark.parametrize("propagate", [None, remove_fixed, bounds_only])
@pytest.mark.parametrize("search", [{}, {"method": "learning"}, {"threads": 2}])
def test_a_propagator_keeps_every_solution(propagate, search):
    model, q = own_queens(5, propagate)
    assert model.count(**search) == 10
    model.maximize(q[0] * 10 + q[1])
    assert model.solve(**search).objective == 42


def test_a_propagator_prunes_as_the_built_in_one_does():
    ours = own_queens(7, remove_fixed)[0].solve(goal="count", propagation="value", threads=1)
    built_in = queens(7)[0].solve(goal="count", propagation="value", threads=1)
    assert (ours.count, ours.stats["nodes"]) == (40, built_in.stats["nodes"])


def test_a_constraint_of_ones_own_is_a_condition():
    model = csp.Model()
    x, is_so = model.int_array("x", 3, 0, 2), model.bool_var("is_so")
    model.add(is_so == csp.constraint(x, differ, remove_fixed))
    assert (model.count(), model.count(assume=[is_so])) == (27, 6)


@pytest.mark.parametrize("problem", [queens(7)[0], csp.queens(7)])
def test_orders_search_the_tree_of_the_built_in_ones(problem):
    ours = problem.solve(goal="all", variable_order=lambda open: min(open, key=len), value_order=lambda d: d.max)
    built_in = problem.solve(goal="all", variable_order="dom", value_order="max", threads=1)
    assert ours.stats["nodes"] == built_in.stats["nodes"]
    assert [solution.values for solution in ours.solutions] == [solution.values for solution in built_in.solutions]


def test_an_order_sees_the_models_own_variables():
    model = csp.Model()
    x = model.int_array("x", 3, 0, 4)
    model.add([csp.all_different(x), x[0] * x[1] + x[2] != 99])
    urgency = {x[0]: 1, x[1]: 3, x[2]: 2}
    result = model.solve(variable_order=lambda open: max(open, key=lambda domain: urgency[domain.variable]))
    assert result[x] == [2, 0, 1]


class Mine(BaseException):
    pass


def test_an_exception_comes_out_as_itself():
    error = Mine()

    def fail(_):
        raise error

    model, q = queens(8)
    for ask in [
        lambda: model.solve(on_solution=fail),
        lambda: model.count(variable_order=fail),
        lambda: list(model.solutions(value_order=fail)),
        lambda: model.solve(assume=[csp.constraint(q, fail)]),
        lambda: model.explain(assume=[csp.constraint(q, differ, fail)]),
        lambda: model.count(assume=[csp.constraint(q, differ, fail)], threads=2),
        lambda: model.solve()[csp.constraint(q, fail)],
    ]:
        with pytest.raises(Mine) as raised:
            ask()
        assert raised.value is error
    assert model.count() == 92


def test_a_wrong_answer_of_a_callback_is_refused():
    model, q = queens(8)
    with pytest.raises(TypeError, match="one of the domains"):
        model.solve(variable_order=lambda open: 0)
    with pytest.raises(csp.ModelError, match="one of the values"):
        model.solve(value_order=lambda domain: 99)
    with pytest.raises(TypeError, match="returned None"):
        model.solve(assume=[csp.constraint(q, lambda values: None)])
