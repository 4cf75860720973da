//! Variables without bounds. The engine needs bounds, so such a variable gets those that its constraints imply, and
//! is otherwise *cut* to [`UNBOUNDED_LIMIT`].

mod inference;
mod search;
mod systems;

use csp_core::{IntVar, MAX_VALUE, Model, Objective, ValueSet};

use crate::Interval;
use inference::Bounds;
use systems::Systems;

/// A variable that is declared without bounds, and gets none from its constraints, lies within this far of 0.
pub const UNBOUNDED_LIMIT: i64 = 1 << 60;

/// The variables of a model that were declared without bounds.
///
/// ```
/// use csp_constraints::Compare;
/// use csp_core::{Model, Solver};
/// use csp_expr::Unbounded;
///
/// let (mut model, mut unbounded) = (Model::new(), Unbounded::default());
/// let x = unbounded.int_var(&mut model, i64::MIN..=i64::MAX);
/// model.post((3 * x).no_less_than(20));
/// let cut = unbounded.tighten(&mut model).unwrap();
/// assert_eq!(*model.bounds(x).start(), 7);
///
/// model.minimize(x);
/// assert!(cut.proves(1, Solver::new(&model).best()?.objective));
/// model.maximize(x);
/// assert!(!cut.proves(1, Solver::new(&model).best()?.objective));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Unbounded {
    /// Each variable, and the values that it was declared with.
    vars: Vec<(IntVar, ValueSet)>,
}

/// The bounds of a set, of which one past [`MAX_VALUE`] counts as none.
fn bounds_of(values: &ValueSet) -> Interval {
    let (min, max) = values.bounds().unwrap_or((1, 0));
    let low = if min < -MAX_VALUE { Interval::ALL } else { Interval::at_least(min.into()) };
    if max > MAX_VALUE { low } else { low.intersection(Interval::at_most(max.into())) }
}

/// The values of a variable with these bounds, once it is cut.
fn within_cut(bounds: Interval) -> ValueSet {
    let end = |end: Option<i128>, cut: i64| {
        end.map_or(cut, |end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    };
    (end(bounds.low(), -UNBOUNDED_LIMIT)..=end(bounds.high(), UNBOUNDED_LIMIT)).into()
}

impl Unbounded {
    /// Adds a variable to `model`. It has no bound on a side where `values` go past [`MAX_VALUE`].
    pub fn int_var(&mut self, model: &mut Model, values: impl Into<ValueSet>) -> IntVar {
        let values = values.into();
        let bounds = bounds_of(&values);
        if bounds.size().is_some() {
            return model.int_var(values);
        }
        let x = model.int_var(values.intersection(&within_cut(bounds)));
        self.vars.push((x, values));
        x
    }

    /// Whether every variable was declared with bounds.
    pub fn is_empty(&self) -> bool {
        self.vars.is_empty()
    }

    /// Gives the variables the bounds that the constraints imply. Call it once `model` has all its constraints and its
    /// objective. Returns `None` if that leaves no variable cut.
    pub fn tighten(&self, model: &mut Model) -> Option<Cut> {
        if self.is_empty() {
            return None;
        }
        let mut bounds = Bounds::new(model, self);
        bounds.infer(model);
        let cut = self.cut(model, &bounds);
        for x in model.vars() {
            if bounds.of(x) != model.bounds(x).into() {
                model.restrict(x, within_cut(bounds.of(x)));
            }
        }
        cut
    }

    /// Whether any constraints of `model` that have no solution within the cut have none at all, even without the
    /// bounds that the other constraints imply.
    pub fn allows_explanations(&self, model: &Model) -> bool {
        Systems::new(model, self, &Bounds::new(model, self)).is_some_and(|systems| systems.have_room_for(0))
    }

    fn cut(&self, model: &Model, bounds: &Bounds) -> Option<Cut> {
        let vars: Vec<IntVar> = self.vars.iter().map(|&(x, _)| x).filter(|&x| bounds.is_open(x)).collect();
        let has_no_solution = model.vars().any(|x| bounds.of(x).is_empty());
        if vars.is_empty() || has_no_solution {
            return None;
        }
        let systems = Systems::new(model, self, bounds);
        let is_ample = systems.is_some_and(|systems| systems.have_room_for(1 << 40));
        let bounding =
            model.objective().filter(|_| !is_ample).and_then(|objective| bounding(objective, model, bounds));
        Some(Cut { vars, systems, bounding })
    }
}

/// Values of the objective so good that they give every variable bounds.
fn bounding(objective: Objective, model: &Model, bounds: &Bounds) -> Option<Interval> {
    let mut bounds = bounds.clone();
    let as_good_as = |bits: u32| {
        let costs = Interval::at_most(1 << bits);
        if matches!(objective, Objective::Maximize(_)) { -costs } else { costs }
    };
    [58, 48, 40, 32, 24, 16, 8, 0].map(as_good_as).into_iter().find(|&values| {
        bounds.limit(objective.var(), values);
        bounds.infer(model);
        !model.vars().any(|x| bounds.is_open(x))
    })
}

/// The variables that were cut, and what is known of the solutions beyond.
#[derive(Clone, Debug)]
pub struct Cut {
    vars: Vec<IntVar>,
    systems: Option<Systems>,
    /// The objective's values at which every variable has bounds.
    bounding: Option<Interval>,
}

impl Cut {
    /// The variables. There is at least one.
    pub fn vars(&self) -> &[IntVar] {
        &self.vars
    }

    /// Whether a complete search within the cut, which found `count` solutions, holds of all integers: that there is
    /// no other solution, or with an `optimum`, no better one.
    pub fn proves(&self, count: u128, optimum: Option<i64>) -> bool {
        // "Better than this" is one more row. And solutions that run past the cut take small steps to get there, so
        // the search would have counted more of them.
        let extra = count.saturating_add(optimum.unwrap_or(0).unsigned_abs().into());
        self.systems.is_some_and(|systems| systems.have_room_for(extra))
            || self.bounding.zip(optimum).is_some_and(|(values, optimum)| values.contains(optimum))
    }
}
