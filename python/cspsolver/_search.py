"""The questions that can be put to any problem, whether it is a Model or a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from time import monotonic
from typing import Any

from _cspsolver import native
from _cspsolver.native import Expr

from ._results import Incomplete, Result, Solution
from ._settings import ORDERS, search_keys

# After Ctrl-C, the search gets this many seconds to hand over what it has found.
_GRACE = 0.4


@dataclass
class Subject:
    """A problem as it stands at the start of a search."""

    source: native.Source
    model: tuple[native.Statement, Sequence[Expr]] | None = None
    hint: str | None = None
    assumptions: Sequence[Expr] = ()

    def start(self, question: str, search: Mapping[str, Any], wants_improvements: bool = False) -> native.Search:
        orders = [search[key] if callable(search.get(key)) else None for key in ORDERS]
        # Threads would only wait for the GIL, and would share the function's state.
        keys = search_keys({"threads": 1, **search} if any(orders) else search)
        source = self.source.with_keys(keys, None)
        return native.Search(source, self.model, question, orders, self.hint, wants_improvements)


class _Collector:
    """Gathers the events of one puzzle into its result."""

    def __init__(self, search: native.Search, on_solution: Callable[[Solution], object] | None = None) -> None:
        self.search, self.on_solution = search, on_solution
        self.solutions: list[Solution] = []

    def result(self, deadline: float | None = None) -> Result | None:
        has_improved = False
        while deadline is None or monotonic() < deadline:
            event = self.search.next(None if deadline is None else deadline - monotonic())
            if not isinstance(event, native.Solution):
                return None if event is None else Result(event, self.solutions)
            solution, is_improvement = Solution(event), event.is_improvement()
            if not is_improvement:
                self.solutions.append(solution)
            # The best solution comes once more as the answer.
            if self.on_solution is not None and (is_improvement or not has_improved) and self.on_solution(solution):
                self.on_solution = None
                self.search.stop()
            has_improved |= is_improvement
        return None


class Solutions(Iterator[Solution]):
    """Solutions, found as they are asked for. Dropping it, or close(), ends the search."""

    result: Result | None = None
    """After the last solution: how the search ended. `complete` says whether there are no more."""

    def __init__(self, search: native.Search) -> None:
        self._search: native.Search | None = search

    def __next__(self) -> Solution:
        try:
            event = self._search.next() if self._search else None
        except BaseException:
            self.close()
            raise
        if isinstance(event, native.Solution):
            return Solution(event)
        if event is not None:
            self.result = Result(event, [])
        self.close()
        raise StopIteration

    def close(self) -> None:
        """Ends the search."""
        if self._search:
            self._search.close()
        self._search = None


class Solvable(ABC):
    """Each method takes any key of a problem file's [search] as a keyword, and also:

    - `time_limit` in seconds
    - `variable_order` as a formula to minimise, such as "size / wdeg", or as a function that gets the Domain of each
      variable without a value, and returns the one to branch on
    - `value_order` as a function that gets a Domain, and returns the value to try first
    - `hint`, with values to start from: a dict, or an earlier Solution or Result
    - for a Model, `assume`, with conditions that hold for this call only
    """

    last_result: Result | None = None
    """The result of the latest solve(), count() or explain(). After Ctrl-C, it has what was found by then."""

    @abstractmethod
    def _subject(self, search: dict[str, Any]) -> Subject:
        """The problem for one search. This takes from `search` whatever is no key of [search]."""

    def _run(
        self, question: str, search: dict[str, Any], on_solution: Callable[[Solution], object] | None = None
    ) -> Result:
        subject, self.last_result = self._subject(search), None
        with closing(subject.start(question, search, on_solution is not None)) as running:
            collector = _Collector(running, on_solution)
            try:
                result = self.last_result = collector.result()
            except KeyboardInterrupt:
                running.stop()
                collector.on_solution = None
                self.last_result = collector.result(monotonic() + _GRACE)
                raise
        assert result is not None
        if subject.assumptions:
            result._find_core = lambda: _core(subject, search.get("time_limit"))
        return result

    def solve(self, *, on_solution: Callable[[Solution], object] | None = None, **search: Any) -> Result:
        """Finds a solution, or with an objective, a best one.

        `on_solution` is called with each better solution as it is found. If it returns True, the search stops.
        """
        return self._run("solve", search, on_solution)

    def count(self, **search: Any) -> int:
        """The number of solutions, up to any `limit`. Raises Incomplete if the time or the nodes run out first."""
        result = self._run("solve", {**search, "goal": "count"})
        if result.cause:
            raise Incomplete(f"the count is not finished: {result.cause}, after {result.count} solutions", result)
        return result.count

    def solutions(self, **search: Any) -> Solutions:
        """Every solution, lazily. With goal="all-best", every optimal one."""
        search = {"goal": "all", **search}
        return Solutions(self._subject(search).start("list", search))

    def explain(self, **search: Any) -> list[str]:
        """The names of rules that can't hold together, though they can without any one. Empty if there is a solution.

        Raises Incomplete if the time or the nodes run out first.
        """
        result = self._run("explain", search)
        if result.cause:
            raise Incomplete(f"the explanation is not finished: {result.cause}", result)
        return result.conflict or []


def _core(subject: Subject, time_limit: object) -> list[Expr]:
    with closing(subject.start("core", {"time_limit": time_limit})) as running:
        result = _Collector(running).result()
    assert result is not None
    return [subject.assumptions[int(place)] for place in result.conflict or []]


def each_result(running: native.Search) -> Iterator[Result]:
    """The result of each puzzle."""
    with closing(running):
        while (result := _Collector(running).result()) is not None:
            yield result
