include "csp_automata.mzn";

predicate fzn_regular_nfa_reif(
  array [int] of var int: xs, int: Q, set of int: S,
  array [int, int] of set of int: d, int: q0, set of int: F,
  var bool: b
) =
  let { array [int] of var bool: can = csp_possible_states(xs, Q, S, d, q0) } in
  b <-> exists (q in F) (can[q]);
