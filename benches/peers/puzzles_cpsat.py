"""Solves puzzles with CP-SAT on one worker: `puzzles_cpsat.py KIND FILE`.

Prints the answer and the solver's CPU seconds, without the time to build the models.
The answer is the number of puzzles with exactly one solution, or the fewest colours.
"""

import math
import re
import sys
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from ortools.sat.python import cp_model

COLORING_SECONDS = 10.0


class Counter(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def sudoku(text: str) -> Iterator[cp_model.CpModel]:
    for line in text.split():
        model = cp_model.CpModel()
        givens = [0 if mark == "." else int(mark) for mark in line]
        grid = [model.new_int_var(given or 1, given or 9, "") for given in givens]
        for house in range(9):
            corner = house // 3 * 27 + house % 3 * 3
            model.add_all_different(grid[9 * house : 9 * house + 9])
            model.add_all_different(grid[house::9])
            model.add_all_different(grid[corner + i // 3 * 9 + i % 3] for i in range(9))
        yield model


def nonogram(text: str) -> Iterator[cp_model.CpModel]:
    def clues(heading: str) -> list[list[int]]:
        block = text.split(f"\n{heading}\n")[1].split("\n\n")[0]
        lines = block.splitlines()
        return [[int(run) for run in line.split(",") if run != "0"] for line in lines]

    rows, columns = clues("rows"), clues("columns")
    model = cp_model.CpModel()
    grid = [[model.new_bool_var("") for _ in columns] for _ in rows]
    lines = grid + [list(column) for column in zip(*grid, strict=True)]
    for line, clue in zip(lines, rows + columns, strict=True):
        state, steps = 0, [(0, 0, 0)]
        for run in clue:
            steps += [(at, 1, at + 1) for at in range(state, state + run)]
            state += run + 1
            steps += [(state - 1, 0, state), (state, 0, state)]
        model.add_automaton(line, 0, [max(state - 1, 0), state], steps)
    yield model


def count_unique(models: Iterator[cp_model.CpModel]) -> tuple[int, float]:
    unique, seconds = 0, 0.0
    for model in models:
        solver, counter = cp_model.CpSolver(), Counter()
        solver.parameters.num_workers = 1
        solver.parameters.enumerate_all_solutions = True
        start = time.process_time()
        solver.solve(model, counter)
        seconds += time.process_time() - start
        unique += counter.count == 1
    return unique, seconds


def fewest_colors(text: str) -> tuple[int, float]:
    """The time is infinite if the optimum was not proved."""
    around: dict[str, set[str]] = {}
    for a, b in re.findall(r"^e (\d+) (\d+)", text, re.MULTILINE):
        if a != b:
            around.setdefault(a, set()).add(b)
            around.setdefault(b, set()).add(a)
    order = sorted(around, key=lambda vertex: -len(around[vertex]))
    greedy: dict[str, int] = {}
    clique: list[str] = []
    for vertex in order:
        taken = {greedy.get(other) for other in around[vertex]}
        greedy[vertex] = next(c for c in range(len(order)) if c not in taken)
        if around[vertex].issuperset(clique):
            clique.append(vertex)
    model = cp_model.CpModel()
    colors = {v: model.new_int_var(0, max(greedy.values()), "") for v in order}
    for a, b in combinations(order, 2):
        if b in around[a]:
            model.add(colors[a] != colors[b])
    for color, vertex in enumerate(clique):
        model.add(colors[vertex] == color)
    top = model.new_int_var(0, len(order), "")
    model.add_max_equality(top, colors.values())
    model.minimize(top + 1)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = COLORING_SECONDS
    start = time.process_time()
    is_proved = solver.status_name(solver.solve(model)) == "OPTIMAL"
    seconds = time.process_time() - start if is_proved else math.inf
    return round(solver.objective_value), seconds


def main() -> None:
    kind, text = sys.argv[1], Path(sys.argv[2]).read_text(encoding="utf-8")
    if kind == "coloring":
        print(*fewest_colors(text))
    else:
        print(*count_unique(sudoku(text) if kind == "sudoku" else nonogram(text)))


if __name__ == "__main__":
    main()
