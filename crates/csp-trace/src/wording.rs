//! Variables, atoms and constraints in the file's names. A helper variable is written as what it stands for.

use std::sync::Arc;

use csp_core::{Atom, Comparison, Constraint, ConstraintId, Form, IntVar, Model, Relation};
use csp_problem::{Array, Notation, Problem, Rank};
use rustc_hash::FxHashMap;

use crate::rules::{OBJECTIVE, Rules};

/// How many helpers deep an expression is spelt out, and how many items of a list in it.
const DEEPEST: usize = 3;
const MOST_ITEMS: usize = 6;

pub(crate) struct Wording {
    model: Model,
    arrays: Vec<Array>,
    /// For the index of each variable that has a name, its array and its position there.
    positions: FxHashMap<usize, (usize, usize)>,
    rules: Rules,
    rank: Rank,
    /// The variables that constraints have made for themselves, and the part that each of their atoms switches on.
    owners: FxHashMap<usize, ConstraintId>,
    guarded: FxHashMap<Atom, Arc<dyn Constraint>>,
}

fn listed(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = (items.len() > MOST_ITEMS).then(|| "…".to_owned());
    items.take(MOST_ITEMS).chain(more).collect::<Vec<_>>().join(separator)
}

fn bracketed(text: String) -> String {
    let mut depth = 0;
    let is_compound = text.chars().any(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        letter == ' ' && depth == 0
    });
    if is_compound { format!("({text})") } else { text }
}

fn plus(text: String, constant: i128) -> String {
    match constant {
        _ if text.is_empty() => constant.to_string(),
        0 => text,
        1.. => format!("{text} + {constant}"),
        _ => format!("{text} - {}", constant.unsigned_abs()),
    }
}

/// `AllDifferent` as `all_different`.
fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_lowercase())
    });
    letters.collect()
}

impl Wording {
    pub(crate) fn new(problem: &Problem) -> Self {
        let mut positions = FxHashMap::default();
        for (index, array) in problem.arrays.iter().enumerate().rev() {
            positions.extend(array.vars.iter().enumerate().rev().map(|(at, x)| (x.index(), (index, at))));
        }
        Self {
            model: problem.model.clone(),
            arrays: problem.arrays.clone(),
            rules: Rules::new(problem, |var| positions.contains_key(&var)),
            positions,
            rank: problem.ranks.first().copied().unwrap_or_default(),
            owners: FxHashMap::default(),
            guarded: FxHashMap::default(),
        }
    }

    pub(crate) fn note_owner(&mut self, var: IntVar, owner: ConstraintId) {
        self.owners.insert(var.index(), owner);
    }

    pub(crate) fn note_guarded(&mut self, part: Arc<dyn Constraint>) {
        if let Form::Conditional { condition, .. } = part.form()
            && condition.var().index() > self.model.vars().len()
        {
            self.guarded.entry(condition).or_insert_with(|| part.clone());
        }
    }

    /// A value of the objective, in the user's units.
    pub(crate) fn objective(&self, value: i64) -> String {
        self.rank.show(value).to_string()
    }

    /// The name of the rule that a constraint is part of, or else what it says.
    pub(crate) fn rule(&self, id: ConstraintId) -> String {
        self.rules.name(id).map_or_else(|| self.constraint(&**self.model.constraint(id), 1), str::to_owned)
    }

    pub(crate) fn defines_objective(&self, id: ConstraintId) -> bool {
        self.rules.name(id) == Some(OBJECTIVE)
    }

    pub(crate) fn atom(&self, atom: Atom) -> String {
        self.condition(atom, 0)
    }

    pub(crate) fn clause(&self, atoms: &[Atom]) -> String {
        listed(atoms.iter().map(|&atom| self.atom(atom)), " or ")
    }

    /// What an atom is about, and what it says of that: `x[2]` and `≠ 5`.
    pub(crate) fn halves(&self, atom: Atom) -> (String, String) {
        match (self.meaning(atom, 0), self.meaning(!atom, 0)) {
            (Some(text), _) => (bracketed(text), "= true".to_owned()),
            (_, Some(text)) => (bracketed(text), "= false".to_owned()),
            _ => self.comparison(atom, 0),
        }
    }

