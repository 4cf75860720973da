//! Solutions, the closing status and statistics, as the FlatZinc specification has them.

use std::io::{self, Write};
use std::time::Duration;

use csp_core::{Model, Outcome, Solution, Verdict};

use crate::FlatZinc;

impl FlatZinc {
    /// Writes the outputs, and the line that ends a solution.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_solution(&self, solution: &Solution, out: &mut impl Write) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        for output in &self.outputs {
            out.write_all(output.name.as_bytes())?;
            out.write_all(b" = ")?;
            let is_array = !output.indices.is_empty();
            if is_array {
                write!(out, "array{}d(", output.indices.len())?;
                output
                    .indices
                    .iter()
                    .try_for_each(|range| write!(out, "{}..{}, ", range.start(), range.end()))?;
                out.write_all(b"[")?;
            }
            for (at, value) in output.vars.iter().map(|&x| solution.value(x)).enumerate() {
                let text = if !output.is_boolean {
                    digits.format(value)
                } else if value == 0 {
                    "false"
                } else {
                    "true"
                };
                out.write_all(if at == 0 { b"" } else { b", " })?;
                out.write_all(text.as_bytes())?;
            }
            out.write_all(if is_array { b"]);\n" } else { b";\n" })?;
        }
        out.write_all(b"----------\n")
    }
}

/// Writes the line that says how the search ended, if one is due.
///
/// # Errors
/// Those of `out`.
pub fn write_status(outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    out.write_all(match outcome.verdict {
        Verdict::Unsatisfiable => b"=====UNSATISFIABLE=====\n",
        Verdict::Unknown => b"=====UNKNOWN=====\n",
        _ if outcome.complete => b"==========\n",
        _ => b"",
    })
}

/// Writes the `%%%mzn-stat` lines of a search of `model`, which took `reading` to load.
///
/// # Errors
/// Those of `out`.
pub fn write_statistics(
    model: &Model,
    outcome: &Outcome,
    reading: Duration,
    out: &mut impl Write,
) -> io::Result<()> {
    let stats = &outcome.stats;
    let booleans = model.vars().filter(|&x| model.bounds(x) == (0..=1)).count() as u64;
    let counts = [
        ("variables", model.vars().len() as u64),
        ("intVariables", model.vars().len() as u64 - booleans),
        ("boolVariables", booleans),
        ("propagators", stats.propagators),
        ("propagations", stats.propagations),
        ("solutions", stats.solutions),
        ("nodes", stats.nodes),
        ("failures", stats.failures),
        ("restarts", stats.restarts),
        ("nogoods", stats.nogoods),
        ("peakDepth", stats.profile.len().saturating_sub(1) as u64),
        ("work", stats.work),
    ];
    let objective = [("objective", outcome.objective), ("objectiveBound", outcome.bound)];
    let times = [("initTime", reading), ("solveTime", stats.elapsed)];
    counts.iter().try_for_each(|(name, count)| writeln!(out, "%%%mzn-stat: {name}={count}"))?;
    objective.iter().try_for_each(|(name, value)| {
        value.map_or(Ok(()), |value| writeln!(out, "%%%mzn-stat: {name}={value}"))
    })?;
    times
        .iter()
        .try_for_each(|(name, time)| writeln!(out, "%%%mzn-stat: {name}={:.6}", time.as_secs_f64()))?;
    writeln!(out, "%%%mzn-stat-end")
}
