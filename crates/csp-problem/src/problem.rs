//! A model with names.

use std::collections::HashSet;
use std::sync::Arc;

use csp_core::{Atom, Constraint, ConstraintId, IntVar, Model, ModelError, Stage, ValueSet};

use crate::Array;
use crate::array::size_of_shape;
use crate::spelling::counted;

/// What is asked of a problem. With serde, it reads as `search.goal` is written in a problem file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename = "goal", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// Any one solution.
    First,
    /// Every solution.
    All,
    /// The number of solutions.
    Count,
    /// A best solution.
    Best,
    /// Every best solution.
    AllBest,
    /// The domains that are left without search.
    Propagate,
}

/// Which rules an explanation may blame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Blame {
    #[default]
    Nothing,
    Rules,
    Laws,
}

/// A model whose variables and rules have names.
///
/// A constraint is posted in one of three ways, which differ only when the problem is [explained](crate::explain):
///
/// | With | For | Blamed |
/// |---|---|---|
/// | [`rule`](Self::rule) | What the user gave: a clue, a given, a rule of their own | First |
/// | [`law`](Self::law) | What every puzzle of the kind obeys | If the laws alone have no solution |
/// | `model.post` | What only defines a helper variable | Never |
#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// The variables and constraints.
    pub model: Model,
    /// The named variables, in the order in which they are printed.
    pub arrays: Vec<Array>,
    /// The goals that the model's objective stands for, the most important first. With none, it stands for itself.
    pub ranks: Vec<crate::Rank>,
    /// The rules that may be broken. Their costs are part of the objective.
    pub soft_rules: Vec<crate::SoftRule>,
    /// The variables that any order branches on first, unless the user names others.
    pub decisions: Vec<IntVar>,
    declared: HashSet<String>,
    constants: Vec<(String, i64)>,
    goal: Option<Goal>,
    may_break_symmetry: bool,
    stages: Vec<Stage>,
    insists_on_stages: bool,
    pub(crate) blame: Blame,
    /// Each rule that may be blamed, and the atom that switches it on.
    pub(crate) suspects: Vec<(String, Atom)>,
    /// If names are kept: each rule's, and the constraints posted for it.
    rules: Option<Vec<(String, Vec<ConstraintId>)>>,
}

impl Problem {
    /// An empty problem that may be asked anything: a puzzle states every one of its solutions.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty problem that will be asked only for `goal`, and get no rules but a puzzle's own. The puzzle may use
    /// that to [rule out solutions](Self::may_break_symmetry).
    pub fn for_goal(goal: Goal) -> Self {
        Self::for_file(Some(goal), false)
    }

    /// With no `goal`, it will be asked for one solution, or a best one. It `is_extended` if rules from elsewhere
    /// will follow the puzzle's own.
    pub fn for_file(goal: Option<Goal>, is_extended: bool) -> Self {
        let may_break_symmetry = matches!(goal, None | Some(Goal::First | Goal::Best)) && !is_extended;
        Self { goal, may_break_symmetry, ..Self::default() }
    }

    /// The goal, if the user named one.
    pub fn goal(&self) -> Option<Goal> {
        self.goal
    }

    /// Whether a puzzle may rule out solutions that mirror others: one is enough, and no other rule tells them apart.
    pub fn may_break_symmetry(&self) -> bool {
        self.may_break_symmetry
    }

    /// Whether its stages must be followed, rather than being advice.
    pub fn insists_on_stages(&self) -> bool {
        self.insists_on_stages
    }

    /// Whether it is stated to be explained. Any rule may then be dropped, so none may rely on another.
    pub fn is_explaining(&self) -> bool {
        self.blame != Blame::Nothing
    }

    /// Keeps the name of each rule from now on, for [`rule_names`](Self::rule_names).
    pub fn keep_rule_names(&mut self) {
        self.rules.get_or_insert_default();
    }

    /// Whether anything will read the names of rules.
    pub fn wants_names(&self) -> bool {
        self.is_explaining() || self.rules.is_some()
    }

    /// The constraints whose rules' names were kept, with those names.
    pub fn rule_names(&self) -> impl Iterator<Item = (ConstraintId, &str)> {
        self.rules.iter().flatten().flat_map(|(name, ids)| ids.iter().map(move |&id| (id, name.as_str())))
    }

    fn start_rule(&mut self, name: impl FnOnce() -> String) -> Atom {
        if let Some(rules) = &mut self.rules {
            rules.push((name(), Vec::new()));
        }
        Atom::TRUE
    }

    /// Adds an array of variables over the same values, and returns them with the last index running fastest.
    ///
    /// # Errors
    /// If the model can't hold them, or the name is taken.
    pub fn array(
        &mut self,
        name: &str,
        shape: &[usize],
        values: impl Into<ValueSet>,
    ) -> Result<Vec<IntVar>, ModelError> {
        let vars = self.model.int_vars(size_of_shape(shape), values);
        self.model.check()?;
        self.declare(name, shape, vars.clone())?;
        Ok(vars)
    }

