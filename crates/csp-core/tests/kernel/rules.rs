//! Constraints that reach each part of the kernel, and random models of them.

use csp_core::*;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::Random;

#[derive(Clone, Debug)]
pub enum Rule {
    Differ(IntVar, IntVar),
    Precede(IntVar, IntVar),
    Clause(Vec<Atom>),
    /// `x + y <= z` as a propagator, with one of the four forms of reason.
    SumAtMost([IntVar; 3], u8),
    OnlyIf(Atom, Box<Rule>),
}

impl Constraint for Rule {
    fn scope(&self) -> Vec<IntVar> {
        match self {
            Self::Differ(x, y) | Self::Precede(x, y) => vec![*x, *y],
            Self::Clause(atoms) => atoms.iter().map(|atom| atom.var()).collect(),
            Self::SumAtMost(vars, _) => vars.to_vec(),
            Self::OnlyIf(guard, rule) => [vec![guard.var()], rule.scope()].concat(),
        }
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        match self {
            Self::Differ(..) => values[0] != values[1],
            Self::Precede(..) => values[0] <= values[1],
            Self::Clause(atoms) => atoms.iter().zip(values).any(|(atom, &value)| atom.accepts(value)),
            Self::SumAtMost(..) => values[0] + values[1] <= values[2],
            Self::OnlyIf(guard, rule) => !guard.accepts(values[0]) || rule.is_satisfied(&values[1..]),
        }
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        match self.clone() {
            Self::Differ(x, y) => to.not_equal(x, y),
            Self::Precede(x, y) => to.less_equal(x, y),
            Self::Clause(atoms) => to.clause(atoms),
            Self::SumAtMost([x, y, z], form) => to.add(NoMoreThanZero([x, y, -z], form)),
            Self::OnlyIf(guard, rule) => to.only_if(guard, |to| to.post(*rule))?,
        }
        Ok(())
    }
}

struct NoMoreThanZero([IntVar; 3], u8);

impl NoMoreThanZero {
    fn others(&self, term: usize) -> [IntVar; 2] {
        [1, 2].map(|step| self.0[(term + step) % 3])
    }
}

impl Propagator for NoMoreThanZero {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.0, Event::Min);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        for (term, &x) in self.0.iter().enumerate() {
            let others = self.others(term);
            let most = -cx.min(others[0]) - cx.min(others[1]);
            match self.1 {
                0 => cx.set_max(x, most, others.map(|y| y.at_least(cx.min(y)))),
                1 => cx.set_max(x, most, because(|why| others.iter().for_each(|&y| why.push_min(y)))),
                2 => cx.set_max(x, most, Lazy(term as u64)),
                _ => cx.set_max(x, most, Unexplained),
            }?;
        }
        Ok(if self.0.iter().map(|&x| cx.max(x)).sum::<i64>() <= 0 {
            Status::Entailed
        } else {
            Status::Fixpoint
        })
    }

    fn explain(&mut self, _: Atom, term: u64, why: &mut Why) {
        self.others(term as usize).into_iter().for_each(|y| why.push_min(y));
    }
}

pub fn draw_atom(x: IntVar, random: &mut Random) -> Atom {
    let value = random.random_range(0..4);
    [x.equals(value), x.differs(value), x.at_least(value), x.at_most(value)][random.random_range(0..4)]
}

/// A rule over different variables.
fn draw_rule(vars: &[IntVar], random: &mut Random) -> Rule {
    let plain: [IntVar; 4] = vars.choose_multiple_array(random).unwrap();
    let [x, y, z, w] = plain.map(|x| [x, x, x + 1, x - 1, 3 - x][random.random_range(0..5)]);
    let rule = match random.random_range(0..8) {
        0..3 => Rule::Differ(x, y),
        3 => Rule::Precede(x, y + 1),
        4..7 => Rule::Clause(
            [x, y, z][random.random_range(0..2)..].iter().map(|&x| draw_atom(x, random)).collect(),
        ),
        _ => Rule::SumAtMost([x, y, z + 3], random.random_range(0..4)),
    };
    if random.random_bool(0.2) { Rule::OnlyIf(draw_atom(w, random), Box::new(rule)) } else { rule }
}

/// Six variables, some of them too wide for one word.
pub fn draw_model(random: &mut Random) -> (Model, Vec<Rule>) {
    let mut model = Model::new();
    let vars = [(); 6].map(|()| match random.random_range(0..8) {
        0 => model.int_var([-70, 0, 1, 2, 3]),
        1 => model.int_var([0, 1, 2, 1 << 30]),
        2 => model.int_var(0..=1),
        _ => model.int_var(0..=3),
    });
    let rules: Vec<Rule> = (0..random.random_range(6..36)).map(|_| draw_rule(&vars, random)).collect();
    rules.iter().for_each(|rule| _ = model.post(rule.clone()));
    (model, rules)
}

/// Every solution, in lexicographic order, by the definitions alone.
pub fn brute_force(model: &Model) -> Vec<Solution> {
    let mut heads = vec![Vec::new()];
    for x in model.vars() {
        let is_last = |id: &&ConstraintId| model.scope(**id).iter().all(|y| y.index() <= x.index());
        let (domain, due): (_, Vec<_>) =
            (model.domain(x), model.constraints_on(x).iter().filter(is_last).collect());
        heads = heads
            .iter()
            .flat_map(|head| domain.values().map(|value| [&head[..], &[value]].concat()))
            .collect();
        heads.retain(|head| {
            let partial = Solution::from_iter(head.iter().copied());
            due.iter().all(|&&id| model.constraint(id).is_satisfied(&partial.values(model.scope(id))))
        });
    }
    heads.into_iter().map(Solution::from_iter).collect()
}

pub fn queens(n: i64) -> Model {
    let mut model = Model::new();
    let rows = model.int_vars(n as usize, 0..=n - 1);
    for (at, &x) in rows.iter().enumerate() {
        for (&y, distance) in rows[at + 1..].iter().zip(1..) {
            [0, distance, -distance].into_iter().for_each(|by| _ = model.post(NotEqual::new(x, y + by)));
        }
    }
    model
}
