//! The lines of the XCSP3 competition: `o` for each better objective, one `s` for the status, and `v` for a solution.

use csp_core::Verdict;
use csp_problem::Goal;

use crate::{Report, Solution};

fn cost(solution: &Solution) -> Option<String> {
    let goals: Vec<String> = solution.goals().iter().map(ToString::to_string).collect();
    (!goals.is_empty()).then(|| goals.join(" "))
}

pub(super) fn improvement(solution: &Solution) -> String {
    cost(solution).map(|cost| format!("o {cost}\n")).unwrap_or_default()
}

pub(super) fn values(solution: &Solution) -> String {
    let outputs = solution.arrays().filter(|(array, _)| array.is_output);
    format!("v {}\n", csp_xcsp3::write_solution(outputs, cost(solution)))
}

pub(super) fn status(report: &Report) -> String {
    let status = match report.status {
        Verdict::Optimal => "OPTIMUM FOUND",
        Verdict::Satisfiable => "SATISFIABLE",
        Verdict::Unsatisfiable => "UNSATISFIABLE",
        _ => "UNKNOWN",
    };
    let count = match report.goal {
        Goal::All | Goal::AllBest | Goal::Count => {
            let extent = if report.complete { "COMPLETE" } else { "INCOMPLETE" };
            format!("d FOUND SOLUTIONS {}\nd {extent} EXPLORATION\n", report.count)
        }
        _ => String::new(),
    };
    format!("{count}s {status}\n")
}
