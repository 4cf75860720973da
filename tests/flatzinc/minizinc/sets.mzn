% expect: solutions 24
include "globals.mzn";
var set of 1..4: s;
var set of 2..5: t;
constraint card(s) = 2 /\ card(s intersect t) = 1 /\ 5 in t /\ not (s subset t);
