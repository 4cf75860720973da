//! How each variable and each atom of the model is written in columns.
//!
//! A variable whose single values matter, as in `all_different`, gets a column of 0 or 1 for each value. A variable
//! that only names something else, such as `b` in `b <-> x == 3`, gets none of its own.

use rustc_hash::FxHashMap;

use super::Quantity;
use super::program::{Expression, Program};
use crate::{Atom, Comparison, Form, IntVar, Model, Relation};

/// No variable gets a column for each of more values than this, nor all of them together more than that.
const MOST_VALUES: u128 = 1000;
const MOST_VALUE_COLUMNS: u128 = 100_000;
/// One that is compared with a value gets a column for each if it has at most this many for each such comparison.
const VALUES_PER_MENTION: u128 = 6;

#[derive(Clone, Debug, Default)]
enum Encoding {
    #[default]
    Unchosen,
    /// Two values; the expression is 1 at the greater, else 0.
    Switch(Expression),
    /// A column for each value, from `first` on.
    ByValue {
        first: u32,
        values: Vec<i64>,
    },
    Whole(Expression),
}

pub(super) struct Columns<'a> {
    pub(super) model: &'a Model,
    pub(super) program: Program,
    encodings: Vec<Encoding>,
    is_by_value: Vec<bool>,
    /// The atoms about whole variables that have a column.
    atoms: FxHashMap<Atom, u32>,
}

/// The one atom that a constraint amounts to, if it does.
pub(super) fn as_atom(form: Form) -> Option<Atom> {
    match form {
        Form::Clause(&[atom]) => Some(atom),
        Form::Member { x, values } => {
            values.bounds().filter(|ends| ends.0 == ends.1).map(|ends| x.equals(ends.0))
        }
        Form::Linear { terms: &[(sign @ (1 | -1), x)], comparison, constant } => {
            let (x, constant) = (if sign > 0 { x } else { -x }, i64::try_from(constant).ok()?);
            Some(match comparison {
                Comparison::AtMost => x.at_most(constant),
                Comparison::Equal => x.equals(constant),
                Comparison::NotEqual => x.differs(constant),
            })
        }
        _ => None,
    }
}

/// Counts, by variable, how many of its single values a constraint cares about.
fn count_mentions(form: Form, mentions: &mut [u128]) {
    let mut mention = |x: IntVar, count: u128| mentions[x.index()] += count;
    let is_about_value = |atom: &&Atom| matches!(atom.relation(), Relation::Equal | Relation::NotEqual);
    match form {
        Form::Clause(atoms) | Form::AtMostOne(atoms) | Form::CountTrue { atoms, .. } => {
            atoms.iter().filter(is_about_value).for_each(|atom| mention(atom.var(), 1))
        }
        Form::Element { index, .. } => mention(index, MOST_VALUES),
        Form::Count { vars, .. } => vars.iter().for_each(|&x| mention(x, 1)),
        Form::Cardinality { vars, cover, .. } => vars.iter().for_each(|&x| mention(x, cover.len() as u128)),
        Form::AllDifferent(vars) => {
            vars.iter().for_each(|&x| mention(x, 2 * (vars.len() as u128).saturating_sub(1)))
        }
        Form::Circuit(vars)
        | Form::Table { vars, .. }
        | Form::Packing { bins: vars, .. }
        | Form::ValueCount { vars, .. } => vars.iter().for_each(|&x| mention(x, MOST_VALUES)),
        Form::Inverse { forward, backward } => {
            forward.iter().chain(backward).for_each(|&x| mention(x, MOST_VALUES))
        }
        Form::Conditional { condition, constraint, .. } => {
            count_mentions(Form::Clause(&[condition]), mentions);
            count_mentions(constraint.form(), mentions);
        }
        other => as_atom(other).iter().filter(is_about_value).for_each(|atom| mention(atom.var(), 1)),
    }
}

