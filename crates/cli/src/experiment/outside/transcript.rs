//! What a solver prints, in the manner of FlatZinc or of the XCSP3 competition.

use csp_lab::keep_sparse;

/// A solution as it was printed.
pub(super) struct Printed {
    pub(super) seconds: f64,
    pub(super) is_xcsp3: bool,
    pub(super) text: String,
}

#[derive(Default)]
pub(super) struct Transcript {
    /// The last solution, and enough of the others to show how the run went.
    pub(super) solutions: Vec<Printed>,
    pub(super) count: u128,
    /// The number of solutions, if it says so rather than print them all.
    pub(super) stated_count: Option<u128>,
    /// The time and the value of each `o` line.
    pub(super) announced: Vec<(f64, f64)>,
    /// It says that there is no solution; that there is no other, or no better one; that it does not know.
    pub(super) says_none: bool,
    pub(super) says_complete: bool,
    pub(super) says_unknown: bool,
    pub(super) nodes: Option<u64>,
    pub(super) failures: Option<u64>,
    /// The solver has been told to stop, so it can prove nothing any more.
    pub(super) is_late: bool,
    /// The solution that is being printed.
    pending: String,
}

/// No solution of a problem within csp's limits is longer.
pub(super) const LONGEST_SOLUTION: usize = 1 << 28;

fn without_colors(line: &str) -> String {
    let mut parts = line.split('\x1b');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + part.split_once('m').map_or(part, |(_, rest)| rest))
}

impl Transcript {
    /// Takes a line that came after so many `seconds`.
    pub(super) fn hear(&mut self, line: &str, seconds: f64) {
        let line = without_colors(line);
        let line = line.trim();
        let (first, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(first, rest)| (first, rest.trim()));
        let is_in_time = !self.is_late;
        let is_assignment = line.split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && name.trim_end().chars().all(|c| c.is_alphanumeric() || c == '_')
        });
        match (first, rest) {
            ("----------", "") => self.end_solution(false, seconds),
            ("=====UNSATISFIABLE=====", "") | ("s", "UNSATISFIABLE") => self.says_none |= is_in_time,
            ("==========", "") | ("s", "OPTIMUM FOUND") | ("d", "COMPLETE EXPLORATION") => {
                self.says_complete |= is_in_time
            }
            ("=====UNKNOWN=====", "") | ("s", "UNKNOWN") => self.says_unknown = true,
            _ if is_assignment => self.add(line),
            ("v", _) => {
                if rest.starts_with("<instantiation") {
                    self.pending.clear();
                }
                self.add(rest);
                if rest.ends_with("</instantiation>") {
                    self.end_solution(true, seconds);
                }
            }
            ("o", _) => {
                let value = rest.split_whitespace().next().and_then(|value| value.parse::<i64>().ok());
                value.into_iter().for_each(|value| {
                    keep_sparse(&mut self.announced, (seconds, value as f64), |entry| entry.0)
                });
            }
            ("d", _) => {
                let count = rest
                    .strip_prefix("FOUND SOLUTIONS")
                    .and_then(|count| count.trim().replace(',', "").parse().ok());
                self.stated_count = count.or(self.stated_count);
            }
            ("%%%mzn-stat:", _) => match rest.split_once('=') {
                Some(("nodes", count)) => self.nodes = count.parse().ok(),
                Some(("failures", count)) => self.failures = count.parse().ok(),
                _ => {}
            },
            // An array may take several lines.
            _ if !self.pending.is_empty()
                && !self.pending.ends_with(";\n")
                && !self.pending.starts_with('<')
                && !line.starts_with(['%', 'c']) =>
            {
                self.add(line)
            }
            _ => {}
        }
    }

    fn add(&mut self, text: &str) {
        if self.pending.len() < LONGEST_SOLUTION {
            self.pending.extend([text, "\n"]);
        }
    }

    fn end_solution(&mut self, is_xcsp3: bool, seconds: f64) {
        let solution = Printed { seconds, is_xcsp3, text: std::mem::take(&mut self.pending) };
        keep_sparse(&mut self.solutions, solution, |solution| solution.seconds);
        self.count += 1;
    }
}
