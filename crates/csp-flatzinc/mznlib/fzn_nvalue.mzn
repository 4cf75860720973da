predicate fzn_nvalue(var int: total, array [int] of var int: xs);
