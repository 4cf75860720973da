% As an element, which shows that the result is one of the choices. Implications would hide that.
predicate fzn_if_then_else_float(array [int] of var bool: c, array [int] of float: x, var float: y) =
  y = array1d(x)[1 + sum(i in 1..length(c) - 1)(not exists(j in 1..i)(array1d(c)[j]))];
