include "fzn_disjunctive.mzn";

% A task that is absent takes no time.
predicate fzn_disjunctive_opt(array [int] of var opt int: start, array [int] of var int: duration) =
  fzn_disjunctive([deopt(s) | s in start], [occurs(start[i]) * duration[i] | i in index_set(start)]);
