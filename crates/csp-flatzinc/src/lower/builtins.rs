//! FlatZinc's integer and Boolean built-ins, each also fully (`_reif`) and half (`_imp`) reified.

use csp_constraints::{
    abs, clause, count_true, divide, element, maximum, minimum, parity, power, remainder, times,
};
use csp_core::{Atom, Constraint, IntVar};
use csp_expr::{Condition, Relation};

use super::Lowering;
use super::arguments::{Arguments, Comparison};
use crate::Error;

/// A sum of fewer atoms than this is as fast as a linear constraint.
const FEWEST_COUNTED: usize = 3;

impl Lowering<'_> {
    /// Posts `constraint` under the condition that `arguments` have, if any.
    pub(super) fn state(&mut self, arguments: &Arguments, constraint: impl Constraint) -> Result<(), Error> {
        self.require(arguments, Condition::of(constraint))
    }

    fn require(&mut self, arguments: &Arguments, condition: Condition) -> Result<(), Error> {
        match self.condition(arguments)?.unwrap_or((Atom::TRUE, false)) {
            (atom, true) => self.encoder.require_iff(atom, condition),
            (guard, false) => self.encoder.require_if(guard, condition),
        }
        .map_err(|error| arguments.error(error))
    }

    pub(super) fn builtin(&mut self, a: Arguments) -> Result<(), Error> {
        if let Some(comparison) = a.comparison()? {
            return self.comparison(&a, &comparison);
        }
        match a.name {
            "bool_clause" => {
                a.expect(2)?;
                let (positive, negative) = (self.atoms(&a, 0)?, self.atoms(&a, 1)?);
                self.state(&a, clause(positive.into_iter().chain(negative.into_iter().map(|atom| !atom))))
            }
            "array_bool_or" | "array_bool_and" | "array_bool_xor" => {
                a.expect(1)?;
                self.connective(&a, &a.name[6..], self.atoms(&a, 0)?)
            }
            "bool_or" | "bool_and" | "bool_xor" | "bool_not" | "bool_ne" | "bool_eq" | "bool_le"
            | "bool_lt" => {
                a.expect(2)?;
                let (p, q) = (self.atom(&a, 0)?, self.atom(&a, 1)?);
                match a.name {
                    "bool_not" | "bool_ne" => self.connective(&a, "bool_xor", vec![p, q]),
                    "bool_eq" => self.connective(&a, "bool_xor", vec![!p, q]),
                    "bool_le" => self.connective(&a, "bool_or", vec![!p, q]),
                    "bool_lt" => self.connective(&a, "bool_and", vec![!p, q]),
                    name => self.connective(&a, name, vec![p, q]),
                }
            }
            "set_in" => {
                a.expect(2)?;
                let (x, values) = (self.var(&a, 0)?, a.set(1)?.clone());
                self.require(&a, Condition::Member(x, values))
            }
            "int_abs" => {
                let [x, result] = self.scalars(&a)?;
                self.state(&a, abs(x, result))
            }
            "int_times" | "int_div" | "int_mod" | "int_pow" | "int_pow_fixed" | "int_min" | "int_max" => {
                let [x, y, result] = self.scalars(&a)?;
                match a.name {
                    "int_times" => self.state(&a, times(x, y, result)),
                    "int_div" => self.state(&a, divide(x, y, result)),
                    "int_mod" => self.state(&a, remainder(x, y, result)),
                    "int_min" => self.state(&a, minimum([x, y], result)),
                    "int_max" => self.state(&a, maximum([x, y], result)),
                    _ => self.state(&a, power(x, y, result)),
                }
            }
            "array_int_maximum" | "array_int_minimum" => {
                a.expect(2)?;
                let (result, vars) = (self.var(&a, 0)?, self.vars(&a, 1)?);
                if a.name == "array_int_maximum" {
                    self.state(&a, maximum(vars, result))
                } else {
                    self.state(&a, minimum(vars, result))
                }
            }
            "array_int_element"
            | "array_bool_element"
            | "array_var_int_element"
            | "array_var_bool_element"
            | "array_var_int_element_nonshifted"
            | "array_var_bool_element_nonshifted" => {
                a.expect(3)?;
                let (index, array, result) = (self.var(&a, 0)?, self.vars(&a, 1)?, self.var(&a, 2)?);
                self.state(&a, element(array, index - 1, result))
            }
            _ => self.global(&a),
        }
    }

    fn scalars<const N: usize>(&mut self, a: &Arguments) -> Result<[IntVar; N], Error> {
        a.expect(N)?;
        let mut vars = [IntVar::constant(0); N];
        for (at, var) in vars.iter_mut().enumerate() {
            *var = self.var(a, at)?;
        }
        Ok(vars)
    }

    fn connective(&mut self, a: &Arguments, name: &str, mut atoms: Vec<Atom>) -> Result<(), Error> {
        match (name, self.condition(a)?.unwrap_or((Atom::TRUE, true))) {
            ("bool_or", _) => self.state(a, clause(atoms)),
            ("bool_and", _) => {
                self.require(a, Condition::All(atoms.into_iter().map(Condition::Atom).collect()))
            }
            (_, (condition, true)) => {
                atoms.push(!condition);
                self.post(parity(atoms));
                Ok(())
            }
            _ => self.state(a, parity(atoms)),
        }
    }

    fn comparison(&mut self, a: &Arguments, comparison: &Comparison) -> Result<(), Error> {
        if a.condition.is_none() && self.post_as_count(comparison).is_some() {
            return Ok(());
        }
        let sum = self.variables.sum(&comparison.terms, &mut self.encoder.target.model);
        self.require(a, Condition::Linear(comparison.test(sum)))
    }

    /// Counts atoms directly, without a Boolean variable for each, where their coefficients are all 1 or all -1.
    fn post_as_count(&mut self, comparison: &Comparison) -> Option<()> {
        let counted = comparison
            .terms
            .iter()
            .filter_map(|&(coefficient, value)| Some((coefficient, self.variables.as_atom(value)?)));
        let sign = counted.clone().nth(FEWEST_COUNTED - 1)?.0;
        let atoms: Vec<Atom> = counted
            .map(|(coefficient, atom)| (coefficient == sign && sign.unsigned_abs() == 1).then_some(atom))
            .collect::<Option<_>>()?;
        let others: Vec<_> = comparison
            .terms
            .iter()
            .copied()
            .filter(|term| self.variables.as_atom(term.1).is_none())
            .collect();
        let is_direct = comparison.test == Relation::Equal && comparison.constant.unsigned_abs() < 1 << 32;
        let total = match others[..] {
            [] if is_direct => IntVar::constant(sign * comparison.constant),
            [(coefficient, value @ crate::syntax::Value::Var(_))]
                if is_direct && coefficient == -sign && comparison.constant == 0 =>
            {
                self.number(value)?
            }
            _ => {
                let total = self.model().int_var(0..=atoms.len() as i64);
                let sum = self.variables.sum(&others, &mut self.encoder.target.model) + total * sign;
                self.post(comparison.test(sum));
                total
            }
        };
        self.post(count_true(atoms, total));
        Some(())
    }
}
