"""The questions: solving, counting, listing and explaining, for models and for files."""

import itertools
import json
import random
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

import cspsolver as csp
from models import queens


def command(name, *arguments, **options):
    program = shutil.which(name, path=Path(sys.executable).parent)
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize("seed", range(20))
def test_soft_rules_and_ranked_goals_agree_with_brute_force(seed):
    rng, model = random.Random(seed), csp.Model()
    x = model.int_array("x", 3, -1, 2)
    first, second, wish = ([rng.randint(-8, 8) / 4 for _ in x] for _ in range(3))
    sign = rng.choice([1, -1])
    model.add(x @ wish >= 1, "wish", cost=1.25)
    model.add(x != 2, "low", cost=0.5)
    (model.minimize if sign == 1 else model.maximize)(x @ first, x @ second)

    def dot(factors, v):
        return sum(a * b for a, b in zip(factors, v, strict=True))

    def broken(v):
        return [("wish", 1.25)] * (dot(wish, v) < 1) + [(f"low[{i}]", 0.5) for i in range(3) if v[i] == 2]

    def goals(v):
        return [dot(first, v) + sign * sum(cost for _, cost in broken(v)), dot(second, v)]

    best = min(map(goals, itertools.product(range(-1, 3), repeat=3)), key=lambda pair: [sign * g for g in pair])
    result = model.solve()
    assert (result.status, result.objective, result.bound, result.gap) == ("optimal", best[0], best[0], 0)
    assert result.objectives == goals(result[x]) == best
    assert result.broken == broken(result[x])


def test_a_model_can_change_between_searches():
    model, q = queens(6)
    listing = model.solutions()
    model.add(q[0] == 1)
    model.int_var("hidden", [3, 7], output=False)
    assert (model.count(), len(list(listing)), listing.result.complete) == (1, 4, True)
    model.bool_var("shown")
    assert (model.count(), model.count(limit=1)) == (2, 1)
    model.add(q[1] == 1)
    result = model.solve()
    assert (bool(result), result.status, result.solution) == (False, "unsatisfiable", None)
    with pytest.raises(LookupError, match="unsatisfiable"):
        result[q]


def test_a_list_is_lazy():
    model, asked = csp.Model(), []
    x = model.int_array("x", 40, 0, 9)
    model.add(csp.constraint(x, lambda values: asked.append(values) or True))
    listing = model.solutions(threads=1)
    assert [solution[x[-1]] for solution in itertools.islice(listing, 3)] == [0, 1, 2]
    listing.close()
    assert len(asked) < 100
    assert list(listing) == []


def test_the_best_solutions_are_listed():
    model, q = queens(8)
    model.maximize(q[0])
    assert [solution[q[0]] for solution in model.solutions(goal="all-best")] == [7] * 4


def test_a_callback_sees_each_better_solution_and_can_stop():
    model, q = queens(8)
    cost, seen = q @ range(8), []
    model.minimize(q @ [1, 2, 4, 8, 16, 32, 64, 128] + cost)
    result = model.solve(method="plain", on_solution=lambda solution: seen.append(solution.objective))
    assert len(seen) > 2 and seen == sorted(set(seen), reverse=True) and seen[-1] == result.objective
    model, q = queens(40)
    model.minimize(abs(q[1:] - q[:-1]).sum())
    result = model.solve(on_solution=lambda solution: solution.seconds >= 0)
    assert (result.status, result.cause) == ("satisfiable", "interrupted")


def test_a_hint_is_followed():
    model, q = queens(8)
    board = [7, 3, 0, 2, 5, 1, 6, 4]
    result = model.solve(hint={q: board})
    assert result[q] == board != model.solve()[q]
    for hint in [result, result.solution, {"q": [*board[:7], None]}, dict(zip(q, board, strict=True))]:
        assert model.solve(hint=hint)[q] == board
    for hint in [result, {"queens": board}]:
        hint = hint if isinstance(hint, dict) else csp.queens(8).solve(hint={"queens": board})
        assert csp.queens(8).solve(hint=hint)["queens"] == board


def test_assumptions_hold_for_one_call_and_have_a_core():
    model, q = queens(8)
    corner, harmless, beside = q[0] == 0, q[5] >= 0, q[1] + q[0] == 1
    result = model.solve(assume=[corner, harmless, beside])
    assert [id(condition) for condition in result.core] == [id(corner), id(beside)]
    assert (model.count(assume=corner), model.count(), model.solve(assume=[corner]).core) == (4, 92, None)


