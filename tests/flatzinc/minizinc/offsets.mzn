% expect: solutions 72
include "globals.mzn";
% Arrays indexed from anywhere.
array [-2..2] of var -2..2: next;
array [0..2] of var 5..7: forward;
array [5..7] of var 0..2: backward;
var 0..2: at;
constraint circuit(next) /\ inverse(forward, backward);
constraint forward[at] = 6 /\ next[at - 2] > 0;
