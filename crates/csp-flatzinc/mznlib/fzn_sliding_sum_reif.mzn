% The standard decomposition also holds where `b` is false and the sums fit.
predicate fzn_sliding_sum_reif(int: low, int: up, int: window_size, array [int] of var int: xs, var bool: b) =
  b <-> forall (i in index_set(xs) where i + window_size - 1 in index_set(xs)) (
    sum (j in i..i + window_size - 1) (xs[j]) in low..up
  );
