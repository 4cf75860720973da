% expect: solutions 129
include "globals.mzn";
array [1..3] of var opt 0..2: s;
array [1..3] of var 0..1: word;
constraint cumulative(s, [2, 2, 1], [1, 2, 2], 3) /\ disjunctive([s[1], s[3]], [2, 1]);
constraint regular(word, 2, 0..1, array2d(1..2, 0..1, [1, 2, 1, 0]), 1, {1, 2});
constraint forall (i in 1..3) (word[i] = 1 -> s[i] default 9 in 1..9);
