predicate fzn_cost_mdd_reif(
  array [int] of var int: xs, int: N, array [int] of int: level,
  int: E, array [int] of int: from, array [int] of set of int: label,
  array [int] of int: cost, array [int] of int: to, var int: total_cost,
  var bool: b
) =
  let {
    int: most = sum (e in 1..E) (abs(cost[e]));
    array [1..E] of var bool: is_open;
    array [0..N] of var bool: leads_on;
    % The cheapest way from each node to the end, or `most` if there is none.
    array [0..N] of var -most..most: rest;
  } in
  leads_on[0] /\ rest[0] = 0 /\
  forall (e in 1..E) (is_open[e] = (xs[level[from[e]]] in label[e] /\ leads_on[to[e]])) /\
  forall (n in 1..N) (
    leads_on[n] = exists (e in 1..E where from[e] = n) (is_open[e]) /\
    rest[n] = min([most] ++ [if is_open[e] then cost[e] + rest[to[e]] else most endif | e in 1..E where from[e] = n])
  ) /\
  (b <-> leads_on[1] /\ total_cost = rest[1]);
