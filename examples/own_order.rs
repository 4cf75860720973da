//! A variable order of your own, which problem files can then name:
//! `cargo run --example own_order -- queens 20 --stats --set search.variable_order=middle-out`.

use csp_cli::Registry;
use csp_core::{IntVar, Node, VariableOrder};

/// The fewest values left, and of those, the variable nearest the middle of the model.
#[derive(Clone)]
struct MiddleOut;

impl VariableOrder for MiddleOut {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        let middle = node.model().vars().len().div_ceil(2);
        let open = vars.iter().copied().filter(|&x| !node.is_assigned(x));
        open.min_by_key(|&x| (node.size(x), x.index().abs_diff(middle)))
    }

    /// It looks only at the domains, so threads can share the search.
    fn has_history(&self) -> bool {
        false
    }
}

fn main() -> std::process::ExitCode {
    let mut registry = Registry::standard();
    registry.variable_orders.add(
        "middle-out",
        "The fewest values, then the nearest to the middle",
        MiddleOut,
    );
    csp_cli::main(&registry)
}
