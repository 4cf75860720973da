% expect: solutions 36
include "globals.mzn";
array [1..4] of var 0..3: x;
array [1..2] of var 0..4: counts;
array [1..2] of var bool: p;
constraint global_cardinality(x, [0, 1], counts) /\ global_cardinality_closed(counts, [0, 1, 2], [0, 0, 0], [1, 2, 1]);
constraint count(x, x[1], counts[2] + 1);
constraint lex_less([x[1], x[2]], [x[3], x[4]]) /\ lex_lesseq(p, [x[1] > 1, x[2] > 1]);
constraint all_different([x[2], x[4], counts[1]]);
