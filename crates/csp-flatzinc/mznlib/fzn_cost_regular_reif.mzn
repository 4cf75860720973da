include "csp_automata.mzn";

predicate fzn_cost_regular_reif(
  array [int] of var int: xs, int: Q, int: S,
  array [int, int] of int: d, int: q0, set of int: F,
  array [int, int] of int: cost, var int: total_cost, var bool: b
) =
  let {
    array [int] of var int: word = array1d(xs);
    array [int] of var int: state = csp_states(xs, Q, 1..S, d, q0);
  } in
  b <-> state[length(xs)] in F /\
    total_cost = sum (i in index_set(word)) (cost[max(state[i - 1], 1), min(max(word[i], 1), S)]);
