include "fzn_disjunctive_opt.mzn";

predicate fzn_disjunctive_strict_opt(array [int] of var opt int: start, array [int] of var int: duration) =
  fzn_disjunctive_opt(start, duration) /\
  forall (i, j in index_set(start) where i != j /\ lb(duration[i]) <= 0) (
    absent(start[i]) \/ absent(start[j]) \/ duration[i] > 0 \/
    deopt(start[i]) <= deopt(start[j]) \/ deopt(start[j]) + duration[j] <= deopt(start[i])
  );