def test_an_explanation_names_rules_or_shows_them():
    model = csp.Model()
    x = model.int_array("x", 3, 0, 9)
    model.add(x >= 3, "least")
    assert model.explain() == []
    model.add(x[0] + x[2] < 6)
    assert model.explain() == ["least[0]", "least[2]", "x[0] + x[2] < 6"]


def test_a_limit_never_passes_for_an_answer():
    model, _ = queens(30)
    for limit in [{"time_limit": 0.05}, {"time_limit": timedelta(0)}, {"time_limit": "20ms"}, {"node_limit": 9}]:
        with pytest.raises(csp.Incomplete, match="limit came first"):
            model.count(**limit)
    assert model.solve(time_limit=0).status == "unknown"
    with pytest.raises(csp.Incomplete):
        model.explain(time_limit=0)


def test_a_model_searches_the_tree_that_its_file_does(examples):
    model, q = queens(8)
    for search in [{"variable_order": "dom", "value_order": "middle"}, {"variable_order": "size / wdeg"}]:
        ours = model.solve(goal="count", threads=1, **search)
        theirs = csp.load(examples / "queens-model.toml", set={"parameters.n": 8}).solve(
            goal="count", threads=1, **search
        )
        assert (ours.count, ours.stats["nodes"]) == (92, theirs.stats["nodes"])
    assert model.solve(branch_on=q[::-1])[q] == model.solve(method="plain")[q][::-1]
    assert model.solve(decisions=q[7])[q[7]] == 0


def test_a_file_gives_what_the_command_does(examples, tmp_path, monkeypatch):
    for name in ["job-shop.toml", "ward/ward.toml", "zebra.toml", "sudoku.toml"]:
        result = csp.load(examples / name).solve(threads=1)
        printed = json.loads(command("csp", "solve", examples / name, "--format", "json", "--threads", 1).stdout)
        assert [result.status, result.objective] == [printed["status"], printed["objective"]]
        assert [solution.values for solution in result.solutions] == printed["solutions"]
    monkeypatch.chdir(tmp_path)
    Path("x.fzn").write_text("var 1..3: x :: output_var; solve :: unheard_of maximize x;")
    problem = csp.load("x.fzn")
    monkeypatch.chdir(examples)
    with pytest.warns(UserWarning, match="unheard_of"):
        assert problem.solve()["x"] == 3


def test_queens_use_the_dedicated_methods():
    assert csp.queens(12).count() == 14200
    assert [solution["queens"] for solution in csp.queens(4).solutions()] == [[1, 3, 0, 2], [2, 0, 3, 1]]
    result = csp.queens(10_000).solve()
    assert result.engine != "generic" and sorted(result["queens"]) == list(range(10_000))


def test_a_file_of_many_puzzles_gives_a_result_for_each(tmp_path):
    path = tmp_path / "two.txt"
    path.write_text("1234341221434.21\n11..............\n")
    problem = csp.load(path, kind="sudoku")
    assert [result.status for result in problem.solve_each()] == ["satisfiable", "unsatisfiable"]
    with pytest.raises(csp.ModelError, match="solve_each"):
        problem.solve()


def test_boards_and_grids_draw_themselves():
    model = csp.Model()
    model.int_var("x", 0, 1)
    assert model.solve()._repr_svg_() is None
    model.int_array("<b>", (2, 2), 5, 5)
    for result in [model.solve(), csp.queens(6).solve()]:
        for drawn in [result, result.solution]:
            assert ElementTree.fromstring(drawn._repr_svg_()).tag.endswith("svg")
    assert str(csp.queens(6).solve()).count("Q") == 6


def test_the_commands_are_installed(tmp_path):
    assert command("csp", "queens", 8, "--count").stdout == "92 solutions\n"
    assert command("csp", "queens", "eight").returncode == 2
    assert command("fzn-csp", "-", input="var 3..3: x :: output_var; solve satisfy;").stdout == "x = 3;\n----------\n"
    (tmp_path / "six.toml").write_text('[problem]\nkind = "nqueens"\nn = 6\n')
    (tmp_path / "lab.toml").write_text('[experiment]\nproblems = ["six.toml"]\n')
    assert command("csp", "experiment", "lab.toml", "--out", "lab", cwd=tmp_path).returncode == 0
    assert "satisfiable" in (tmp_path / "lab/runs.csv").read_text()
    command("csp", "minizinc", "install", "--dir", tmp_path)
    assert Path(json.loads((tmp_path / "csp.msc").read_text())["executable"]).stem == "fzn-csp"
