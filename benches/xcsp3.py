"""Runs one solver on a folder of XCSP3 instances, under a limit of CPU seconds.

    python3 benches/xcsp3.py FOLDER SECONDS RESULTS -- COMMAND...

COMMAND names the instance as {file}. Each output is kept in the folder RESULTS, and is not made twice. The limit is the
kernel's, over all threads, so a busy machine changes little. With --checker JAR, the format's own solution checker judges
each answer. Prints a line for each instance: its name, status, objective, CPU seconds and the checker's word.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path

FINISHED = ("OPTIMUM FOUND", "UNSATISFIABLE")
CHECKER = "org.xcsp.parser.callbacks.SolutionChecker"


def run(command: list[str], seconds: int) -> str:
    """The solver's output, with a last line for its CPU time."""
    limited = ["prlimit", f"--cpu={seconds}:{seconds + 1}", "--core=0", *command]
    with subprocess.Popen(limited, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as solver:
        assert solver.stdout is not None
        output = solver.stdout.read()
        usage = os.wait4(solver.pid, 0)[2]
    return f"{output}\nc cpu {usage.ru_utime + usage.ru_stime:.2f}\n"


def last(pattern: str, output: str) -> str:
    found: list[str] = re.findall(pattern, output, re.MULTILINE)
    return found[-1].strip() if found else "-"


def check(jar: Path, instance: Path, output: str) -> str:
    answer = "".join(re.findall(r"^v (.*\n)", output, re.MULTILINE))
    if not answer:
        return "-"
    command = ["java", "-XX:TieredStopAtLevel=1", "-Xss64m", "-cp", str(jar), CHECKER, str(instance)]
    said = subprocess.run(command, input=answer, capture_output=True, text=True, check=False).stdout
    if "Missing Implementation" in said:
        return "beyond the checker"
    return "accepted" if re.search(r"^OK\b", said, re.MULTILINE) else "REJECTED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seconds", type=int)
    parser.add_argument("results", type=Path)
    parser.add_argument("command", nargs="+")
    parser.add_argument("--checker", type=Path)
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    instances, finished = sorted(arguments.folder.glob("*.xml*")), 0
    for instance in instances:
        kept = arguments.results / f"{instance.name}.txt"
        if not kept.exists():
            command = [word.replace("{file}", str(instance)) for word in arguments.command]
            kept.write_text(run(command, arguments.seconds))
        output = kept.read_text()
        status, objective, cpu = (last(p, output) for p in (r"^s (.*)", r"^o +(-?\d+)", r"^c cpu (.*)"))
        is_finished = status in FINISHED or (status == "SATISFIABLE" and objective == "-")
        finished += is_finished and float(cpu) <= arguments.seconds
        verdict = check(arguments.checker, instance, output) if arguments.checker else "-"
        print(instance.name, status, objective, cpu, verdict, sep="\t", flush=True)
    print(f"finished {finished} of {len(instances)}")


if __name__ == "__main__":
    main()
