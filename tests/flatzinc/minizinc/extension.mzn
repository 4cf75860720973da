% expect: solutions 25
include "globals.mzn";
array [0..3] of var 1..3: word;
array [1..2] of var bool: flags;
constraint regular(word, 3, 3, [|1, 2, 0|1, 2, 3|3, 0, 3|], 1, {2, 3});
constraint table([word[0], word[3]], [|1, 2|2, 3|2, 2|1, 3|]);
constraint table(flags, [|true, false|true, true|]);
constraint flags[2] -> all_different([word[1], word[2]]);
