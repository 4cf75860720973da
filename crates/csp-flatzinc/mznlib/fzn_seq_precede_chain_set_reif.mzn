predicate fzn_seq_precede_chain_set_reif(array [int] of var set of int: xs, var bool: b) =
  b <-> forall (x in xs) (card(x) > 0) /\
    seq_precede_chain([max([0] ++ [v * (v in x) | v in ub(x)]) | x in xs]);
