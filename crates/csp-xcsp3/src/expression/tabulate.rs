//! Expressions over few variables as tables (Akgün and others, 2018). A table prunes all that can be pruned, and needs
//! none of the helper variables that the expression's parts would.

use csp_core::IntVar;

use super::Operator;
use crate::fault::Result;
use crate::reader::Reader;
use crate::syntax::Item;

/// A whole file gets this many visits to the leaves of expressions, which take a fraction of a second.
pub(crate) const MOST_TRIALS: usize = 20_000_000;
const MOST_VARIABLES: usize = 3;
const MOST_ASSIGNMENTS: u128 = 4096;

/// Gathers the different variables of `item`, and returns how often any occurs.
fn gather(item: &Item, scope: &mut Vec<IntVar>) -> usize {
    match item {
        Item::Var(x) => {
            if scope.len() <= MOST_VARIABLES && !scope.contains(x) {
                scope.push(*x);
            }
            1
        }
        Item::Call(_, items) | Item::Set(items) => items.iter().map(|item| gather(item, scope)).sum(),
        _ => 0,
    }
}

/// Whether it has an operator whose propagator looks only at bounds, though its values have holes.
fn loses_holes(item: &Item) -> bool {
    let Item::Call(operator, operands) = item else { return false };
    matches!(operator, Operator::Div | Operator::Mod | Operator::Sqr | Operator::Pow)
        || operands.iter().any(loses_holes)
}

/// Pushes the value of `item`, or the values of a set, where `scope` takes `values`.
fn evaluate(item: &Item, scope: &[IntVar], values: &[i64], stack: &mut Vec<i64>) -> Option<()> {
    let value = match item {
        Item::Int(value) => *value,
        Item::Var(x) => values[scope.iter().position(|y| y == x)?],
        Item::Call(operator, operands) => {
            let base = stack.len();
            let operands = match (operator, &operands[..]) {
                (Operator::In | Operator::NotIn, [first, Item::Set(set)]) => {
                    std::slice::from_ref(first).iter().chain(&set[..])
                }
                (Operator::In | Operator::NotIn, _) => return None,
                _ => operands.iter().chain(&[]),
            };
            operands.into_iter().try_for_each(|operand| evaluate(operand, scope, values, stack))?;
            let value = operator.apply(&stack[base..])?;
            stack.truncate(base);
            value
        }
        _ => return None,
    };
    stack.push(value);
    Some(())
}

impl Reader {
    /// Requires the expression as a table if that pays, and says whether it did.
    pub(super) fn tabulate(&mut self, item: &Item) -> Result<bool> {
        let mut scope = Vec::new();
        let occurrences = gather(item, &mut scope);
        let pays = occurrences > scope.len() + 2 || loses_holes(item);
        if !pays || !(1..=MOST_VARIABLES).contains(&scope.len()) {
            return Ok(false);
        }
        let count = self.assignment_count(&scope);
        let cost = (count <= MOST_ASSIGNMENTS).then(|| count as usize * item.size());
        let Some(left) = cost.and_then(|cost| self.trials_left.checked_sub(cost)) else { return Ok(false) };
        self.trials_left = left;
        let (mut cells, mut stack) = (Vec::new(), Vec::new());
        for values in self.assignments(&scope).chunks(scope.len()) {
            match evaluate(item, &scope, values, &mut stack).and_then(|()| stack.pop()) {
                Some(1) => cells.extend_from_slice(values),
                Some(0) => {}
                // The encoder knows what is false where a value is undefined, and what to refuse.
                _ => return Ok(false),
            }
        }
        self.allow(&scope, &cells).map(|()| true)
    }
}
