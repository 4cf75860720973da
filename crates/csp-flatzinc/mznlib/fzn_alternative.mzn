% The one task that is present is the whole, with no minimum or maximum between them.
predicate fzn_alternative(
  var opt int: start, var int: duration, array [int] of var opt int: starts, array [int] of var int: durations
) =
  sum (s in starts) (occurs(s)) = occurs(start) /\
  forall (i in index_set(starts)) (occurs(starts[i]) -> deopt(starts[i]) = deopt(start) /\ durations[i] = duration) /\
  if forall (i in index_set(durations)) (has_bounds(durations[i])) then
    duration >= sum (i in index_set(starts)) (lb(durations[i]) * occurs(starts[i])) /\
    duration <= sum (i in index_set(starts)) (ub(durations[i]) * occurs(starts[i]))
  else
    absent(start) -> duration = 0
  endif;
