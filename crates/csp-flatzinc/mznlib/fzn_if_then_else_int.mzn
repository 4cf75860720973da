include "csp_choice.mzn";

% A choice of two numbers is linear in its condition.
predicate fzn_if_then_else_int(array [int] of var bool: c, array [int] of int: x, var int: y) =
  if length(x) = 2 then
    y = array1d(x)[2] + (array1d(x)[1] - array1d(x)[2]) * array1d(c)[1]
  else
    array_int_element(csp_branch(c), array1d(x), y)
  endif;
