predicate fzn_seq_precede_chain_int_reif(array [int] of var int: xs, var bool: b) =
  let { array [int] of var int: word = array1d(xs); array [0..length(xs)] of var int: highest } in
  highest[0] = 0 /\ forall (i in index_set(word)) (highest[i] = max(highest[i - 1], word[i])) /\
  (b <-> forall (i in index_set(word)) (word[i] <= highest[i - 1] + 1));
