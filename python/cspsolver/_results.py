"""What a search finds."""

import json
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

from _cspsolver import native
from _cspsolver.native import Expr, ModelError


class Incomplete(TimeoutError):
    """A limit came before the answer. `result` has what was found."""

    def __init__(self, message: str, result: "Result | None" = None) -> None:
        super().__init__(message)
        self.result = result


def _picture(render: Callable[[str], str]) -> str | None:
    try:
        return render("svg") or None
    except ModelError:
        return None


class Solution:
    """A value for each variable. Index it with an expression, an array or a list of those, or with a name."""

    def __init__(self, found: native.Solution) -> None:
        self._found = found

    def __getitem__(self, key: object) -> Any:
        """A number or a bool, or nested lists of them."""
        if not isinstance(key, str):
            return self._found.value(key)
        if key not in self.values:
            raise KeyError(f"there is no variable {key!r}; there are {', '.join(list(self.values)[:20])}")
        return self.values[key]

    __iter__ = None

    @cached_property
    def values(self) -> dict[str, Any]:
        """Each variable and array by its name, as in the command's JSON."""
        return dict(json.loads(self._found.render("jsonl")))

    @property
    def objective(self) -> float | None:
        """The value of the first goal, the costs of soft rules included."""
        return next(iter(self.objectives), None)

    @property
    def objectives(self) -> list[float]:
        """The value of each goal."""
        return self._found.goals()

    @property
    def broken(self) -> list[tuple[str, float]]:
        """The name and the cost of each soft rule that it breaks."""
        return self._found.broken()

    @property
    def bound(self) -> float | None:
        """In a callback: a value of the objective that no solution beats, if one is known by then."""
        return self._found.bound()

    @property
    def seconds(self) -> float | None:
        """In a callback: the time from the start of the search until it was found."""
        return self._found.seconds()

    def render(self, format: str) -> str:
        """It as the command writes it, in a format such as "text", "csv" or "svg"."""
        return self._found.render(format)

    def __str__(self) -> str:
        return self.render("text").rstrip("\n")

    def __repr__(self) -> str:
        return f"Solution({self.values})"

    def _repr_svg_(self) -> str | None:
        return _picture(self.render)


class Result:
    """What a search found out. Its fields are those of the command's JSON.

    It is true if there is a solution, and indexes like that Solution.
    """

    status: str
    """One of "optimal", "satisfiable", "unsatisfiable" and "unknown"."""
    objective: float | None
    """The value of the first goal in the best solution."""
    bound: float | None
    """A value of that goal that no solution beats."""
    gap: float | None
    """|objective - bound| / max(1, |objective|)"""
    count: int
    """The number of solutions found."""
    complete: bool
    """Whether the whole space was searched."""
    engine: str
    """What ran."""
    method: str | None
    """On the generic engine, the kind of search."""
    stats: dict[str, Any]
    """What it did: nodes, failures, seconds and more."""
    conflict: list[str] | None
    """After explain(), the rules that can't hold together."""
    domains: dict[str, Any] | None
    """After the goal "propagate": for each variable, the ranges of values that are left."""
    error: str | None
    """In a file of many puzzles, why this one could not be read."""
    solutions: list[Solution]
    """The solutions that are the answer: one, unless the goal asks for a list."""
    cause: str | None
    """Why the question was not answered, if it was not: "the time limit came first"."""

    def __init__(self, report: native.Report, solutions: list[Solution]) -> None:
        self._report, self.solutions, self.cause = report, solutions, report.cause()
        self._find_core: Callable[[], list[Expr]] | None = None
        fields = json.loads(report.render("json", []))
        for name in ("status", "objective", "bound", "gap", "count", "complete", "engine", "method", "stats"):
            setattr(self, name, fields[name])
        self.conflict, self.domains, self.error = map(fields.get, ("conflict", "domains", "error"))
        if warning := report.warning():
            warnings.warn(warning, stacklevel=2)

    @property
    def solution(self) -> Solution | None:
        """The last of the solutions, which is the best."""
        return self.solutions[-1] if self.solutions else None

    @property
    def objectives(self) -> list[float]:
        """The value of each goal in the best solution."""
        return self.solutions[-1].objectives if self.solutions else []

    @property
    def broken(self) -> list[tuple[str, float]]:
        """The name and the cost of each soft rule that the best solution breaks."""
        return self.solutions[-1].broken if self.solutions else []

    @cached_property
    def core(self) -> list[Expr] | None:
        """If there is no solution: assumptions that can't hold together, not always the fewest.

        It takes a search of its own, within the same time limit, when it is first read.
        """
        if self.status != "unsatisfiable":
            return None
        return self._find_core() if self._find_core else []

    def __getitem__(self, key: object) -> Any:
        if not self.solutions:
            raise LookupError(f"there is no solution to read: the status is {self.status}; test `if result:` first")
        return self.solutions[-1][key]

    __iter__ = None

    def __bool__(self) -> bool:
        return self.count > 0

    def render(self, format: str) -> str:
        """It as the command writes it, in a format such as "text", "json", "csv" or "svg"."""
        return self._report.render(format, [solution._found for solution in self.solutions])

    def __str__(self) -> str:
        return self.render("text").rstrip("\n")

    def __repr__(self) -> str:
        return f"Result(status={self.status!r}, objective={self.objective}, count={self.count})"

    def _repr_svg_(self) -> str | None:
        return _picture(self.render) if self.solutions else None
