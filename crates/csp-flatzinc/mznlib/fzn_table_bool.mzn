% FlatZinc arrays have one dimension.
predicate csp_table_bool(array [int] of var bool: xs, array [int] of bool: t);

predicate fzn_table_bool(array [int] of var bool: xs, array [int, int] of bool: t) =
  csp_table_bool(xs, array1d(t));
