include "csp_automata.mzn";

predicate fzn_regular_reif(
  array [int] of var int: xs, int: Q, int: S,
  array [int, int] of int: d, int: q0, set of int: F,
  var bool: b
) =
  b <-> csp_states(xs, Q, 1..S, d, q0)[length(xs)] in F;
