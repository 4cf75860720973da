% For each place, the last value that occurs before it.
function array [int] of var int: csp_previous(array [int] of var opt int: xs) :: promise_total =
  let {
    array [1..length(xs)] of var lb_array(xs) - 1..ub_array(xs): previous;
    constraint previous[1] = lb_array(xs) - 1;
    constraint forall (i in 2..length(xs)) (previous[i] = xs[i - 1] default previous[i - 1]);
  } in previous;

predicate fzn_strictly_increasing_int_opt(array [int] of var opt int: xs) =
  if length(xs) < 2 then true else
    let {
      array [int] of var opt int: items = array1d(xs);
      array [int] of var int: previous = csp_previous(items);
    } in forall (i in index_set(items)) (absent(items[i]) \/ deopt(items[i]) > previous[i])
  endif;