impl<'a> Columns<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let domains = &model.0.domains;
        let mut mentions = vec![0; domains.len()];
        model.constraints().for_each(|id| count_mentions(model.constraint(id).form(), &mut mentions));
        let mut wanted: Vec<usize> = (0..domains.len())
            .filter(|&var| {
                (3..=MOST_VALUES.min(VALUES_PER_MENTION * mentions[var])).contains(&domains[var].len())
            })
            .collect();
        wanted.sort_by_key(|&var| domains[var].len());
        let (mut is_by_value, mut total) = (vec![false; domains.len()], 0);
        // Variables of one size usually belong together, and are of little use unless all have their columns.
        for group in wanted.chunk_by(|&a, &b| domains[a].len() == domains[b].len()) {
            total += group.len() as u128 * domains[group[0]].len();
            group.iter().for_each(|&var| is_by_value[var] = total <= MOST_VALUE_COLUMNS);
        }
        let encodings = vec![Encoding::Unchosen; domains.len()];
        Self { model, program: Program::default(), encodings, is_by_value, atoms: FxHashMap::default() }
    }

    pub(super) fn bounds(&self, x: IntVar) -> (i64, i64) {
        self.model.bounds(x).into_inner()
    }

    pub(super) fn size(&self, x: IntVar) -> u128 {
        self.model.0.domains[x.index()].len()
    }

    /// Whether the columns tell exactly which value `x` has.
    pub(super) fn knows_values(&self, x: IntVar) -> bool {
        self.is_by_value[x.index()] || self.size(x) <= 2
    }

    /// Lets `meaning` stand for `x`, which equals it. Returns `false` if `x` has or needs columns of its own.
    pub(super) fn define(&mut self, x: IntVar, meaning: &Expression) -> bool {
        let is_free = matches!(self.encodings[x.index()], Encoding::Unchosen) && !self.knows_values(x);
        if is_free {
            let (sign, _, offset) = x.parts();
            self.encodings[x.index()] =
                Encoding::Whole(Expression::default().plus(sign, &meaning.clone().shifted(-offset)));
        }
        is_free
    }

    /// The same for an atom about a variable with two values, and a `meaning` that is 1 exactly where it holds.
    pub(super) fn define_atom(&mut self, atom: Atom, meaning: &Expression) -> bool {
        let (x, (min, max)) = (atom.var(), self.bounds(atom.var()));
        let is_free = matches!(self.encodings[x.index()], Encoding::Unchosen)
            && self.size(x) == 2
            && atom.accepts(min) != atom.accepts(max);
        if is_free {
            let is_greater =
                if atom.accepts(max) { meaning.clone() } else { Expression::constant(1).plus(-1, meaning) };
            self.encodings[x.index()] = Encoding::Switch(is_greater);
        }
        is_free
    }

    fn choose_encoding(&mut self, x: IntVar) {
        if !matches!(self.encodings[x.index()], Encoding::Unchosen) {
            return;
        }
        let ((min, max), size, program) = (self.bounds(x), self.size(x), &mut self.program);
        self.encodings[x.index()] = if size <= 1 {
            Encoding::Whole(Expression::constant(min))
        } else if size == 2 {
            Encoding::Switch(Expression::column(
                program.add_column(Quantity::Indicator(x.at_least(max)), (0, 1)),
            ))
        } else if self.is_by_value[x.index()] {
            let (first, values): (_, Vec<i64>) =
                (program.columns.len() as u32, self.model.domain(x).values().collect());
            let mut sum = Expression::constant(-1);
            sum.terms.extend(
                values
                    .iter()
                    .map(|&value| (program.add_column(Quantity::Indicator(x.equals(value)), (0, 1)), 1)),
            );
            program.add_equation(sum);
            Encoding::ByValue { first, values }
        } else {
            Encoding::Whole(Expression::column(program.add_column(Quantity::Int(x), (min, max))))
        };
    }

    /// The value of `x`.
    pub(super) fn value(&mut self, x: IntVar) -> Expression {
        let (sign, plain, offset) = x.parts();
        self.choose_encoding(plain);
        let (min, max) = self.bounds(plain);
        let own = match &self.encodings[x.index()] {
            Encoding::Switch(is_greater) => &Expression::constant(min).plus(max - min, is_greater),
            Encoding::ByValue { first, values } => {
                let mut sum = Expression::constant(min);
                sum.terms.extend(
                    (*first..).zip(values).skip(1).map(|(column, value)| (column, i128::from(value - min))),
                );
                &{ sum }
            }
            Encoding::Whole(value) => value,
            Encoding::Unchosen => unreachable!("it has just been chosen"),
        };
        Expression::constant(offset).plus(sign, own)
    }

    /// 1 where `atom` holds, else 0.
    pub(super) fn truth(&mut self, atom: Atom) -> Expression {
        let x = atom.var();
        self.choose_encoding(x);
        let (min, max) = self.bounds(x);
        let (at_min, at_max) = (i64::from(atom.accepts(min)), i64::from(atom.accepts(max)));
        match (&self.encodings[x.index()], atom.relation()) {
            (Encoding::Switch(is_greater), _) => {
                Expression::constant(at_min).plus(at_max - at_min, is_greater)
            }
            (_, Relation::NotEqual | Relation::AtMost) => {
                Expression::constant(1).plus(-1, &self.truth(!atom))
            }
            (Encoding::ByValue { first, values }, relation) => {
                let from = values.partition_point(|&value| value < atom.value());
                let equal = usize::from(values.get(from) == Some(&atom.value()));
                let until = if relation == Relation::Equal { from + equal } else { values.len() };
                let mut sum = Expression::default();
                sum.terms.extend((from..until).map(|at| (first + at as u32, 1)));
                sum
            }
            (_, Relation::AtLeast) if at_min == at_max => Expression::constant(at_min),
            (_, Relation::Equal) if min == max || !(min..=max).contains(&atom.value()) => {
                Expression::constant(at_min)
            }
            _ => Expression::column(self.atom_column(atom)),
        }
    }

    /// The column of `x == v` or `x >= v`, tied to the value of `x` as well as linear rows can.
    fn atom_column(&mut self, atom: Atom) -> u32 {
        if let Some(&column) = self.atoms.get(&atom) {
            return column;
        }
        let column = self.program.add_column(Quantity::Indicator(atom), (0, 1));
        self.atoms.insert(atom, column);
        let (holds, value) = (Expression::column(column), atom.value());
        let (fails, (min, max)) = (Expression::constant(1).plus(-1, &holds), self.bounds(atom.var()));
        let (above, below) = (self.value(atom.var()).shifted(-value), self.value(-atom.var()).shifted(value));
        self.program.add_inequality(below.clone(), &fails);
        if atom.relation() == Relation::Equal {
            self.program.add_inequality(above.clone(), &fails);
        }
        if atom.relation() == Relation::AtLeast || value == max {
            self.program.add_inequality(above.shifted(1), &holds);
        } else if value == min {
            self.program.add_inequality(below.shifted(1), &holds);
        }
        column
    }

    /// The sum of `coefficient * variable`.
    pub(super) fn sum(&mut self, terms: impl IntoIterator<Item = (i128, IntVar)>) -> Expression {
        terms
            .into_iter()
            .fold(Expression::default(), |sum, (coefficient, x)| sum.plus(coefficient, &self.value(x)))
    }

    /// How many of `atoms` hold.
    pub(super) fn count(&mut self, atoms: impl IntoIterator<Item = Atom>) -> Expression {
        atoms.into_iter().fold(Expression::default(), |sum, atom| sum.plus(1, &self.truth(atom)))
    }
}
