include "csp_graphs.mzn";

predicate fzn_dag_reif(
  array [int] of int: from, array [int] of int: to, array [int] of var bool: ns,
  array [int] of var bool: es, var bool: b
) =
  let { array [int] of var int: depth = csp_depths(from, to, index_set(ns), es) } in
  b <-> forall (n in index_set(ns)) (depth[n] <= (length(ns) - 1) * ns[n]);
