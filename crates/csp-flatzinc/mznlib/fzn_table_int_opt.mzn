predicate fzn_table_int_opt(array [int] of var opt int: xs, array [int, int] of opt int: tuples) =
  let { var index_set_1of2(tuples): row } in forall (c in index_set(xs)) (tuples[row, c] ~= xs[c]);

predicate fzn_table_int_opt_reif(array [int] of var opt int: xs, array [int, int] of opt int: tuples, var bool: b) =
  b <-> exists (row in index_set_1of2(tuples)) (forall (c in index_set(xs)) (tuples[row, c] ~= xs[c]));
