"""A constraint solver.

>>> import cspsolver as csp
>>> model = csp.Model()
>>> x = model.int_array("x", 3, 1, 3)
>>> model.add([csp.all_different(x), x[0] > x[1] + x[2] - 1, x[1] < x[2]])
>>> model.solve()[x]
[3, 1, 2]
"""

from _cspsolver.native import VERSION, Conflict, Domain, Expr, ModelError

from ._array import Array
from ._constraints import (
    all_different,
    all_different_except,
    all_equal,
    bin_packing_load,
    circuit,
    connected,
    cumulative,
    decreasing,
    diffn,
    disjunctive,
    disjunctive_strict,
    global_cardinality,
    increasing,
    inverse,
    lex_greater,
    lex_greatereq,
    lex_less,
    lex_lesseq,
    nvalue,
    regular,
    strictly_decreasing,
    strictly_increasing,
    subcircuit,
    table,
    value_precede_chain,
)
from ._files import Problem, load, queens
from ._functions import (
    all,
    any,
    constraint,
    count,
    element,
    if_else,
    implies,
    is_in,
    max,
    min,
    product,
    quotient,
    remainder,
    sum,
)
from ._model import Model
from ._results import Incomplete, Result, Solution
from ._search import Solutions

__version__ = VERSION
__all__ = [
    "Array",
    "Conflict",
    "Domain",
    "Expr",
    "Incomplete",
    "Model",
    "ModelError",
    "Problem",
    "Result",
    "Solution",
    "Solutions",
    "all",
    "all_different",
    "all_different_except",
    "all_equal",
    "any",
    "bin_packing_load",
    "circuit",
    "connected",
    "constraint",
    "count",
    "cumulative",
    "decreasing",
    "diffn",
    "disjunctive",
    "disjunctive_strict",
    "element",
    "global_cardinality",
    "if_else",
    "implies",
    "increasing",
    "inverse",
    "is_in",
    "lex_greater",
    "lex_greatereq",
    "lex_less",
    "lex_lesseq",
    "load",
    "max",
    "min",
    "nvalue",
    "product",
    "queens",
    "quotient",
    "regular",
    "remainder",
    "strictly_decreasing",
    "strictly_increasing",
    "subcircuit",
    "sum",
    "table",
    "value_precede_chain",
]
