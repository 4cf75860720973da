predicate fzn_disjunctive_strict(array [int] of var int: s, array [int] of var int: d);
