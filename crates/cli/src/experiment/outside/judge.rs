//! From what a solver printed to the result of its run. Only a solution that has passed its check counts.

use std::time::{Duration, Instant};

use csp_files::{Checker, Rejection};
use csp_lab::{Ending, Measured, Moment};
use csp_problem::{Goal, Rank};

use super::run::End;
use super::transcript::{Printed, Transcript};
use crate::experiment::process::goal_name;

/// The last solution is always checked, and the earlier ones for this long. The rest are left out.
const LONGEST_CHECKS: Duration = Duration::from_secs(20);

/// The time and the objective of each solution that was checked, in their order.
fn check_all(checker: &Checker, solutions: &[Printed]) -> Result<Vec<(f64, Option<i64>)>, Rejection> {
    let check = |Printed { seconds, is_xcsp3, text }: &Printed| {
        if *is_xcsp3 { checker.xcsp3(text) } else { checker.flatzinc(text) }
            .map(|objective| (*seconds, objective))
    };
    let Some((last, earlier)) = solutions.split_last() else { return Ok(Vec::new()) };
    let (last, started) = (check(last)?, Instant::now());
    earlier.iter().take_while(|_| started.elapsed() < LONGEST_CHECKS).map(check).chain([Ok(last)]).collect()
}

/// The improvements among `found`, each a time and a value, that lead up to `best`.
fn improvements(mut found: Vec<(f64, f64)>, best: f64, sign: f64, end: f64) -> Vec<Moment> {
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut moments, mut so_far) = (Vec::new(), f64::NEG_INFINITY);
    for (seconds, value) in found {
        if sign * value > so_far && sign * value <= sign * best {
            so_far = sign * value;
            moments.push(Moment { seconds: seconds.min(end), objective: Some(value), bound: None });
        }
    }
    moments
}

pub(super) fn judge(
    checker: &Checker,
    transcript: Transcript,
    end: &End,
    time_limit: Option<f64>,
) -> Measured {
    let failed = |outcome, message: &str| Measured::failed(outcome, end.seconds, message);
    let checked = match check_all(checker, &transcript.solutions) {
        Ok(checked) if transcript.says_none && !checked.is_empty() => {
            return failed(Ending::Wrong, "it gives a solution, and says that there is none");
        }
        Ok(checked) => checked,
        Err(Rejection::Wrong(cause)) => return failed(Ending::Wrong, &cause),
        Err(Rejection::Unclear(cause)) => return failed(Ending::Error, &cause),
        Err(_) => return failed(Ending::Error, "its solution was not accepted"),
    };
    let (goal, has_solution, mut measured) =
        (checker.goal(), !checked.is_empty(), failed(Ending::Solved, ""));
    let is_late = time_limit.is_some_and(|limit| end.seconds > limit) && end.status.is_some();
    measured.complete =
        !is_late && (transcript.says_none || has_solution && transcript.says_complete && goal != Goal::First);
    let is_answered =
        measured.complete || has_solution && goal == Goal::First && end.limit.is_none() && !is_late;
    measured.status = match (has_solution, measured.complete) {
        (true, true) if goal == Goal::Best => "optimal",
        (true, _) => "satisfiable",
        (false, true) => "unsatisfiable",
        (false, false) => "unknown",
    }
    .to_owned();
    let all = transcript.stated_count.unwrap_or(transcript.count);
    measured.count = Some(if matches!(goal, Goal::All | Goal::Count) { all } else { has_solution.into() });
    (measured.goal, measured.is_maximized) = (goal_name(goal), checker.is_maximized());
    (measured.nodes, measured.failures) = (transcript.nodes, transcript.failures);

    let (rank, sign) = (checker.rank(), if measured.is_maximized == Some(true) { 1 } else { -1 });
    measured.objective = checked.iter().filter_map(|solution| solution.1).max_by_key(|value| sign * value);
    if let Some(best) = measured.objective {
        let shown = |value| rank.show(value).to_f64();
        let found = checked.iter().filter_map(|&(seconds, value)| Some((seconds, shown(value?))));
        let found = found.chain(transcript.announced.iter().copied()).collect();
        measured.progress = improvements(found, shown(best), sign as f64, end.seconds);
        measured.first_goal = (rank != Rank::default()).then(|| rank.show(best).to_string());
        if measured.complete {
            (measured.bound, measured.first_bound) = (Some(best), measured.first_goal.clone());
            measured.progress.push(Moment {
                seconds: end.seconds,
                objective: Some(shown(best)),
                bound: Some(shown(best)),
            });
        }
    }
    if !is_answered {
        (measured.outcome, measured.message) =
            why_unanswered(end, is_late, has_solution || transcript.says_unknown);
    }
    measured
}

fn why_unanswered(end: &End, is_late: bool, has_spoken: bool) -> (Ending, String) {
    let words = |cause: &dyn std::fmt::Display| format!("{cause} {}", end.last_words).trim_end().to_owned();
    match (end.limit, end.status) {
        (Some(limit), _) => (limit, String::new()),
        _ if is_late => (Ending::Timeout, String::new()),
        (_, Some(status)) if status.to_string().contains("SIGKILL") => {
            (Ending::Crashed, "killed, perhaps for want of memory".to_owned())
        }
        (_, Some(status)) if status.code().is_none() => (Ending::Crashed, words(&status)),
        _ if has_spoken => (Ending::Timeout, words(&"it stopped by itself, without an answer or a proof.")),
        (_, Some(status)) if !status.success() => (Ending::Error, words(&status)),
        _ => (Ending::Error, words(&"it printed no solution or status in the manner of FlatZinc or XCSP3.")),
    }
}
