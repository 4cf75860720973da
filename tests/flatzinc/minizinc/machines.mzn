% expect: solutions 56
include "globals.mzn";
var opt 0..2: start;
var 0..3: length;
array [1..2] of var opt 0..3: on;
var 1..2: own;
var 1..3: other;
var 0..3: other_length;
array [1..2] of var opt 1..2: other_on;
constraint alternative(start, length, on, [own, 3]);
constraint alternative(other, other_length, other_on, [1, 2]);
