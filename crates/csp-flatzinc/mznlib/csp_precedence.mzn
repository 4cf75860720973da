% The first of `marks` that is true, or a number past them all.
function var int: csp_first(array [int] of var bool: marks) =
  min([length(marks) + 1] ++ [i + length(marks) * (not marks[i]) | i in index_set(marks)]);

% If any of `later` is true, one of `earlier` is before it.
predicate csp_precedes(array [int] of var bool: earlier, array [int] of var bool: later) =
  csp_first(earlier) < csp_first(later) \/ not exists(later);
