"""csp as a solver for CPMpy. Once this module is imported, CPMpy knows it as "csp".

>>> import cpmpy as cp
>>> import cspsolver.cpmpy
>>> x = cp.intvar(1, 3, shape=3)
>>> cp.Model(cp.AllDifferent(x)).solveAll(solver="csp")
6
"""

# CPMpy ships no types.
# mypy: disable-error-code="import-untyped,import-not-found", allow-subclassing-any

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import BoolVal, Expression
from cpmpy.expressions.globalconstraints import DirectConstraint
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.expressions.utils import flatlist
from cpmpy.expressions.variables import NegBoolView, _NumVarImpl
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus
from cpmpy.solvers.utils import SolverLookup
from cpmpy.transformations.decompose_global import decompose_in_tree, decompose_objective
from cpmpy.transformations.get_variables import get_variables
from cpmpy.transformations.negation import push_down_negation, push_down_negation_objective
from cpmpy.transformations.normalize import toplevel_list
from cpmpy.transformations.safening import no_partial_functions, safen_objective

import cspsolver as csp
from _cspsolver.native import expression

from ._cpmpy_globals import CONSTRAINTS, regular

__all__ = ["CPM_csp"]

NAME = "csp"

_OPERATORS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": csp.all,
    "or": csp.any,
    "->": csp.implies,
    "not": lambda a: ~expression(a),
    "sum": csp.sum,
    "wsum": lambda weights, items: csp.sum(map(operator.mul, weights, items)),
    "sub": operator.sub,
    "-": operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": csp.min,
    "max": csp.max,
    "abs": abs,
    "mul": operator.mul,
    "div": csp.quotient,
    "mod": csp.remainder,
    "pow": operator.pow,
    "element": csp.element,
    "nd_element": csp.element,
    "count": csp.count,
    "among": lambda items, values: csp.sum(csp.is_in(item, values) for item in items),
    "ite": lambda test, then, otherwise: csp.implies(test, then) & csp.any(test, otherwise),
    "indomain": csp.is_in,
    "xor": lambda *items: reduce(operator.xor, items, expression(False)),
    "lex_chain_less": lambda *rows: csp.all(csp.lex_less(a, b) for a, b in pairwise(rows)),
    "lex_chain_lesseq": lambda *rows: csp.all(csp.lex_lesseq(a, b) for a, b in pairwise(rows)),
}
_BY_ARGUMENTS = _OPERATORS | _FUNCTIONS | CONSTRAINTS
_STATUSES = {
    "optimal": ExitStatus.OPTIMAL,
    "satisfiable": ExitStatus.FEASIBLE,
    "unsatisfiable": ExitStatus.UNSATISFIABLE,
    "unknown": ExitStatus.UNKNOWN,
}


