% Runs of automata. Each helper variable has exactly one value whatever the word is, so they can be reified.

% The state after 0, 1, 2, ... symbols of `xs`, where 0 has rejected them.
function array [int] of var int: csp_states(
  array [int] of var int: xs, int: Q, set of int: S, array [int, int] of int: d, int: q0
) :: promise_total =
  let {
    array [int] of var int: word = array1d(xs);
    set of int: padded = min(S) - 1..max(S) + 1;
    array [int, int] of int: next =
      array2d(0..Q, padded, [if q > 0 /\ s in S then d[q, s] else 0 endif | q in 0..Q, s in padded]);
    array [0..length(xs)] of var 0..Q: state;
    constraint state[0] = q0;
    constraint forall (i in index_set(word)) (state[i] = next[state[i - 1], min(max(word[i], min(padded)), max(padded))]);
  } in state;

% Whether a nondeterministic automaton can be in each state after `xs`.
function array [int] of var bool: csp_possible_states(
  array [int] of var int: xs, int: Q, set of int: S, array [int, int] of set of int: d, int: q0
) :: promise_total =
  let {
    array [int] of var int: word = array1d(xs);
    array [0..length(xs), 1..Q] of var bool: can;
    constraint forall (q in 1..Q) (can[0, q] = (q = q0));
    constraint forall (i in index_set(word), q in 1..Q) (
      can[i, q] = exists (p in 1..Q) (can[i - 1, p] /\ word[i] in {s | s in S where q in d[p, s]})
    );
  } in [can[length(xs), q] | q in 1..Q];
