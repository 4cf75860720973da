//! Neighbourhoods: what to keep of a solution, so that search can change the rest.
//!
//! `choices` sets variables free that belong together, `routes` stretches of a tour, and `tasks` parts of a schedule.

mod choices;
mod precedences;
mod routes;
mod tasks;

use rand_pcg::Pcg64Mcg;

use crate::search::Plan;
use crate::{Atom, IntVar, Model, Solution};
use choices::Choices;
pub(crate) use precedences::Precedences;
use routes::Routes;
pub(crate) use tasks::Tasks;

/// What the variables that are set free have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nothing.
    Scattered,
    /// They follow each other in the model.
    Adjacent,
    /// They are the first or the last in the model, such as the end of a plan.
    Outermost,
    /// Their values are near each other.
    Window,
    /// They have one of a few values, such as the items of some bins.
    SameValues,
    /// Short constraints link them to a term of the cost, or to any variable.
    NearCost,
    Linked,
    /// They are in a few constraints of one shape, such as some rows of a rota.
    Family,
    /// All that have their least value are free, and some of the rest.
    Chosen,
    /// Stretches of a tour.
    Route,
    /// Tasks within a span of time, anywhere, or on one resource. The others keep their order, but not their starts.
    TimeSpan,
    AnyTasks,
    Resource,
}

/// What the kinds need to know of a model.
pub(crate) struct Structure {
    choices: Choices,
    routes: Routes,
    pub(crate) tasks: Tasks,
    pub(crate) precedences: Precedences,
}

impl Structure {
    pub(crate) fn new(model: &Model, plan: &Plan) -> Self {
        let tasks = Tasks::new(model);
        let precedences = Precedences::new(tasks.starts.clone());
        Self { choices: Choices::new(model, plan), routes: Routes::new(model), tasks, precedences }
    }

    /// The variables that neighbourhoods keep or set free.
    pub(crate) fn choices(&self) -> &[IntVar] {
        &self.choices.vars
    }

    /// The terms of the cost, each turned so that less is better, with its weight.
    pub(crate) fn cost_terms(&self) -> &[(f64, IntVar)] {
        &self.choices.cost_terms
    }

    pub(crate) fn kinds(&self) -> Vec<Kind> {
        use Kind::*;
        let mut kinds = vec![Scattered, Adjacent, Linked, Family, Outermost];
        kinds.extend((self.choices.cost_terms.len() > 1).then_some(NearCost));
        kinds.extend(if self.choices.are_mostly_switches { &[Chosen][..] } else { &[Window, SameValues] });
        kinds.extend((!self.routes.is_empty()).then_some(Route));
        kinds.extend(if self.tasks.starts.is_empty() { &[][..] } else { &[TimeSpan, AnyTasks, Resource] });
        kinds
    }

    /// The facts to keep of `solution`, if about `share` of it is set free. Also sets `precedences`.
    pub(crate) fn keep(
        &mut self,
        kind: Kind,
        share: f64,
        solution: &Solution,
        random: &mut Pcg64Mcg,
    ) -> Vec<Atom> {
        let (facts, order) = match kind {
            Kind::Route => (self.routes.keep(share, solution, random), Vec::new()),
            Kind::TimeSpan | Kind::AnyTasks | Kind::Resource => {
                self.tasks.keep(kind, share, solution, random)
            }
            _ => (self.choices.keep(kind, share, solution, random), Vec::new()),
        };
        self.precedences.set(order);
        facts
    }
}

/// How many of `count` things a share is. Changing one alone seldom helps.
fn part_of(count: usize, share: f64) -> usize {
    ((share * count as f64).ceil() as usize).max(2).min(count)
}
