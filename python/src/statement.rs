//! All that a `Model` has been told, and the kind of problem that it is to the problem-file library.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use csp_core::{Answer, Atom, Cancel, IntVar, Model, Solver, Stop, ValueSet};
use csp_files::{Input, Kind, Report, Run};
use csp_problem::{Array, Goal, Notation, Problem, Puzzle};
use pyo3::prelude::*;
use rustc_hash::FxHashSet;

use crate::ModelError;
use crate::callbacks::Caller;
use crate::compile::Walk;
use crate::convert::{self, whole};
use crate::expr::Expr;
use crate::node::{Declaration, Form, Node};

const MOST_VARIABLES: usize = 10_000_000;

static MODELS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
struct Rule {
    condition: Arc<Node>,
    name: Option<Arc<str>>,
    cost: Option<Arc<Node>>,
}

/// Variables, rules and goals. A search works on a copy.
#[pyclass(module = "_cspsolver.native")]
#[derive(Clone)]
pub(crate) struct Statement {
    pub(crate) number: u64,
    /// The variables alone.
    model: Model,
    declarations: Vec<Arc<Declaration>>,
    names: Arc<FxHashSet<String>>,
    rules: Vec<Rule>,
    goals: Vec<Arc<Node>>,
    is_maximized: bool,
    hint: Vec<(IntVar, i64)>,
    assumptions: Vec<Arc<Node>>,
}

impl Statement {
    fn own(&self, node: Arc<Node>) -> PyResult<Arc<Node>> {
        node.check_model(self.number).map(|()| node)
    }
}

