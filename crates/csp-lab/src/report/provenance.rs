//! The tables of what went wrong, and of how the experiment was run.

use std::collections::{BTreeMap, BTreeSet};

use super::MOST_LISTED;
use super::table::Table;
use crate::{Record, Setup};

pub(super) fn unsolved(records: &[Record]) -> Table {
    let mut unsolved: Vec<&Record> = records.iter().filter(|record| !record.is_solved()).collect();
    // Crashes come before limits.
    unsolved.sort_by_key(|record| record.result.message.is_empty());
    let row = |Record { key, result, .. }: &Record| {
        vec![key.instance(), key.setting(""), result.outcome.name().to_owned(), result.message.clone()]
    };
    Table::new(["Run", "Setting", "Outcome", "Message"], unsolved.into_iter().map(row).collect(), 4)
}

fn seeds(records: &[Record]) -> String {
    let seeds = Vec::from_iter(BTreeSet::from_iter(records.iter().map(|record| record.key.seed)));
    let ranges = seeds.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, _, .., last] => format!("{first}..{last}"),
        _ => range.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
    });
    ranges.collect::<Vec<_>>().join(", ")
}

fn limit(record: &Record, value: fn(&Setup) -> Option<u64>, unit: &str) -> String {
    match record.setup.as_ref().map(value) {
        Some(Some(limit)) => format!("{limit} {unit}"),
        Some(None) => "none".to_owned(),
        None => "not recorded".to_owned(),
    }
}

fn clock(record: &Record) -> String {
    match record.setup.as_ref().is_some_and(|setup| setup.is_cpu_timed) {
        true => "CPU time of all processes, with starting and reading".to_owned(),
        false => "the time that the search took, by the clock".to_owned(),
    }
}

pub(super) fn conditions(records: &[Record]) -> Table {
    let distinct = |field: fn(&Record) -> String| {
        let values: BTreeSet<String> = records.iter().map(field).collect();
        let more = if values.len() > MOST_LISTED { "; ..." } else { "" };
        values.into_iter().take(MOST_LISTED).collect::<Vec<_>>().join("; ") + more
    };
    let rows = [
        ("Version", distinct(|record| format!("csp {}", record.version))),
        ("Machine", distinct(|record| record.machine.clone())),
        (
            "Time limit",
            distinct(|record| record.time_limit.map_or("none".to_owned(), |limit| format!("{limit} s"))),
        ),
        ("Node limit", distinct(|record| limit(record, |setup| setup.node_limit, "nodes"))),
        ("Memory limit", distinct(|record| limit(record, |setup| setup.memory_limit, "bytes"))),
        ("Seconds are", distinct(clock)),
        ("Seeds", seeds(records)),
        ("Problems", distinct(|record| record.key.unseeded())),
    ];
    Table::new(["What", "Value"], rows.map(|(name, value)| vec![name.to_owned(), value]).into(), 2)
}

/// The keys or the command behind each setting.
pub(super) fn settings(records: &[Record]) -> Table {
    let mut settings = BTreeMap::new();
    for Record { key, setup, .. } in records {
        settings.entry(key.setting("")).or_insert_with(|| {
            let varied = key.varied.iter().filter(|varied| varied.is_setting && !varied.value.is_empty());
            let own = setup.iter().flat_map(|setup| setup.keys.iter().cloned());
            let keys =
                Vec::from_iter(own.chain(varied.map(|varied| format!("{} = {}", varied.key, varied.value))));
            if keys.is_empty() { "nothing beyond the problem's own".to_owned() } else { keys.join("; ") }
        });
    }
    Table::new(["Setting", "Keys"], settings.into_iter().map(|(name, keys)| vec![name, keys]).collect(), 2)
}
