"""CPM_csp against CPMpy's own evaluation of each constraint."""

import itertools

import cpmpy as cp
import numpy as np
import pytest
from cpmpy.expressions.utils import argval
from cpmpy.solvers.solver_interface import ExitStatus
from cpmpy.tools.explain import mus

from cspsolver.cpmpy import CPM_csp

X = cp.intvar(-1, 2, shape=4, name="x")
A, B, C, D = X
CONSTRAINTS = [
    cp.AllDifferent(A, B + 1, C),
    cp.AllDifferentExceptN(X, [0, 2]),
    cp.AllEqual(A, -B, C),
    cp.AllEqualExceptN(X, [0]),
    cp.Circuit([A, B, C]),
    cp.Inverse([A, B], [C, D]),
    cp.Table([A, B], [[0, 1], [2, -1]]),
    cp.NegativeTable([A, B], [[0, 1], [2, -1]]),
    cp.Regular(X, [("a", 0, "a"), ("a", 2, "b"), ("b", -1, "a")], "a", ["a"]),
    cp.IfThenElse(A > 0, B > 0, C < D),
    cp.InDomain(A + B, [0, 3]),
    cp.Xor([A > 0, B > 0, C > 0]),
    cp.Cumulative([A, 0], [B, 2], demand=[C, 1], capacity=D),
    cp.Cumulative([A, B], [1, 2], [C, D], [1, 1], 1),
    cp.CumulativeOptional([A, 0], [B, 2], demand=[C, 1], capacity=1, is_present=[D > 0, D < 2]),
    cp.NoOverlap([A, B], [C, 2]),
    cp.NoOverlapOptional([A, B], [C + 1, 2], [1, D], is_present=[A > 0, B < 1]),
    cp.Precedence(X, [2, 0, 1]),
    cp.GlobalCardinalityCount([A, B, C], [0, 1], [D, 1]),
    cp.GlobalCardinalityCount([A, B, C], [0, 1], [D, 1], closed=True),
    cp.Increasing(X),
    cp.DecreasingStrict(A, B, C),
    cp.LexLess([A, B], [C, D]),
    cp.LexChainLessEq([[A, B], [C, D], [1, 0]]),
    cp.max(A, B) * cp.min(C, D) == abs(A - D),
    A // B == C % D,
    A**2 - 3 * B <= cp.Count(X, C),
    X[A] != B,
    cp.cpm_array([A > 0, B > 0])[C] == 0,
    cp.cpm_array(np.array([[1, 0], [2, -1]]))[A, B] == C,
    cp.NValue([A, B, C]) > cp.Among(X, [0, 2]),
    cp.NValueExcept([A, B, C], 0) == D,
]


def brute_force(constraint):
    found = []
    for values in itertools.product(range(-1, 3), repeat=4):
        for variable, value in zip(X, values, strict=True):
            variable._value = value
        if argval(constraint):
            found.append(values)
    return found


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
@pytest.mark.parametrize("form", [lambda c: c, lambda c: ~c, lambda c: c == (D > 0)], ids=["as is", "not", "iff"])
def test_each_solution_is_listed_once(constraint, form):
    found, solver = [], CPM_csp(cp.Model(form(constraint), X >= -1))
    count = solver.solveAll(display=lambda: found.append(tuple(X.value())))
    assert (count, sorted(found)) == (len(found), brute_force(form(constraint)))


def test_globals_are_passed_whole():
    for constraint in [CONSTRAINTS[0], cp.Circuit([A, B, C]), cp.Cumulative([A, B], [1, 2], [C, D], [1, 1], 1)]:
        assert [kept.name for kept in CPM_csp().transform(constraint)] == [constraint.name]


def test_a_model_runs_by_the_solvers_name():
    model = cp.Model(cp.AllDifferent(X), maximize=A - B)
    assert model.solve(solver="csp", time_limit=60, threads=1)
    assert (model.objective_value(), model.status().exitstatus) == (3, ExitStatus.OPTIMAL)
    assert model.solveAll(solver="csp") == 2


def test_a_hint_is_followed():
    solver = CPM_csp(cp.Model(cp.AllDifferent(X)))
    solver.solution_hint(X, [1, 2, -1, 0])
    assert solver.solve() and X.value().tolist() == [1, 2, -1, 0]


def test_a_core_has_the_assumptions_at_fault():
    p, q, r = cp.boolvar(3)
    solver = CPM_csp(cp.Model(p.implies(A > 1), q.implies(B > 1), r | (A < 0)))
    assert not solver.solve(assumptions=[p, q, ~r])
    assert set(solver.get_core()) == {p, ~r}
    assert solver.solve(assumptions=[p, q])
    soft = [A > B, C == 1, B > D, D > A]
    assert set(mus(soft, solver="csp")) == {soft[0], soft[2], soft[3]}


def test_an_objective_may_have_floats():
    p, q = cp.boolvar(2)
    solver, goal = CPM_csp(cp.Model(p == q)), cp.FloatSum([0.3, 0.5], [p, ~q], const=1)
    solver.maximize(goal)
    assert solver.solve() and (p.value(), goal.value()) == (False, 1.5)
