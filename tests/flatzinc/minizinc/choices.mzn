% expect: solutions 28
var 0..3: a;
var 0..3: b;
var 0..3: d;
constraint
  if a < b then 5 else -2 endif
  + if a = 0 then 1 elseif b > 1 then 7 else 3 endif
  + if a > d then b elseif a = d then d - a else a + b endif > 4;
constraint d = 3 \/ if b > 2 then a else d endif != 1;
