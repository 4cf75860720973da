//! The kit accepts a correct propagator, and names what is wrong with each faulty one.

use csp_constraints::all_different;
use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Propagator, Status, Strength,
    Subscriptions,
};
use csp_testkit::{Check, FaultKind};

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    PrunesTooMuch,
    PrunesOneSide,
    AllowsEquality,
    ReasonTooWeak,
    ReasonNotTrue,
}

#[derive(Clone, Copy)]
struct Less(IntVar, IntVar, Flaw);

impl Constraint for Less {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.0, self.1]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0] < values[1]
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(*self);
        Ok(())
    }
}

impl Propagator for Less {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.0, self.1], Event::Bounds);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self(x, y, flaw) = *self;
        let gap = 1 + i64::from(flaw == Flaw::PrunesTooMuch) - i64::from(flaw == Flaw::AllowsEquality);
        let error = i64::from(flaw == Flaw::ReasonNotTrue) - i64::from(flaw == Flaw::ReasonTooWeak);
        cx.set_min(y, cx.min(x) + gap, [x.at_least(cx.min(x) + error)])?;
        if flaw != Flaw::PrunesOneSide {
            cx.set_max(x, cx.max(y) - gap, [y.at_most(cx.max(y))])?;
        }
        Ok(Status::Again)
    }
}

fn fault_of(flaw: Flaw) -> Option<FaultKind> {
    // Two views of one huge variable would creep, since this propagator offers no relaxation.
    let distinct = |x: &[IntVar]| if x[0].index() == x[1].index() { IntVar::constant(0) } else { x[1] };
    Check::new(2)
        .claims(Strength::Bounds)
        .run(|x| Less(x[0], distinct(x), flaw))
        .err()
        .map(|fault| fault.kind)
}

#[test]
fn a_correct_propagator_passes() {
    assert_eq!(fault_of(Flaw::None), None);
}

#[test]
fn pruning_too_much_loses_a_solution() {
    assert_eq!(fault_of(Flaw::PrunesTooMuch), Some(FaultKind::LostSolution));
}

#[test]
fn pruning_too_little_misses_the_claimed_consistency() {
    assert_eq!(fault_of(Flaw::PrunesOneSide), Some(FaultKind::TooWeak));
}

#[test]
fn accepting_a_broken_assignment_invents_a_solution() {
    assert_eq!(fault_of(Flaw::AllowsEquality), Some(FaultKind::InventedSolution));
}

#[test]
fn false_reasons_are_caught() {
    assert_eq!(fault_of(Flaw::ReasonTooWeak), Some(FaultKind::FalseReason));
    assert_eq!(fault_of(Flaw::ReasonNotTrue), Some(FaultKind::FalseReason));
}

#[test]
fn a_constraint_of_the_library_passes() {
    Check::new(4).claims(Strength::Domain).run(|x| all_different(x.to_vec())).unwrap();
}

#[test]
fn a_range_that_cannot_be_drawn_from_is_refused() {
    for (least, greatest) in [(1, 0), (0, i64::MAX)] {
        let fault = Check::over([least..=greatest]).run(|x| x[0].equals(0)).unwrap_err();
        assert_eq!(fault.kind, FaultKind::Refused);
    }
}
