% Each two of `ends` are the places of an edge's nodes, from 0.
predicate csp_connected(array [int] of var bool: nodes, array [int] of int: ends);

% An edge may be left out, so it becomes a node between its ends.
predicate fzn_connected(
  array [int] of int: from, array [int] of int: to, array [int] of var bool: ns, array [int] of var bool: es
) =
  if length(ns) = 0 then false else
    let {
      int: first = min(index_set(ns));
      array [int] of int: ends = [
        [from[e] - first, edge, edge, to[e] - first][side]
        | e in index_set(es), edge = length(ns) + e - min(index_set(es)), side in 1..4
      ];
    } in
    exists (ns) /\ forall (e in index_set(es)) (es[e] -> ns[from[e]] /\ ns[to[e]]) /\
    csp_connected([n | n in ns] ++ [e | e in es], ends)
  endif;
