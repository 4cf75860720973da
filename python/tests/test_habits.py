"""What Python's users expect: errors that say what to write, other threads that run, and Ctrl-C."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import cspsolver as csp
from models import queens


def other():
    return csp.Model().int_var("other", 0, 1)


def later(model):
    result = model.solve()
    return result[model.int_var("later", 0, 1) + 1]


@pytest.mark.parametrize(
    "mistake, error, words",
    [
        (lambda m, x: 1 if x[0] == 1 else 2, TypeError, "implies"),
        (lambda m, x: 0 < x[0] < 5, TypeError, "(0 < x) & (x < 5)"),
        (lambda m, x: x[0] == 1 & x[1] == 2, TypeError, "brackets"),
        (lambda m, x: max(x), TypeError, "csp.max"),
        (lambda m, x: bool(x == 1), TypeError, "all()"),
        (lambda m, x: [4, 5][x[0]], TypeError, "csp.Array(items)[x]"),
        (lambda m, x: x[x > 1], csp.ModelError, "multiply"),
        (lambda m, x: x[0] + other(), csp.ModelError, "another model"),
        (lambda m, x: m.add(other() == 1), csp.ModelError, "another model"),
        (lambda m, x: m.minimize(other()), csp.ModelError, "another model"),
        (lambda m, x: m.solve(hint={other(): 1}), csp.ModelError, "another model"),
        (lambda m, x: m.solve()[other()], csp.ModelError, "another model"),
        (lambda m, x: later(m), csp.ModelError, "solve again"),
        (lambda m, x: x[0] + 2**70, OverflowError, "2**61"),
        (lambda m, x: m.int_var("y", 0, 2**61 + 1), OverflowError, "2**61"),
        (lambda m, x: m.solve(assume=[x[0] * 2**60 * x[1] > 0]), csp.ModelError, "narrower domains"),
        (lambda m, x: m.solve(assume=[x[0] * 2**61 * 2**61 > 0]), csp.ModelError, "smaller numbers"),
        (lambda m, x: m.solve(seed=2**64), OverflowError, "64 bits"),
        (lambda m, x: x[0] * float("nan"), csp.ModelError, "finite"),
        (lambda m, x: x[0] / x[1], TypeError, "//"),
        (lambda m, x: x[0] // 0, ZeroDivisionError, "zero"),
        (lambda m, x: x[0] == "one", TypeError, "not str"),
        (lambda m, x: x[0] == {}.get("missing"), TypeError, "not NoneType"),
        (lambda m, x: m.add(x[0] + 1), TypeError, "Compare it"),
        (lambda m, x: m.add(None), TypeError, "NoneType"),
        (lambda m, x: csp.sum({1: x[0]}), TypeError, ".values()"),
        (lambda m, x: m.minimize(x), TypeError, "sum()"),
        (lambda m, x: m.int_var("x", 0, 1), csp.ModelError, "taken"),
        (lambda m, x: m.int_var("y", 5, 1), csp.ModelError, "least"),
        (lambda m, x: m.int_var(0, 9, 1), TypeError, "name comes first"),
        (lambda m, x: m.bool_array("y", (10**5, 10**5)), csp.ModelError, "limit"),
        (lambda m, x: m.solve(assume=[csp.table(x, [[1]])]), csp.ModelError, "in table([x[0]"),
        (lambda m, x: m.solve(tme_limit=1), csp.ModelError, "time_limit"),
        (lambda m, x: m.solve(time_limit=-1), csp.ModelError, "0 or more"),
        (lambda m, x: m.solve(variable_order="dom_wdge"), csp.ModelError, "dom-wdeg"),
        (lambda m, x: m.solve()[1 // (x[0] - x[0])], csp.ModelError, "no value"),
        (lambda m, x: m.solve()["y"], KeyError, "there are x"),
        (lambda m, x: csp.load("missing.toml"), FileNotFoundError, "missing.toml"),
        (lambda m, x: csp.load(__file__), csp.ModelError, "test_habits.py:1"),
        (lambda m, x: csp.queens(0).count(), csp.ModelError, "from 1"),
    ],
)
def test_a_mistake_says_what_to_write(mistake, error, words):
    model = csp.Model()
    with pytest.raises(error) as raised:
        mistake(model, model.int_array("x", 3, 0, 9))
    assert words in str(raised.value)
    assert model.count(limit=2) == 2


def test_other_threads_run_during_a_search():
    stop, model, turns = threading.Event(), queens(30)[0], []

    def take_turns():
        while not stop.wait(0.001):
            turns.append(None)

    thread = threading.Thread(target=take_turns)
    thread.start()
    model.solve(goal="count", time_limit=0.5, threads=1)
    stop.set()
    thread.join()
    assert len(turns) > 10


INTERRUPTED = """
import os, signal, threading
import cspsolver as csp
from models import queens
signal.signal(signal.SIGINT, signal.default_int_handler)
model, q = queens(40)
model.minimize(abs(q[1:] - q[:-1]).sum())
interrupt = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start
try:
    {}
except KeyboardInterrupt:
    print(model.last_result and model.last_result.status, csp.queens(8).count())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "search, kept",
    [
        ("interrupt(); csp.queens(22).count()", "None"),
        ("interrupt(); list(model.solutions(assume=[q.sum() % 7 == 6], method='plain'))", "None"),
        ("once = iter([interrupt]); model.solve(on_solution=lambda _: next(once, bool)())", "satisfiable"),
        ("interrupt(); queens(30)[0].count(variable_order=lambda open: open[0])", "None"),
    ],
)
def test_ctrl_c_stops_a_search_that_would_never_end(search, kept):
    script = [sys.executable, "-c", INTERRUPTED.format(search)]
    ran = subprocess.run(script, cwd=Path(__file__).parent, capture_output=True, text=True, timeout=60, check=False)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, f"{kept} 92\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_the_command_with_its_results():
    program = Path(sys.executable).with_name("csp")
    with subprocess.Popen([program, "queens", "20", "--all", "--format", "json"], stdout=subprocess.PIPE) as child:
        child.stdout.read(1)
        child.send_signal(signal.SIGINT)
        assert b'"complete": false' in child.stdout.read()[-1000:]
    assert child.returncode == 130


def test_the_interpreter_can_end_under_a_search():
    script = """
from models import queens
listing = queens(12)[0].solutions(variable_order=lambda open: open[0])
for _ in range(200):
    next(listing)
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True, check=False)
    assert (ran.returncode, ran.stderr) == (0, b"")
