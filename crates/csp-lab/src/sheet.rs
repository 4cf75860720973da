//! `runs.csv`.

use crate::Record;

/// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe leads.
fn as_text(text: &str) -> String {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// A row for each of the records of one experiment.
///
/// # Errors
/// If they differ in how many keys they vary, or `out` fails.
pub fn runs_csv(records: &[Record], out: impl std::io::Write) -> std::io::Result<()> {
    const COLUMNS: &str = "status count objective nodes failures seconds outcome complete checks propagations restarts \
        engine message version machine warnings setting bound seconds_to_best";
    fn cell(number: Option<impl ToString>) -> String {
        number.map(|number| number.to_string()).unwrap_or_default()
    }
    let mut writer = csv::Writer::from_writer(out);
    let keys = records.iter().take(1).flat_map(|record| &record.key.varied).map(|varied| varied.key.as_str());
    writer
        .write_record(["problem", "seed"].into_iter().chain(keys).chain(COLUMNS.split(' ')).map(as_text))?;
    for Record { key, result, version, machine, .. } in records {
        let start = [as_text(&key.problem), key.seed.to_string()];
        let answer = [
            as_text(&result.status),
            cell(result.count),
            result.first_goal.clone().unwrap_or_else(|| cell(result.objective)),
        ];
        let cost = [cell(result.nodes), cell(result.failures), format!("{:.6}", result.seconds)];
        let ending = [result.outcome.name().to_owned(), result.complete.to_string()];
        let cells = start.into_iter().chain(key.varied.iter().map(|varied| as_text(&varied.value)));
        let cells = cells.chain(answer).chain(cost).chain(ending);
        let cells = cells.chain([result.checks, result.propagations, result.restarts].map(cell));
        let words = [&result.engine, &result.message, version, machine, &result.warnings.join("; ")];
        let optimisation = [
            as_text(key.named.as_deref().unwrap_or(&key.setting(""))),
            result.first_bound.clone().unwrap_or_else(|| cell(result.bound)),
            cell(result.seconds_to_best().map(|seconds| format!("{seconds:.6}"))),
        ];
        writer.write_record(cells.chain(words.map(|text| as_text(text))).chain(optimisation))?;
    }
    writer.flush()
}
