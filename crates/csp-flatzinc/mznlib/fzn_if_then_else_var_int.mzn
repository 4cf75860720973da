include "csp_choice.mzn";

% As an element, which shows that the result is one of the choices. Implications would hide that.
predicate fzn_if_then_else_var_int(array [int] of var bool: c, array [int] of var int: x, var int: y) =
  array_var_int_element(csp_branch(c), array1d(x), y);
