% expect: optimum 7.5
array [1..4] of float: price = [1.5, 2.25, 0.75, 4.0];
array [1..4] of int: kg = [2, 3, 1, 5];
array [1..4] of var 0..2: take;
var float: obj :: add_to_output = sum(i in 1..4)(price[i] * take[i]) + if take[4] > 0 then 0.5 else 0.25 * take[1] endif;
constraint sum(i in 1..4)(kg[i] * take[i]) <= 9;
constraint max([price[i] * take[i] | i in 1..4]) <= 4.25;
solve maximize obj;
