% A flat array forgets where its indices started, so that is passed along.
predicate csp_inverse(array [int] of var int: f, array [int] of var int: invf, int: f_first, int: invf_first);

predicate fzn_inverse(array [int] of var int: f, array [int] of var int: invf) =
  if length(f) = 0 \/ length(invf) = 0 then length(f) = length(invf)
  else csp_inverse(f, invf, min(index_set(f)), min(index_set(invf))) endif;