    fn condition(&self, atom: Atom, depth: usize) -> String {
        let denial = || Some(format!("not ({})", self.meaning(!atom, depth)?));
        self.meaning(atom, depth).or_else(denial).unwrap_or_else(|| {
            let (subject, rest) = self.comparison(atom, depth);
            format!("{subject} {rest}")
        })
    }

    /// The constraint that an atom of a Boolean helper stands for.
    fn meaning(&self, atom: Atom, depth: usize) -> Option<String> {
        if atom.var().index() == 0 {
            return Some(atom.accepts(0).to_string());
        }
        let is_same = |other: Atom| [0, 1].iter().all(|&value| other.accepts(value) == atom.accepts(value));
        let spellings = [atom.var().at_least(1), atom.var().at_most(0)];
        let guarded =
            spellings.iter().filter(|&&other| is_same(other)).find_map(|other| self.guarded.get(other));
        let part = guarded.or_else(|| Some(self.model.constraint(self.rules.definition(atom.var())?)))?;
        match part.form() {
            Form::Conditional { condition, constraint, .. } if is_same(condition) => {
                Some(self.constraint(constraint, depth + 1))
            }
            _ => None,
        }
    }

    fn comparison(&self, atom: Atom, depth: usize) -> (String, String) {
        let (x, name, notation) = self.view(atom.var(), depth);
        let (mut relation, mut value) = (atom.relation(), atom.value());
        let bounds =
            (x.index() <= self.model.vars().len()).then(|| self.model.bounds(atom.var()).into_inner());
        if let Some((low, high)) =
            bounds.filter(|&(low, high)| high - low == 1 && atom.accepts(low) != atom.accepts(high))
        {
            (relation, value) = (Relation::Equal, if atom.accepts(low) { low } else { high });
        } else if let Some((low, high)) = bounds
            && [(Relation::AtMost, low), (Relation::AtLeast, high)].contains(&(relation, value))
        {
            relation = Relation::Equal;
        }
        let sign = match (relation, x.parts().0 > 0) {
            (Relation::Equal, _) => '=',
            (Relation::NotEqual, _) => '≠',
            (Relation::AtLeast, true) | (Relation::AtMost, false) => '≥',
            _ => '≤',
        };
        (name, format!("{sign} {}", notation.show(atom.var().equals(value).value_for(x))))
    }

    /// The shift or negation of the plain `var` that has a name or a definition, with that and its notation.
    fn view(&self, var: IntVar, depth: usize) -> (IntVar, String, &Notation) {
        if let Some(&(array, at)) = self.positions.get(&var.index()) {
            let array = &self.arrays[array];
            return (array.vars[at], array.name_at(array.shape.len(), at), &array.notation);
        }
        let objective = self.model.objective().map(|objective| objective.var());
        let (x, name) = match (objective, self.rules.definition(var), self.owners.get(&var.index())) {
            (Some(x), ..) if x.index() == var.index() && self.rank == Rank::default() => {
                (x, "objective".to_owned())
            }
            _ if depth >= DEEPEST => (var, "…".to_owned()),
            (_, Some(id), _) => self.definition(var, id, depth + 1),
            (.., Some(&owner)) => (var, format!("part {} of “{}”", var.index(), self.rule(owner))),
            _ => (var, format!("unnamed variable {}", var.index())),
        };
        (x, name, &Notation::Number)
    }

