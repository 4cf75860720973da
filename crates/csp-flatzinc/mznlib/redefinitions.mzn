% Set variables become Booleans.
include "nosets.mzn";

predicate array_bool_xor_reif(array [int] of var bool: xs, var bool: b);
