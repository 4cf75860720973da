% The position of the first condition that holds. The last one stands for "else".
function var int: csp_branch(array [int] of var bool: c) =
  1 + sum(i in 1..length(c) - 1)(not exists(j in 1..i)(array1d(c)[j]));
