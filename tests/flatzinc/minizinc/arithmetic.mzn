% expect: solutions 45
include "globals.mzn";
var -5..5: a;
var -3..3: b;
var 0..3: c;
constraint a div b + a mod 3 = min([a, b, c]) \/ abs(a) * c = max([a, b, 4]);
constraint pow(b, 2) <= 4;
