% Set variables become Booleans.
include "nosets.mzn";