class CPM_csp(SolverInterface):
    """A solver for CPMpy's models. solve() and solveAll() take any keyword of cspsolver.Model.solve()."""

    supported_global_constraints = frozenset([*_FUNCTIONS, *CONSTRAINTS, "regular", "gcc", "nvalue"])
    # A global that must fail prunes little, so under a condition CPMpy's decompositions do better.
    supported_reified_global_constraints = frozenset(["ite", "indomain", "xor"])

    @staticmethod
    def supported() -> bool:
        """It is, wherever this module can be imported."""
        return True

    @classmethod
    def version(cls) -> str:
        """That of cspsolver."""
        return csp.__version__

    def __init__(self, cpm_model: Any = None, subsolver: str | None = None) -> None:
        if subsolver is not None:
            raise ValueError(f"csp has no subsolver {subsolver!r}")
        self._model = csp.Model()
        self._objective: Any = None
        self._hint: dict[csp.Expr, int] = {}
        self._assumptions: dict[csp.Expr, Any] | None = None
        self._helpers = 0
        self.result: csp.Result | None = None
        """That of the latest search."""
        super().__init__(name=NAME, cpm_model=cpm_model)

    @property
    def native_model(self) -> csp.Model:
        """The cspsolver.Model that holds the constraints."""
        return self._model

    def solver_var(self, cpm_var: Any) -> Any:
        """The cspsolver.Expr for a variable, which is made when it is first met. A constant stays as it is."""
        if not isinstance(cpm_var, _NumVarImpl):
            return cpm_var
        name = cpm_var.name
        if name not in self._varmap:
            if isinstance(cpm_var, NegBoolView):
                self._varmap[name] = ~self.solver_var(cpm_var._bv)
            elif cpm_var.is_bool():
                self._varmap[name] = self._model.bool_var(name)
            else:
                self._varmap[name] = self._model.int_var(name, cpm_var.lb, cpm_var.ub)
        return self._varmap[name]

    def _translate(self, item: Any) -> Any:
        if isinstance(item, _NumVarImpl):
            return self.solver_var(item)
        if isinstance(item, (list, tuple)):
            return [self._translate(part) for part in item]
        if isinstance(item, np.ndarray):
            return self._translate(item.tolist()) if item.dtype == object else item.tolist()
        if not isinstance(item, Expression):
            return item
        if isinstance(item, BoolVal):
            return expression(bool(item.value()))
        return self._translate_operation(item)

    def _translate_operation(self, item: Any) -> Any:
        if isinstance(item, DirectConstraint):
            return item.callSolver(self, csp)
        arguments = self._translate(item.args[:1] if item.name == "regular" else item.args)
        if item.name == "regular":
            return regular(arguments[0], *item.args[1:])
        if item.name == "gcc":
            closed = [csp.is_in(x, arguments[1]) for x in arguments[0] if item.closed]
            return csp.all(csp.global_cardinality(*arguments), closed)
        if item.name == "nvalue":
            self._helpers += 1
            count = self._model.int_var(f"nvalue {self._helpers}", 0, len(arguments), output=False)
            self._model.add(csp.nvalue(count, arguments))
            return count
        if item.name not in _BY_ARGUMENTS:
            raise NotImplementedError(f"csp has no {item.name}, in {item}")
        return _BY_ARGUMENTS[item.name](*arguments)

    def transform(self, cpm_expr: Any) -> list[Any]:
        """The constraints, with the globals that csp lacks decomposed. Nothing needs to be flattened."""
        constraints = push_down_negation(no_partial_functions(toplevel_list(cpm_expr)))
        supported, reified = self.supported_global_constraints, self.supported_reified_global_constraints
        return list(decompose_in_tree(constraints, supported, reified, csemap=self._csemap))

    def _declare(self, variables: Iterable[Any]) -> None:
        for variable in variables:
            self.user_vars.add(variable)
            self.solver_var(variable)

    def add(self, cpm_expr: Any) -> "CPM_csp":
        """Adds a constraint, or a list of them."""
        # The search falls back on the order of declaration, so that should be the model's.
        self._declare(get_variables(cpm_expr))
        self._post(cpm_expr)
        return self

    __add__ = add

    def _post(self, cpm_expr: Any) -> None:
        constraints = self.transform(cpm_expr)
        for helper in get_variables(constraints):
            if helper.name not in self._varmap:
                self._declare_helper(helper)
        self._model.add(self._translate(constraints))

    def _declare_helper(self, helper: Any) -> None:
        model, name = self._model, helper.name
        self._varmap[name] = (
            model.bool_var(name, output=False)
            if helper.is_bool()
            else model.int_var(name, helper.lb, helper.ub, output=False)
        )

    def objective(self, expr: Any, minimize: bool = True) -> None:
        """Replaces the objective."""
        if isinstance(expr, FloatSum):
            self._declare(get_variables(list(expr.vars)))
            goal = csp.sum(map(operator.mul, expr.coeffs, self._translate(list(expr.vars)))) + expr.const
        else:
            self._declare(get_variables(expr))
            total, safe = safen_objective(expr)
            supported, reified = self.supported_global_constraints, self.supported_reified_global_constraints
            total, defining = decompose_objective(
                push_down_negation_objective(total), supported, reified, csemap=self._csemap
            )
            self._post(safe + defining)
            goal = self._translate(total)
        (self._model.minimize if minimize else self._model.maximize)(goal)
        self._objective = expr

    def has_objective(self) -> bool:
        """Whether an objective has been set."""
        return self._objective is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        """Replaces the values that the search starts from."""
        variables, values = flatlist(cpm_vars), flatlist(vals)
        if len(variables) != len(values):
            raise ValueError(f"the hint has {len(values)} values for {len(variables)} variables")
        self._declare(get_variables(variables))
        self._hint = {}
        for variable, value in zip(variables, values, strict=True):
            if isinstance(variable, NegBoolView) and value is not None:
                variable, value = variable._bv, not value
            self._hint[self.solver_var(variable)] = value

    def _read(self, solution: csp.Solution | None) -> None:
        """Gives CPMpy's variables their values."""
        variables = list(self.user_vars)
        values = solution[self.solver_vars(variables)] if solution else [None] * len(variables)
        for variable, value in zip(variables, values, strict=True):
            variable._value = value
        is_whole = solution and not isinstance(self._objective, FloatSum)
        self.objective_value_: Any = solution.objective if solution and is_whole else None

    def _conclude(self, result: csp.Result, status: ExitStatus) -> None:
        self.result, self.cpm_status = result, SolverStatus(self.name)
        self.cpm_status.exitstatus = status
        self.cpm_status.solve_time = result.stats["seconds"]

    def _search(self, time_limit: float | None, assumptions: Any, search: dict[str, Any]) -> dict[str, Any]:
        if time_limit is not None and time_limit <= 0:
            raise ValueError("Time limit must be positive")
        self._declare(list(self.user_vars))
        self._assumptions = None
        if assumptions is not None:
            literals = flatlist(list(assumptions))
            self._declare(get_variables(literals))
            self._assumptions = {self._translate(literal): literal for literal in literals}
        return {"time_limit": time_limit, "assume": self._assumptions, **search}

    def solve(
        self, time_limit: float | None = None, assumptions: Any = None, display: Any = None, **search: Any
    ) -> bool:
        """Seeks a solution, or a best one, and says whether there is one. `display` is shown each better one."""

        def show(solution: csp.Solution) -> None:
            self._read(solution)
            self.print_display(display)

        search = self._search(time_limit, assumptions, {"hint": self._hint, **search})
        result = self._model.solve(on_solution=None if display is None else show, **search)
        self._read(result.solution)
        self._conclude(result, _STATUSES[result.status])
        return bool(result)

    def solveAll(
        self,
        display: Any = None,
        time_limit: float | None = None,
        solution_limit: int | None = None,
        call_from_model: bool = False,
        assumptions: Any = None,
        **search: Any,
    ) -> int:
        """Counts the solutions, or with an objective the best ones. `display` is shown each."""
        goal = "all-best" if self.has_objective() else "all"
        search = self._search(time_limit, assumptions, search)
        solutions, last = self._model.solutions(goal=goal, limit=solution_limit, **search), None
        for last in solutions:
            if display is not None:
                self._read(last)
                self.print_display(display)
        self._read(last)
        result = solutions.result
        assert result is not None
        found = ExitStatus.OPTIMAL if result.complete and result.count != solution_limit else ExitStatus.FEASIBLE
        self._conclude(result, found if last else _STATUSES[result.status])
        return result.count if last else 0

    def get_core(self) -> list[Any]:
        """After a solve() under assumptions that found no solution: some of those that can't hold together."""
        if self._assumptions is None or self.result is None or self.result.core is None:
            raise NotSupportedError("get_core() needs a solve(assumptions=...) that found no solution")
        return [self._assumptions[literal] for literal in self.result.core]


def _register() -> None:
    """CPMpy has no hook for solvers from outside, so this extends its list."""
    known = SolverLookup.base_solvers
    if NAME not in dict(known()):
        SolverLookup.base_solvers = classmethod(lambda _: [*known(), (NAME, CPM_csp)])


_register()