    /// A shift or negation of the helper `var`, and the expression that `id` makes it equal to.
    fn definition(&self, var: IntVar, id: ConstraintId, depth: usize) -> (IntVar, String) {
        let term = |x: IntVar| self.term(x, depth);
        let list = |vars: &[IntVar]| listed(vars.iter().map(|&x| term(x)), ", ");
        let infix = |x, sign, y| format!("{} {sign} {}", bracketed(term(x)), bracketed(term(y)));
        match self.model.constraint(id).form() {
            Form::Product { x, y, result } => (result, infix(x, '*', y)),
            Form::Quotient { dividend, divisor, result } => (result, infix(dividend, '/', divisor)),
            Form::Remainder { dividend, divisor, result } => (result, infix(dividend, '%', divisor)),
            Form::Power { base, exponent, result } => (result, infix(base, '^', exponent)),
            Form::Maximum { vars, result } if result.parts().0 < 0 => {
                (-result, format!("min({})", listed(vars.iter().map(|&x| term(-x)), ", ")))
            }
            Form::Maximum { vars: &[x, y], result } if x == -y => (result, format!("abs({})", term(x))),
            Form::Maximum { vars, result } => (result, format!("max({})", list(vars))),
            Form::Element { array, index, result } => (result, format!("[{}][{}]", list(array), term(index))),
            Form::Count { vars, value, total } => {
                (total, format!("count([{}], {})", list(vars), term(value)))
            }
            Form::CountTrue { atoms, total } => (
                total,
                format!("sum([{}])", listed(atoms.iter().map(|&atom| self.condition(atom, depth)), ", ")),
            ),
            Form::Conditional { .. } => (var, format!("({})", self.condition_of(var, depth))),
            Form::Linear { terms, constant, .. } => {
                let own = terms.iter().find(|term| term.1 == var).map_or(1, |term| term.0);
                let others = terms.iter().filter(|term| term.1 != var).map(|&(factor, x)| (-own * factor, x));
                (var, plus(self.sum(others, depth), own * constant))
            }
            _ => {
                let inputs: Vec<_> =
                    self.model.scope(id).iter().copied().filter(|x| x.index() != var.index()).collect();
                (var, format!("{}({})", snake_case(self.model.constraint(id).name()), list(&inputs)))
            }
        }
    }

    /// What it means that the Boolean helper `var` is 1.
    fn condition_of(&self, var: IntVar, depth: usize) -> String {
        let denial = || Some(format!("not ({})", self.meaning(var.at_most(0), depth - 1)?));
        self.meaning(var.at_least(1), depth - 1).or_else(denial).unwrap_or_else(|| "…".to_owned())
    }

    fn term(&self, x: IntVar, depth: usize) -> String {
        let (sign, var, offset) = x.parts();
        if x.index() == 0 {
            return offset.to_string();
        }
        let (view, name, _) = self.view(var, depth);
        let (factor, shift) = (sign * view.parts().0, i128::from(view.parts().2));
        let name = if factor < 0 { format!("-{}", bracketed(name)) } else { name };
        plus(name, i128::from(offset) - i128::from(factor) * shift)
    }

    fn sum(&self, terms: impl Iterator<Item = (i128, IntVar)>, depth: usize) -> String {
        let product = |&(factor, x): &(i128, IntVar)| match factor {
            1 => self.term(x, depth),
            -1 => format!("-{}", bracketed(self.term(x, depth))),
            _ => format!("{factor} * {}", bracketed(self.term(x, depth))),
        };
        listed(terms.collect::<Vec<_>>().iter().map(product), " + ").replace(" + -", " - ")
    }

    fn constraint(&self, constraint: &dyn Constraint, depth: usize) -> String {
        match constraint.form() {
            _ if depth > DEEPEST => "…".to_owned(),
            Form::Clause(atoms) => listed(atoms.iter().map(|&atom| self.condition(atom, depth)), " or "),
            Form::AllDifferent(&[x, y]) => format!("{} ≠ {}", self.term(x, depth), self.term(y, depth)),
            Form::Conditional { condition, is_equivalence, constraint } => {
                let arrow = if is_equivalence { "<->" } else { "->" };
                format!(
                    "{} {arrow} {}",
                    self.condition(condition, depth),
                    self.constraint(constraint, depth + 1)
                )
            }
            Form::Linear { terms, comparison, constant } => {
                let side = |sign: i128| {
                    let own = terms.iter().filter(|term| term.0.signum() == sign);
                    self.sum(own.map(|&(factor, x)| (factor.abs(), x)), depth)
                };
                let (left, right) = (side(1), side(-1));
                let on_left = if right.is_empty() { 0 } else { (-constant).max(0) };
                let sign = match comparison {
                    Comparison::AtMost => '≤',
                    Comparison::Equal => '=',
                    Comparison::NotEqual => '≠',
                };
                format!("{} {sign} {}", plus(left, on_left), plus(right, constant + on_left))
            }
            _ => {
                let scope = listed(constraint.scope().into_iter().map(|x| self.term(x, depth)), ", ");
                format!("{}({scope})", snake_case(constraint.name()))
            }
        }
    }
}
