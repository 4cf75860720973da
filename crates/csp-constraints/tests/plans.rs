//! The constraints of plans and pencil puzzles, against their definitions.

use csp_constraints::{
    all_different_except, bin_packing_load, connected, grid_edges, nvalue, optional_cumulative,
    optional_disjunctive, subcircuit, value_precede_chain,
};
use csp_testkit::Check;

#[test]
fn graphs() {
    Check::over(vec![0..=1; 9]).run(|x| connected(x.to_vec(), grid_edges(3, 3))).unwrap();
    Check::over(vec![-1..=2; 5])
        .run(|x| connected(x.to_vec(), vec![[0, 1], [1, 2], [1, 1], [2, 3], [3, 2]]))
        .unwrap();
    Check::over(vec![0..=4; 5]).run(|x| subcircuit(x.to_vec())).unwrap();
    Check::new(3).run(|x| subcircuit(x.to_vec())).unwrap();
}

#[test]
fn values() {
    Check::new(4).run(|x| all_different_except(x.to_vec(), vec![0, 2])).unwrap();
    Check::new(4).run(|x| nvalue(x[0], x[1..].to_vec())).unwrap();
    Check::over(vec![0..=3; 4]).run(|x| value_precede_chain(vec![2, 0, 1], x.to_vec())).unwrap();
    Check::over(vec![0..=4, 0..=4, -1..=1, 0..=2, 0..=1])
        .run(|x| bin_packing_load(x[..2].to_vec(), x[2..].to_vec(), vec![1, 2, 1]))
        .unwrap();
}

#[test]
fn optional_tasks() {
    let tasks = || Check::over(vec![0..=3, 0..=3, 0..=2, 0..=1, 0..=1]);
    tasks()
        .run(|x| {
            optional_disjunctive([x[0], x[1], 1.into()], [x[2], 2.into(), 1.into()], [x[3], x[4], 1.into()])
        })
        .unwrap();
    tasks()
        .run(|x| {
            optional_cumulative(
                [x[0], x[1], 1.into()],
                [2, 2, 1],
                [x[2], 2.into(), 1.into()],
                2,
                [x[3], x[4], 1.into()],
            )
        })
        .unwrap();
}
