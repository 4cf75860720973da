include "csp_graphs.mzn";

predicate fzn_subcircuit_reif(array [int] of var int: xs, var bool: b) =
  if length(xs) = 0 then b else
    let {
      set of int: nodes = index_set(xs);
      array [int] of var bool: is_in = array1d(nodes, [xs[n] != n | n in nodes]);
      array [int] of int: from = [m | m, n in nodes where m != n /\ n in dom(xs[m])];
      array [int] of int: to = [n | m, n in nodes where m != n /\ n in dom(xs[m])];
      array [int] of var bool: es = [xs[from[e]] = to[e] | e in index_set(from)];
      array [int] of var int: distance = csp_distances(from, to, csp_first_node(is_in), nodes, es);
    } in
    b <-> forall (n in nodes) (sum (m in nodes) (xs[m] = n) = 1 /\ (is_in[n] -> distance[n] < length(xs)))
  endif;