    /// Names variables that the model already has, with the last index running fastest. Through the result, they can
    /// be given a [`Notation`](crate::Notation), or left out of solutions.
    ///
    /// ```
    /// use csp_problem::{Notation, Problem};
    ///
    /// let mut problem = Problem::new();
    /// let letters = vec![problem.model.int_var([97, 101]), problem.model.int_var(97..=122)];
    /// assert!(problem.declare("word", &[3], letters.clone()).is_err());
    /// problem.declare("word", &[2], letters)?.notation = Notation::Character;
    /// assert_eq!(problem.arrays[0].notation.show(101), "e");
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// If the shape does not hold exactly these variables, or the name is taken.
    pub fn declare(
        &mut self,
        name: &str,
        shape: &[usize],
        vars: Vec<IntVar>,
    ) -> Result<&mut Array, ModelError> {
        let at = self.arrays.len();
        if size_of_shape(shape) != vars.len() {
            let given = counted(vars.len(), "variable");
            return Err(ModelError::BadArguments(format!(
                "{name} has {given}, which don't fit the shape {shape:?}"
            )));
        } else if !self.declared.insert(name.to_owned()) {
            return Err(ModelError::BadArguments(format!("two arrays are named {name}; rename one")));
        }
        self.arrays.push(Array::new(name, shape, vars));
        Ok(&mut self.arrays[at])
    }

    /// Names a number, such as the size `n`, for rules that users add.
    pub fn constant(&mut self, name: &str, value: i64) {
        self.constants.push((name.to_owned(), value));
    }

    /// The numbers named so far.
    pub fn constants(&self) -> impl Iterator<Item = (&str, i64)> {
        self.constants.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The variables that make a solution, in the order in which they are printed.
    pub fn outputs(&self) -> impl Iterator<Item = IntVar> {
        self.arrays.iter().filter(|array| array.is_output).flat_map(|array| array.vars.iter().copied())
    }

    /// Posts something that the user gave. `name` is called only for an explanation.
    pub fn rule(&mut self, name: impl FnOnce() -> String, constraint: impl Constraint) {
        let switch = self.switch(name);
        self.post_if(switch, Arc::new(constraint));
    }

    /// Posts a rule that every puzzle of the kind obeys. `name` is called only for an explanation.
    pub fn law(&mut self, name: impl FnOnce() -> String, constraint: impl Constraint) {
        let switch = self.law_switch(name);
        self.post_if(switch, Arc::new(constraint));
    }

    /// Like [`switch`](Self::switch), for a [`law`](Self::law).
    pub fn law_switch(&mut self, name: impl FnOnce() -> String) -> Atom {
        if self.blame == Blame::Laws { self.suspect(name()) } else { self.start_rule(name) }
    }

    /// Starts a [`rule`](Self::rule) of several constraints. Give the result to [`post_if`](Self::post_if) with each.
    pub fn switch(&mut self, name: impl FnOnce() -> String) -> Atom {
        match self.blame {
            Blame::Nothing => self.start_rule(name),
            Blame::Rules => self.suspect(name()),
            Blame::Laws => Atom::FALSE,
        }
    }

    fn suspect(&mut self, name: String) -> Atom {
        let switch = self.model.bool_var().is_true();
        self.suspects.push((name, switch));
        switch
    }

    /// Posts a constraint that applies only where `switch` holds.
    pub fn post_if(&mut self, switch: Atom, constraint: Arc<dyn Constraint>) {
        match switch {
            Atom::TRUE => {
                let id = self.model.post_shared(constraint);
                if let Some((_, ids)) = self.rules.as_mut().and_then(|rules| rules.last_mut()) {
                    ids.push(id);
                }
            }
            Atom::FALSE => {}
            _ => _ = self.model.post(csp_constraints::conditional(switch, false, constraint)),
        }
    }

    /// Suggests how to search. The engine mixes it with its own methods, and drops it if the user names a heuristic.
    pub fn advise(&mut self, stages: impl IntoIterator<Item = Stage>) {
        (self.stages, self.insists_on_stages) = (stages.into_iter().collect(), false);
    }

    /// Says how to search. It is followed unless the user names an order.
    pub fn prescribe(&mut self, stages: impl IntoIterator<Item = Stage>) {
        (self.stages, self.insists_on_stages) = (stages.into_iter().collect(), true);
    }

    /// A solver for the problem as it stands, with its own strategy. The model's outputs become the problem's.
    pub fn solver(&mut self) -> csp_core::Solver {
        self.solver_for_file(false)
    }

    /// Like [`solver`](Self::solver), but drops mere advice if the user has named a heuristic.
    pub fn solver_for_file(&mut self, has_named_heuristic: bool) -> csp_core::Solver {
        if !self.outputs().eq(self.model.vars()) {
            let outputs: Vec<_> = self.outputs().collect();
            self.model.set_outputs(outputs);
        }
        let solver = csp_core::Solver::new(&self.model).decisions(self.decisions.clone());
        if has_named_heuristic && !self.insists_on_stages {
            return solver;
        }
        solver.stages(self.stages.clone()).free_search(!self.insists_on_stages)
    }
}
