"""Reads linear programs, one to a line, and prints what HiGHS makes of each: its least cost, or "none"."""

import json
import sys

from scipy.optimize import Bounds, LinearConstraint, milp  # type: ignore[import-untyped]

for line in sys.stdin:
    columns, matrix, sides = json.loads(line.replace("inf", "Infinity"))
    costs, lower, upper = zip(*columns)
    result = milp(costs, bounds=Bounds(lower, upper), constraints=LinearConstraint(matrix, *zip(*sides)))
    print(result.fun if result.success else "none")
