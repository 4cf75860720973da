"""The Python package beside OR-Tools' and beside the command: `python benches/python_package.py [PATH TO csp]`.

It needs cspsolver and ortools. Each figure is the least CPU time of some runs, taken in turns.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cspsolver as csp
from ortools.sat.python import cp_model

ROOT = Path(__file__).resolve().parents[1]
VARIABLES, CONSTRAINTS, RUNS = 10_000, 100_000, 5

Rows = list[list[tuple[int, int]]]


def cpu_seconds() -> float:
    return time.process_time() + sum(os.times()[2:4])


def race(label: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    least = [float("inf")] * 2
    for _ in range(RUNS):
        for side, work in enumerate((ours, peer)):
            started = cpu_seconds()
            work()
            least[side] = min(least[side], cpu_seconds() - started)
    print(f"{label:<52} {least[0]:>8.3f} {least[1]:>8.3f} {least[0] / least[1]:>6.2f}", flush=True)


def add_rows(model: Any, x: list[Any], rows: Rows) -> None:
    for row in rows:
        model.add(sum(factor * x[at] for factor, at in row) <= 500)


def build(rows: Rows, is_stated: bool) -> None:
    model = csp.Model()
    add_rows(model, [model.int_var(f"x{at}", 0, 100) for at in range(VARIABLES)], rows)
    if is_stated:
        # A search that may take no branch still states the model, and builds and propagates an engine.
        model.solve(method="plain", node_limit=0, threads=1)


def build_in_ortools(rows: Rows) -> None:
    model = cp_model.CpModel()
    add_rows(model, [model.new_int_var(0, 100, f"x{at}") for at in range(VARIABLES)], rows)


def queens_model(n: int) -> csp.Model:
    model = csp.Model()
    q = model.int_array("q", n, 0, n - 1)
    model.add(csp.all_different(line) for line in (q, q + range(n), q - range(n)))
    return model


def race_the_command(label: str, make: Callable[[], csp.Model | csp.Problem], *arguments: object) -> None:
    command = [sys.argv[1] if len(sys.argv) > 1 else "csp", *map(str, arguments), "--count", "--threads=1"]
    counts = set()

    def run_the_command() -> None:
        printed = subprocess.run([*command, "--format=json"], check=True, capture_output=True, cwd=ROOT).stdout
        counts.add(json.loads(printed)["count"])

    race(label, lambda: counts.add(make().count(threads=1)), run_the_command)
    assert len(counts) == 1, counts


def main() -> None:
    rng = random.Random(1)
    print(f"{'CPU seconds':<52} {'Python':>8} {'peer':>8} {'ratio':>6}")
    for terms in (3, 10):
        rows = [[(rng.randint(1, 9), at) for at in rng.sample(range(VARIABLES), terms)] for _ in range(CONSTRAINTS)]
        peer = partial(build_in_ortools, rows)
        race(f"Build rows of {terms} terms, beside ortools", partial(build, rows, False), peer)
        race("  and state them and build an engine", partial(build, rows, True), peer)
    file = "examples/queens-model.toml"
    by_file = ["solve", file, "--set=parameters.n=14", ]
    loaded = partial(csp.load, ROOT / file, set={"parameters.n": 14})
    race_the_command("Count 14 queens as a Model, beside the command", partial(queens_model, 14), *by_file)
    race_the_command("  from the file", loaded, *by_file)
    race_the_command("Count 19 queens by the dedicated method", partial(csp.queens, 19), "queens", 19)


if __name__ == "__main__":
    main()
