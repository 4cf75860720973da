//! The learner's next decision: assumptions first, then the run's preferences, then the driver's choice, and
//! then activity or the model's order.

use super::{Driver, Learner, Order, Run};
use crate::Atom;

pub(super) struct Decisions {
    /// The first decisions, one to a level.
    pub(super) assumptions: Vec<Atom>,
    run: Run,
    /// How many preferences have been looked at, and the level of the last that was decided.
    preferences_read: usize,
    preference_level: usize,
    /// The guide's cursor at each level.
    cursors: Vec<u32>,
    /// Each variable's value in the best solution.
    pub(super) best_values: Vec<i64>,
    /// Activity picks only the variable, and the first stage says how to branch on it.
    has_value_order: bool,
    branches: Vec<Atom>,
}

impl Decisions {
    pub(super) fn new(has_value_order: bool) -> Self {
        Self {
            assumptions: Vec::new(),
            run: Run::default(),
            preferences_read: 0,
            preference_level: 0,
            cursors: vec![0],
            best_values: Vec::new(),
            has_value_order,
            branches: Vec::new(),
        }
    }

    pub(super) fn begin(&mut self, run: Run) {
        (self.run, self.preferences_read, self.preference_level) = (run, 0, 0);
    }

    pub(super) fn push_level(&mut self) {
        self.cursors.push(self.cursors[self.cursors.len() - 1]);
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        self.cursors.truncate(level + 1);
        if self.has_undone_preference(level) {
            self.preferences_read = 0;
        }
    }

    pub(super) fn has_undone_preference(&self, level: usize) -> bool {
        level < self.preference_level
    }
}

impl Learner {
    /// `None` at a solution. Only an assumption can be true or false already.
    pub(super) fn next_decision(&mut self, driver: &mut dyn Driver) -> Option<Atom> {
        let (level, domains, decisions) =
            (self.engine.state.level(), &self.engine.state.domains, &mut self.decisions);
        if let Some(&assumption) = decisions.assumptions.get(level) {
            return Some(assumption);
        }
        while let Some(&preference) = decisions.run.preferences.get(decisions.preferences_read) {
            decisions.preferences_read += 1;
            if !domains.holds(preference) && !domains.holds(!preference) {
                decisions.preference_level = level + 1;
                return Some(preference);
            }
        }
        let chosen = driver.decide(&self.guide.node(&self.engine));
        if let Some(atom) = chosen.filter(|&atom| !domains.holds(atom) && !domains.holds(!atom)) {
            return Some(atom);
        }
        decisions.branches.clear();
        if decisions.run.order == Order::Activity
            && let Some(literal) = self.activity.select(&mut self.engine.state)
        {
            return Some(self.choose_side(self.engine.state.literals.atom(literal)));
        }
        self.guide.choose(&mut self.engine, &mut decisions.cursors[level], &mut decisions.branches)?;
        decisions.branches.first().copied()
    }

    /// What to decide about an active atom, which comes with the sign that it last had.
    fn choose_side(&mut self, saved: Atom) -> Atom {
        let (var, decisions) = (saved.side.var(), &mut self.decisions);
        // A constraint's own variable may be far too wide to try value by value.
        if decisions.has_value_order && var < self.engine.model.0.domains.len() {
            self.guide.branch_on(saved.var(), 0, &self.engine, &mut decisions.branches);
            return decisions.branches.first().copied().unwrap_or(saved);
        }
        // Staying near the best solution finds better ones, and saved signs prove more, so they take turns.
        let follows_best = self.stats.restarts % 4 < 2;
        match decisions.best_values.get(var) {
            Some(&value) if follows_best && !saved.accepts(value) => !saved,
            _ => saved,
        }
    }
}
