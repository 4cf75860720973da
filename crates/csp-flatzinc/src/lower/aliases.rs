//! Finds the variables that are equal up to sign and offset, with a union-find forest.

use csp_core::MAX_VALUE;
use csp_expr::Relation;

use super::arguments::{Arguments, Comparison};
use crate::syntax::Value;

/// `sign * root + offset`
#[derive(Clone, Copy, Debug)]
pub(super) struct Alias {
    pub(super) root: u32,
    pub(super) sign: i64,
    pub(super) offset: i64,
}

pub(super) struct Aliases {
    links: Vec<Alias>,
    /// The offsets of all the links together. While that is in range, so is any chain of them.
    total_offset: u64,
}

impl Aliases {
    pub(super) fn new(count: usize) -> Self {
        Self {
            links: (0..count as u32).map(|root| Alias { root, sign: 1, offset: 0 }).collect(),
            total_offset: 0,
        }
    }

    pub(super) fn find(&mut self, var: u32) -> Alias {
        let through = |link: Alias, next: Alias| Alias {
            root: next.root,
            sign: link.sign * next.sign,
            offset: link.sign * next.offset + link.offset,
        };
        let mut found = Alias { root: var, sign: 1, offset: 0 };
        while self.links[found.root as usize].root != found.root {
            // Path halving: each link skips its parent from now on.
            let link = self.links[found.root as usize];
            self.links[found.root as usize] = through(link, self.links[link.root as usize]);
            found = through(found, self.links[found.root as usize]);
        }
        found
    }

    /// Merges the two variables of a constraint that says `x == sign * y + offset`. `false` if it says anything else.
    pub(super) fn absorb(&mut self, arguments: &Arguments) -> bool {
        let (x, sign, y, offset) = match (arguments.name, arguments.values) {
            _ if arguments.condition.is_some() => return false,
            ("bool2int" | "int_eq" | "bool_eq", &[Value::Var(x), Value::Var(y)]) => (x, 1, y, 0),
            ("bool_not" | "bool_xor", &[Value::Var(x), Value::Var(y)]) => (x, -1, y, 1),
            ("int_lin_eq", [_, _, Value::Int(_)]) if arguments.array(1).is_ok_and(|vars| vars.len() == 2) => {
                let Ok(Some(Comparison { terms, test: Relation::Equal, constant })) = arguments.comparison()
                else {
                    return false;
                };
                let [(a @ (1 | -1), Value::Var(x)), (b @ (1 | -1), Value::Var(y))] = terms[..] else {
                    return false;
                };
                (x, -a * b, y, constant.saturating_mul(a))
            }
            _ => return false,
        };
        let (x, y) = (self.find(x), self.find(y));
        let total_offset = self.total_offset.saturating_add(offset.unsigned_abs());
        if x.root == y.root || total_offset > MAX_VALUE as u64 / 4 {
            return false;
        }
        self.total_offset = total_offset;
        let (sign, offset) = (x.sign * sign * y.sign, x.sign * (sign * y.offset + offset - x.offset));
        // The earlier variable stays, to keep the file's order.
        match x.root > y.root {
            true => self.links[x.root as usize] = Alias { root: y.root, sign, offset },
            false => self.links[y.root as usize] = Alias { root: x.root, sign, offset: -sign * offset },
        }
        true
    }
}
