% expect: solutions 34
include "globals.mzn";
array [1..5] of var 2..5: bin;
array [3..5] of var 0..6: load;
var 2..3: used;
constraint bin_packing_load(load, bin, [1, 2, 3, 2, 1]);
constraint nvalue(used, bin) /\ value_precede_chain([5, 3, 4], bin);
