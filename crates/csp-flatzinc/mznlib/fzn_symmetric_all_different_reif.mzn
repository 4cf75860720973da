% The standard decomposition allows values that are no index.
predicate fzn_symmetric_all_different_reif(array [int] of var int: xs, var bool: b) =
  b <-> forall (i in index_set(xs)) (xs[xs[i]] = i);
