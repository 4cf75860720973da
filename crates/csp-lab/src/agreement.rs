//! Finds settings that contradict each other, which means that one of them is wrong.

use std::collections::BTreeMap;

use crate::{Ending, Measured, Record};

/// Whether the solution of `other`, which has been checked, shows that what `proof` claims is false.
pub(crate) fn refutes(other: &Measured, proof: &Measured) -> bool {
    let bound = if proof.status == "optimal" { proof.objective } else { proof.bound };
    let beats_the_bound = match (proof.is_maximized, bound, other.objective) {
        (Some(true), Some(bound), Some(found)) => found > bound,
        (Some(false), Some(bound), Some(found)) => found < bound,
        _ => false,
    };
    beats_the_bound
        || proof.status == "unsatisfiable" && matches!(other.status.as_str(), "satisfiable" | "optimal")
}

/// Whether `proof` rules out what `other` found.
fn contradicts(proof: &Measured, other: &Measured) -> bool {
    let counts = |result: &Measured| matches!(result.goal.as_str(), "count" | "all");
    let count_is_exact = proof.complete && (counts(proof) && counts(other) || proof.goal == other.goal);
    refutes(other, proof)
        || proof.status == "optimal" && other.status == "optimal" && proof.objective != other.objective
        || count_is_exact && (other.count > proof.count || other.complete && other.count != proof.count)
}

fn claim(record: &Record) -> String {
    let Measured { status, count, complete, bound, first_bound, .. } = &record.result;
    let count = count.map(|count| format!(", count {}{count}", if *complete { "" } else { "at least " }));
    let objective = record.result.shown().map(|objective| format!(", objective {objective}"));
    let bound = first_bound.clone().or(bound.map(|bound| bound.to_string())).filter(|_| status != "optimal");
    let details: String =
        [count, objective, bound.map(|bound| format!(", bound {bound}"))].into_iter().flatten().collect();
    format!("[{}] says {status}{details}", record.key.setting(""))
}

/// A line for each instance on which two settings disagree, or one disagrees with the model.
pub fn disagreements(records: &[Record]) -> Vec<String> {
    let mut instances = BTreeMap::<String, Vec<&Record>>::new();
    records.iter().for_each(|record| instances.entry(record.key.instance()).or_default().push(record));
    let conflict = |(instance, runs): (String, Vec<&Record>)| {
        if let Some(wrong) = runs.iter().find(|run| run.result.outcome == Ending::Wrong) {
            return Some(format!(
                "{instance}: [{}] is wrong: {}",
                wrong.key.setting(""),
                wrong.result.message
            ));
        }
        let mut pairs = runs.iter().flat_map(|a| runs.iter().map(move |b| (a, b)));
        let (a, b) = pairs.find(|(a, b)| contradicts(&a.result, &b.result))?;
        Some(format!("{instance}: {}, but {}", claim(a), claim(b)))
    };
    instances.into_iter().filter_map(conflict).collect()
}
