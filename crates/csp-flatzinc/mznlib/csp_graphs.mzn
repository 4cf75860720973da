% Properties of the nodes `ns` and the edges `es` of a graph. Each helper variable has exactly one value whatever
% those are, so the properties can be reified.

% For each node, the fewest edges from `root`, or the number of nodes if there is no way.
function array [int] of var int: csp_distances(
  array [int] of int: from, array [int] of int: to, var int: root, set of int: nodes, array [int] of var bool: es
) :: promise_total =
  let {
    int: far = card(nodes);
    array [nodes] of var 0..far: distance;
    constraint forall (n in nodes) (
      distance[n] = min(
        [far * (root != n)] ++ [distance[from[e]] + 1 + far * (not es[e]) | e in index_set(es) where to[e] = n]
      )
    );
  } in distance;

% For each node, the most edges that lead to it, or the number of nodes if a cycle does.
function array [int] of var int: csp_depths(
  array [int] of int: from, array [int] of int: to, set of int: nodes, array [int] of var bool: es
) :: promise_total =
  let {
    array [nodes] of var 0..card(nodes): depth;
    constraint forall (n in nodes) (
      depth[n] = min(card(nodes), max([0] ++ [es[e] * (depth[from[e]] + 1) | e in index_set(es) where to[e] = n]))
    );
  } in depth;

function var int: csp_first_node(array [int] of var bool: ns) =
  min([n + length(ns) * (not ns[n]) | n in index_set(ns)]);

predicate csp_dreachable(
  array [int] of int: from, array [int] of int: to, var int: root,
  array [int] of var bool: ns, array [int] of var bool: es
) =
  let { array [int] of var int: distance = csp_distances(from, to, root, index_set(ns), es) } in
  exists (n in index_set(ns)) (root = n /\ ns[n]) /\
  forall (e in index_set(es)) (es[e] -> ns[from[e]] /\ ns[to[e]]) /\
  forall (n in index_set(ns)) (ns[n] -> distance[n] < length(ns));

predicate csp_reachable(
  array [int] of int: from, array [int] of int: to, var int: root,
  array [int] of var bool: ns, array [int] of var bool: es
) =
  csp_dreachable(from ++ to, to ++ from, root, ns, es ++ es);

predicate csp_dtree(
  array [int] of int: from, array [int] of int: to, var int: root,
  array [int] of var bool: ns, array [int] of var bool: es
) =
  csp_dreachable(from, to, root, ns, es) /\ sum(es) = sum(ns) - 1;

predicate csp_tree(
  array [int] of int: from, array [int] of int: to, var int: root,
  array [int] of var bool: ns, array [int] of var bool: es
) =
  csp_reachable(from, to, root, ns, es) /\ sum(es) = sum(ns) - 1;

predicate csp_path(
  array [int] of int: from, array [int] of int: to, var int: source,
  var int: sink, array [int] of var bool: ns, array [int] of var bool: es
) =
  csp_tree(from, to, source, ns, es) /\
  forall (n in index_set(ns)) (
    sum (e in index_set(es) where n in {from[e], to[e]}) (es[e]) + (source = n) + (sink = n) = 2 * ns[n]
  );
