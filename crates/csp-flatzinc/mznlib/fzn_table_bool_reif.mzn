predicate fzn_table_bool_reif(array [int] of var bool: xs, array [int, int] of bool: tuples, var bool: b) =
  let { array [int] of var bool: row = array1d(index_set_2of2(tuples), xs) } in
  b <-> exists (r in index_set_1of2(tuples)) (forall (c in index_set(row)) (row[c] = tuples[r, c]));
