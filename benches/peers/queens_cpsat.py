"""Solves N-Queens problem files with CP-SAT: one worker, a Boolean for each square.

Prints a line for each file: its path, its status and the solver's CPU seconds.
"""

import sys
import time
import tomllib
from collections import defaultdict
from typing import Any

from ortools.sat.python import cp_model


def build(problem: dict[str, Any]) -> cp_model.CpModel:
    n: int = problem["n"]
    drawing: list[str] = problem.get("board", "").split()
    model = cp_model.CpModel()
    lines: dict[tuple[str, int], list[cp_model.IntVar]] = defaultdict(list)
    for row in range(n):
        for column in range(n):
            square = model.new_bool_var(f"{row},{column}")
            if (
                (drawing and drawing[row][column] == "x")
                or row + column in problem.get("excluded_sums", [])
                or row - column in problem.get("excluded_differences", [])
            ):
                model.add(square == 0)
            lines["row", row].append(square)
            lines["column", column].append(square)
            lines["sum", row + column].append(square)
            lines["difference", row - column].append(square)
    for (kind, _), squares in lines.items():
        if kind in ("row", "column"):
            model.add_exactly_one(squares)
        else:
            model.add_at_most_one(squares)
    return model


def main() -> None:
    for path in sys.argv[1:]:
        with open(path, "rb") as file:
            model = build(tomllib.load(file)["problem"])
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        start = time.process_time()
        status = solver.status_name(solver.solve(model))
        answer = {"OPTIMAL": "satisfiable", "INFEASIBLE": "unsatisfiable"}[status]
        print(path, answer, time.process_time() - start, sep="\t", flush=True)


if __name__ == "__main__":
    main()
