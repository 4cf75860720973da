//! What each of the file's variables is in the model: a view of a variable, or an atom.

use csp_constraints::{Linear, reify};
use csp_core::{Atom, IntVar, MAX_VALUE, Model, Sum, ValueSet};
use csp_expr::Unbounded;
use csp_problem::spelling::excerpt;

use super::aliases::{Alias, Aliases};
use super::arguments::{Arguments, Comparison, Reification};
use crate::Error;
use crate::syntax::{Program, Value};

/// What stands for a class of equal variables. A class that is an atom gets a variable only if one is needed.
#[derive(Clone, Copy, Default)]
struct Class {
    var: Option<IntVar>,
    atom: Option<Atom>,
}

pub(super) struct Variables {
    aliases: Vec<Alias>,
    classes: Vec<Class>,
    pub(super) unbounded: Unbounded,
}

impl Comparison {
    pub(super) fn test(&self, sum: Sum) -> Linear {
        self.test.between(sum, self.constant)
    }
}

fn declared_domains(program: &Program) -> Result<Vec<ValueSet>, Error> {
    let domain = |variable: &crate::syntax::Variable| {
        let domain = variable.domain.clone().unwrap_or_else(|| (i64::MIN..=i64::MAX).into());
        // A declared bound past the limit is treated as none, unless the whole domain lies beyond it.
        if domain.bounds().is_some_and(|(min, max)| min > MAX_VALUE || max < -MAX_VALUE) {
            let name = excerpt(variable.name);
            let message =
                format!("{name} has only values further than {MAX_VALUE} from 0, which is the limit");
            return Err(program.error(variable.name, message));
        }
        Ok(domain)
    };
    program.variables.iter().map(domain).collect()
}

impl Variables {
    /// Adds the variables to `model`, and marks the constraints that this makes needless.
    pub(super) fn new(program: &Program, is_absorbed: &mut [bool], model: &mut Model) -> Result<Self, Error> {
        let mut domains = declared_domains(program)?;
        let constraints = || program.constraints.iter().map(|&(call, _)| Arguments::new(program, call));
        let mut aliases = Aliases::new(domains.len());
        constraints()
            .zip(&mut *is_absorbed)
            .for_each(|(arguments, is_absorbed)| *is_absorbed = aliases.absorb(&arguments));
        let aliases: Vec<Alias> = (0..domains.len() as u32).map(|var| aliases.find(var)).collect();
        for (var, &Alias { root, sign, offset }) in
            aliases.iter().enumerate().filter(|(var, alias)| alias.root as usize != *var)
        {
            domains[root as usize] =
                domains[root as usize].intersection(&domains[var].transformed(sign, -sign * offset));
        }

        // A Boolean can become an atom about a variable that can't itself become one.
        let is_boolean = |alias: Alias| domains[alias.root as usize].bounds() == Some((0, 1));
        let mut definitions = Vec::new();
        let mut is_atom = vec![false; domains.len()];
        for (at, arguments) in constraints().enumerate() {
            if let Some(Reification { value: Value::Var(condition), is_full: true }) = arguments.condition
                && let alias @ (Alias { sign: 1, offset: 0, .. } | Alias { sign: -1, offset: 1, .. }) =
                    aliases[condition as usize]
                && is_boolean(alias)
                && !is_atom[alias.root as usize]
                && let Ok(Some(comparison)) = arguments.comparison()
                && let mut vars = comparison
                    .terms
                    .iter()
                    .filter_map(|term| if let Value::Var(var) = term.1 { Some(var) } else { None })
                && let (Some(only), None) = (vars.next(), vars.next())
                && !is_boolean(aliases[only as usize])
            {
                is_atom[alias.root as usize] = true;
                definitions.push((at, alias, comparison));
            }
        }
        let mut unbounded = Unbounded::default();
        let class = |(var, domain): (usize, ValueSet)| match domain.bounds() {
            _ if aliases[var].root as usize != var || is_atom[var] => Class::default(),
            Some((min, max)) if min == max => Class { var: Some(min.into()), atom: None },
            _ => Class { var: Some(unbounded.int_var(model, domain)), atom: None },
        };
        let classes = domains.into_iter().enumerate().map(class).collect();
        let mut variables = Self { classes, aliases, unbounded };
        for (at, alias, comparison) in definitions {
            let atom = comparison.test(variables.sum(&comparison.terms, model)).as_atom();
            is_absorbed[at] = atom.is_some();
            variables.classes[alias.root as usize].atom =
                atom.map(|atom| if alias.sign == 1 { atom } else { !atom });
        }
        Ok(variables)
    }

    /// The number of the file's variable that `x` was made for.
    pub(super) fn position(&self, x: IntVar) -> Option<usize> {
        self.classes.iter().position(|class| class.var == Some(x))
    }

    /// `None` for anything but an integer or a variable.
    pub(super) fn number(&mut self, value: Value, model: &mut Model) -> Option<IntVar> {
        let Alias { root, sign, offset } = match value {
            Value::Int(value) => return Some(value.into()),
            Value::Var(var) => self.aliases[var as usize],
            _ => return None,
        };
        let Class { var, atom } = &mut self.classes[root as usize];
        let x = *var.get_or_insert_with(|| {
            let boolean = model.bool_var();
            atom.map(|atom| model.post(reify(boolean, atom)));
            boolean.into()
        });
        Some(if sign == 1 { x + offset } else { offset - x })
    }

    pub(super) fn sum(&mut self, terms: &[(i64, Value)], model: &mut Model) -> Sum {
        Sum::weighted(
            terms.iter().filter_map(|&(coefficient, value)| Some((coefficient, self.number(value, model)?))),
        )
    }

    /// The fact that a Boolean is true.
    pub(super) fn truth(&self, value: Value) -> Option<Atom> {
        match value {
            Value::Int(value @ (0 | 1)) => Some((value == 1).into()),
            Value::Var(var) => self.as_atom(value).or_else(|| {
                let Alias { root, sign, offset } = self.aliases[var as usize];
                self.classes[root as usize]
                    .var
                    .map(|x| if sign == 1 { x + offset } else { offset - x }.at_least(1))
            }),
            _ => None,
        }
    }

    /// The atom whose truth, as 0 or 1, is `value`.
    pub(super) fn as_atom(&self, value: Value) -> Option<Atom> {
        let Value::Var(var) = value else { return None };
        match self.aliases[var as usize] {
            Alias { root, sign: 1, offset: 0 } => self.classes[root as usize].atom,
            Alias { root, sign: -1, offset: 1 } => self.classes[root as usize].atom.map(|atom| !atom),
            _ => None,
        }
    }
}
