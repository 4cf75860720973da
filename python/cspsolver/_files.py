"""Problems from files."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from _cspsolver import native

from ._results import Result, Solution
from ._search import Solvable, Subject, each_result
from ._settings import toml


class Problem(Solvable):
    """A problem file or a puzzle file, from load() or queens(). Its solutions are read by name: result["queens"]."""

    def __init__(self, source: native.Source) -> None:
        self._source = source

    def _subject(self, search: dict[str, Any]) -> Subject:
        hint = search.pop("hint", None)
        hint = hint.solution if isinstance(hint, Result) else hint
        hint = hint.values if isinstance(hint, Solution) else hint
        text = None if hint is None else json.dumps(dict(hint), default=lambda array: array.tolist())
        return Subject(self._source, hint=text)

    def solve_each(self, **search: Any) -> Iterator[Result]:
        """For a file of many puzzles: the result of each, in order."""
        return each_result(self._subject(search).start("each", search))


def _set(source: native.Source, keys: Mapping[str, Any]) -> Problem:
    return Problem(source.with_keys([(key, toml(value)) for key, value in keys.items()], os.getcwd()))


def load(path: str | os.PathLike[str], *, kind: str | None = None, set: Mapping[str, Any] | None = None) -> Problem:
    """Opens any file that `csp solve` takes. Its rules are checked, and its data are read, by each search.

    `kind` names the kind of a puzzle file whose ending does not, such as "sudoku".
    `set` replaces keys of the file: {"parameters.n": 10, "data.staff": "march.csv"}.
    """
    path = os.path.abspath(path)
    with open(path, "rb"):
        return _set(native.Source.open(path, kind), set or {})


def queens(n: int, **problem: Any) -> Problem:
    """N-Queens on a board of side n, with any other keys of [problem] for that kind."""
    keys = {"kind": "nqueens", "n": n, **problem}
    return _set(native.Source.parse("queens", ""), {f"problem.{key}": value for key, value in keys.items()})
