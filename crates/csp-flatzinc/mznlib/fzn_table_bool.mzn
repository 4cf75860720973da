% FlatZinc arrays have one dimension.
predicate csp_table_bool(array [int] of var bool: xs, array [int] of bool: tuples);

predicate fzn_table_bool(array [int] of var bool: xs, array [int, int] of bool: tuples) =
  csp_table_bool(xs, array1d(tuples));
