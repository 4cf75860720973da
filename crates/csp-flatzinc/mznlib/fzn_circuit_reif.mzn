predicate csp_circuit_reif(array [int] of var int: xs, int: first, var bool: b);

predicate fzn_circuit_reif(array [int] of var int: xs, var bool: b) =
  if length(xs) = 0 then b else csp_circuit_reif(xs, min(index_set(xs)), b) endif;
