//! Propagates the root, then tries both values of each variable that has two (Savelsbergh, 1994). A value that fails
//! goes, and so does whatever both values rule out.

use crate::engine::Engine;
use crate::state::Cause;
use crate::{Atom, Conflict, IntVar, ModelError, Stop, ValueSet};

/// The work allowed for the root, and then for probing: this much, and so much for each unit of the model's size.
/// That keeps presolve linear.
const LEAST_WORK: u64 = 1 << 18;
const ROOT_WORK_PER_SIZE: u64 = 200;
const PROBING_WORK_PER_SIZE: u64 = 20;

/// The values left to each of the model's variables, unless it has no solution.
pub(super) fn narrow_domains(mut engine: Engine) -> Result<Option<Vec<ValueSet>>, ModelError> {
    engine.work_limit = LEAST_WORK + ROOT_WORK_PER_SIZE * engine.size;
    if engine.fixpoint().is_ok() {
        engine.work_limit = engine.state.work + LEAST_WORK + PROBING_WORK_PER_SIZE * engine.size;
        _ = engine.model.vars().try_for_each(|x| probe(&mut engine, x));
    }
    // What held at the root when the work ran out is still true.
    engine.backtrack(0);
    if let Some(stop) = engine.stop.filter(|&stop| stop != Stop::NodeLimit) {
        return Err(ModelError::Stopped(stop));
    }
    let values = |var| engine.state.domains.value_set(IntVar::at(var));
    Ok((!engine.is_refuted).then(|| (0..engine.model.0.domains.len()).map(values).collect()))
}

fn probe(engine: &mut Engine, x: IntVar) -> Result<(), Conflict> {
    if engine.state.domains.size(x) != 2 {
        return Ok(());
    }
    let low = x.at_most(engine.state.domains.min(x));
    let implied = match (bounds_under(low, engine)?, bounds_under(!low, engine)?) {
        (None, _) => vec![!low],
        (_, None) => vec![low],
        (Some(first), Some(second)) => {
            let weaker = |bound: &Atom| {
                let at = second.binary_search_by_key(&bound.side, |other| other.side).ok()?;
                Some(second[at].min(*bound))
            };
            first.iter().filter_map(weaker).collect()
        }
    };
    implied.into_iter().try_for_each(|atom| engine.apply(atom, Cause::Unrecorded))?;
    engine.fixpoint()
}

/// The bounds of each variable that `atom` narrows, in order, or `None` if it fails.
fn bounds_under(atom: Atom, engine: &mut Engine) -> Result<Option<Vec<Atom>>, Conflict> {
    engine.state.push_level();
    let survives = engine.apply(atom, Cause::Decision).and_then(|()| engine.fixpoint()).is_ok();
    engine.check_not_stopped().map_err(|_| Conflict(()))?;
    let domains = &engine.state.domains;
    let bounds = survives.then(|| {
        let narrowed =
            domains.narrowed_since(engine.state.trail_start(1)).map(|var| IntVar::at(var as usize));
        let mut bounds: Vec<Atom> =
            narrowed.flat_map(|y| [y.at_least(domains.min(y)), y.at_most(domains.max(y))]).collect();
        bounds.sort_unstable();
        bounds
    });
    engine.backtrack(0);
    Ok(bounds)
}
