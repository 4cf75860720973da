% expect: optimum 9
include "globals.mzn";
array [1..4] of int: d = [3, 2, 2, 4];
array [1..4] of var 0..12: s;
array [1..4] of var 0..2: y;
var 0..16: obj;
constraint cumulative(s, d, [2, 1, 2, 1], 3) /\ disjunctive([s[1], s[2], s[4]], [d[1], d[2], d[4]]);
constraint diffn(s, y, d, [2, 1, 2, 1]) /\ obj = max(i in 1..4)(s[i] + d[i]);
solve :: seq_search([int_search(s, smallest, indomain_min), int_search(y, first_fail, indomain_split)]) minimize obj;