#[pymethods]
impl Statement {
    #[new]
    fn new() -> Self {
        Self {
            number: MODELS.fetch_add(1, Ordering::Relaxed) + 1,
            model: Model::new(),
            declarations: Vec::new(),
            names: Arc::default(),
            rules: Vec::new(),
            goals: Vec::new(),
            is_maximized: false,
            hint: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// Adds an array over the union of `ranges`, or with none given, of Booleans. Returns its variables.
    fn declare(
        &mut self,
        name: String,
        shape: Vec<usize>,
        ranges: Option<Vec<[Bound<PyAny>; 2]>>,
        is_output: bool,
    ) -> PyResult<Vec<Expr>> {
        let (is_boolean, count) =
            (ranges.is_none(), shape.iter().fold(1, |count: usize, &length| count.saturating_mul(length)));
        let range = |[low, high]: &[Bound<PyAny>; 2]| Ok(whole(low)?..=whole(high)?);
        let values =
            ranges.map_or(Ok(vec![0..=1]), |ranges| ranges.iter().map(range).collect::<PyResult<_>>())?;
        let values = ValueSet::from_ranges(values);
        if values.is_empty() && count > 0 {
            return Err(ModelError::new_err(format!(
                "{name} has no value to take; give its least value, then its greatest"
            )));
        } else if count > MOST_VARIABLES - self.model.vars().len() {
            return Err(ModelError::new_err(format!(
                "{name} takes the model past the limit of {MOST_VARIABLES} variables"
            )));
        } else if !Arc::make_mut(&mut self.names).insert(name.clone()) {
            return Err(ModelError::new_err(format!("the name {name:?} is already taken; choose another")));
        }
        let array = Arc::new(Declaration {
            name,
            shape,
            vars: self.model.int_vars(count, values),
            is_boolean,
            is_output,
        });
        self.declarations.push(array.clone());
        let node = |&x: &IntVar| Node {
            form: Form::Var(x, array.clone()),
            parts: Vec::new(),
            model: self.number,
            variables: x.index(),
            is_condition: is_boolean,
        };
        Ok(array.vars.iter().map(|x| Expr(node(x).into())).collect())
    }

    /// Adds a condition, or each of a list of them; or if any is at fault, none.
    fn add(
        slf: &Bound<Self>,
        conditions: &Bound<PyAny>,
        name: Option<&str>,
        cost: Option<&Bound<PyAny>>,
    ) -> PyResult<()> {
        // A generator may itself use the model, so that is borrowed only afterwards.
        let (is_single, cost) =
            (convert::scalar(conditions)?.is_some(), cost.map(convert::number).transpose()?);
        let (conditions, mut this) = (convert::flat(conditions)?, slf.try_borrow_mut()?);
        let cost = cost.map(|cost| this.own(cost)).transpose()?;
        let rule = |(at, condition)| {
            let name = name.map(|name| if is_single { name.into() } else { format!("{name}[{at}]").into() });
            Ok(Rule { condition: this.own(convert::as_condition(condition)?)?, name, cost: cost.clone() })
        };
        let rules: Vec<_> = conditions.into_iter().enumerate().map(rule).collect::<PyResult<_>>()?;
        this.rules.extend(rules);
        Ok(())
    }

    fn optimize(&mut self, goals: Vec<Bound<PyAny>>, is_maximized: bool) -> PyResult<()> {
        self.goals = goals.iter().map(|goal| self.own(convert::number(goal)?)).collect::<PyResult<_>>()?;
        self.is_maximized = is_maximized;
        Ok(())
    }

    fn assume(&mut self, conditions: Vec<Bound<PyAny>>) -> PyResult<()> {
        self.assumptions =
            conditions.iter().map(|item| self.own(convert::condition(item)?)).collect::<PyResult<_>>()?;
        Ok(())
    }

    fn hint(&mut self, values: Vec<[Bound<PyAny>; 2]>) -> PyResult<()> {
        let pair = |[variable, value]: &[Bound<PyAny>; 2]| match (
            &self.own(convert::number(variable)?)?.form,
            &convert::number(value)?.form,
        ) {
            (&Form::Var(x, _), &Form::Whole(value)) => Ok((x, value)),
            (&Form::Var(x, _), &Form::Truth(truth)) => Ok((x, truth.into())),
            _ => Err(ModelError::new_err(format!(
                "a hint gives a variable a whole number, unlike {variable}: {value}"
            ))),
        };
        self.hint = values.iter().map(pair).collect::<PyResult<_>>()?;
        Ok(())
    }

    fn __repr__(&self) -> String {
        format!("{} variables, {} rules", self.model.vars().len(), self.rules.len())
    }
}

/// A statement in one search. It is its own kind, which has no keys.
#[derive(Clone)]
pub(crate) struct Stated {
    pub(crate) statement: Arc<Statement>,
    pub(crate) caller: Arc<Caller>,
    pub(crate) stop: Cancel,
    /// Whether the question is which of the assumptions are to blame.
    pub(crate) seeks_core: bool,
}

fn fault(error: &csp_lang::Error, within: &dyn std::fmt::Display) -> csp_core::ModelError {
    if error.is_stop() {
        return csp_core::ModelError::Stopped(Stop::Cancelled);
    }
    let hint = error.hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
    csp_core::ModelError::BadArguments(format!("{error}{hint}\nin {within}"))
}

impl Stated {
    /// States the problem, but for the assumptions if their atoms are wanted, which it then returns.
    fn state_with(
        &self,
        problem: &mut Problem,
        wants_atoms: bool,
    ) -> Result<Vec<Atom>, csp_core::ModelError> {
        let (statement, should_stop, mut atoms) = (&*self.statement, || self.stop.is_cancelled(), Vec::new());
        problem.model = statement.model.clone();
        let mut walk = Walk::new(problem, self.caller.clone(), None, &should_stop);
        for Rule { condition, name, cost } in &statement.rules {
            let name = || name.as_deref().map_or_else(|| condition.to_string(), str::to_owned);
            let added = walk.operand(condition).and_then(|operand| match cost {
                None => walk.compiler.require_operand(name, operand),
                Some(cost) => {
                    walk.operand(cost).and_then(|cost| walk.compiler.prefer_operand(name(), operand, cost))
                }
            });
            added.map_err(|error| fault(&error, &name()))?;
        }
        for condition in &statement.assumptions {
            let added = walk.operand(condition).and_then(|operand| match wants_atoms {
                true => walk.compiler.atom(operand).map(|atom| atoms.push(atom)),
                false => walk.compiler.require_operand(|| condition.to_string(), operand),
            });
            added.map_err(|error| fault(&error, condition))?;
        }
        let has_only_costs =
            statement.goals.is_empty() && statement.rules.iter().any(|rule| rule.cost.is_some());
        let goals =
            statement.goals.iter().map(|goal| walk.operand(goal)).chain(has_only_costs.then(|| Ok(0.into())));
        (goals.collect::<Result<_, _>>())
            .and_then(|goals| {
                walk.compiler.optimize_operands(goals, statement.is_maximized && !has_only_costs)
            })
            .map_err(|error| fault(&error, &"the objective"))?;
        drop(walk);
        problem.arrays.extend(statement.declarations.iter().map(|declared| {
            let notation = if declared.is_boolean { Notation::Boolean } else { Notation::Number };
            let mut array =
                Array::new(&declared.name, &declared.shape, declared.vars.clone()).written_as(notation);
            array.is_output = declared.is_output;
            array
        }));
        Ok(atoms)
    }

    /// The places of some assumptions that can't hold together.
    fn core(&self) -> Result<Vec<usize>, csp_core::ModelError> {
        let mut problem = Problem::new();
        let atoms = self.state_with(&mut problem, true)?;
        match Solver::new(&problem.model).cancel_on(self.stop.clone()).incremental()?.solve(&atoms)? {
            Answer::Unsatisfiable(core) => {
                let mut core = FxHashSet::from_iter(core);
                Ok((0..atoms.len()).filter(|&at| core.remove(&atoms[at])).collect())
            }
            _ => Err(csp_core::ModelError::Stopped(Stop::TimeLimit)),
        }
    }
}

impl Puzzle for Stated {
    fn state(&self, problem: &mut Problem) -> Result<(), csp_core::ModelError> {
        self.state_with(problem, false).map(drop)
    }
}

#[derive(serde::Deserialize)]
pub(crate) struct NoKeys {}

impl Kind for Stated {
    const NAME: &'static str = "python";
    const SUMMARY: &'static str = "A Model";
    type Keys = NoKeys;
    type Puzzle = Self;

    fn read(&self, _: NoKeys, _: &Input) -> Result<Self, csp_files::Error> {
        Ok(self.clone())
    }

    /// A core comes as the conflict of the report, with places for names.
    fn answer(&self, _: &Self, _: &mut Run) -> Result<Option<Report>, csp_files::Error> {
        let core = match self.seeks_core.then(|| self.core()) {
            None => return Ok(None),
            Some(Err(csp_core::ModelError::Stopped(_))) => (0..self.statement.assumptions.len()).collect(),
            Some(core) => core?,
        };
        let mut report = Report::new(Goal::First, "generic", 0, true);
        report.conflict = Some(core.iter().map(usize::to_string).collect());
        Ok(Some(report))
    }

    fn hint(&self, _: &Self) -> Vec<(IntVar, i64)> {
        self.statement.hint.clone()
    }
}
