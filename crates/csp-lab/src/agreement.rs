//! Finds settings that contradict each other, which means that one of them is wrong.

use std::collections::BTreeMap;

use crate::{Measured, Record};

/// Whether `proof` rules out what `other` found.
fn contradicts(proof: &Measured, other: &Measured) -> bool {
    let counts = |result: &Measured| matches!(result.goal.as_str(), "count" | "all");
    let count_is_exact = proof.complete && (counts(proof) && counts(other) || proof.goal == other.goal);
    let beats_the_optimum = match (proof.is_maximized, proof.objective, other.objective) {
        (Some(true), Some(optimum), Some(found)) => found > optimum,
        (Some(false), Some(optimum), Some(found)) => found < optimum,
        _ => false,
    };
    proof.status == "optimal" && beats_the_optimum
        || proof.status == "unsatisfiable" && matches!(other.status.as_str(), "satisfiable" | "optimal")
        || proof.status == "optimal" && other.status == "optimal" && proof.objective != other.objective
        || count_is_exact && (other.count > proof.count || other.complete && other.count != proof.count)
}

fn claim(record: &Record) -> String {
    let Measured { status, count, objective, complete, .. } = &record.result;
    let count = count.map(|count| format!(", count {}{count}", if *complete { "" } else { "at least " }));
    let objective = objective.map(|objective| {
        format!(", objective {}", record.result.first_goal.clone().unwrap_or(objective.to_string()))
    });
    format!(
        "[{}] says {status}{}{}",
        record.key.setting(""),
        count.unwrap_or_default(),
        objective.unwrap_or_default()
    )
}

/// A line for each instance on which two settings disagree.
pub fn disagreements(records: &[Record]) -> Vec<String> {
    let mut instances = BTreeMap::<String, Vec<&Record>>::new();
    records.iter().for_each(|record| instances.entry(record.key.instance()).or_default().push(record));
    let conflict = |(instance, runs): (String, Vec<&Record>)| {
        let mut pairs = runs.iter().flat_map(|a| runs.iter().map(move |b| (a, b)));
        let (a, b) = pairs.find(|(a, b)| contradicts(&a.result, &b.result))?;
        Some(format!("{instance}: {}, but {}", claim(a), claim(b)))
    };
    instances.into_iter().filter_map(conflict).collect()
}
