//! The report of an experiment.

mod figures;
mod meetings;
mod page;
mod plot;
mod problems;
mod provenance;
mod ranking;
mod runs;
mod scores;
mod table;
mod verdict;

use std::collections::BTreeSet;

use csp_problem::spelling::counted;
use page::Page;
use ranking::Comparison;
use verdict::Verdict;

use crate::{Ending, Record, disagreements};

/// The longest list on the page, but for that of the problems. `runs.csv` has the rest.
const MOST_LISTED: usize = 100;
const MOST_PROBLEMS: usize = 5000;
/// More lines in a plot, or settings side by side, can't be told apart.
const MOST_SERIES: usize = 12;

/// Three digits that matter.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 | 1e-4..1e6 => rounded.to_string(),
        _ if value.is_finite() => format!("{rounded:e}"),
        _ => "-".to_owned(),
    }
}

/// The page, the tables and the plots of an experiment.
#[derive(Clone, Debug)]
pub struct Report {
    files: Vec<(String, String)>,
    ranking: String,
    verdict: String,
    caveats: Vec<String>,
}

impl Report {
    /// Compares the `records` of an experiment that has `planned` runs in all.
    pub fn new(title: &str, records: &[Record], planned: usize) -> Self {
        let refused = runs::refused_settings(records);
        let ran = |record: &&Record| {
            refused.is_empty() || refused.iter().all(|(name, _)| *name != record.key.setting(""))
        };
        let ran: Vec<&Record> = records.iter().filter(ran).collect();
        let runs = runs::comparable(&ran);
        let comparison = Comparison::of(&runs);
        let meetings = meetings::meetings(&comparison.ranked, &comparison.instances);
        let (verdict, ranking) = (Verdict::of(&comparison, &meetings), comparison.ranking());
        let caveats = caveats(&ran, ran.len() - runs.len(), &refused);

        let mut page = Page::new(title, &disagreements(records));
        page.verdict(&verdict);
        page.extent(&comparison, records.len(), planned);
        page.warnings(&caveats);
        page.table("Ranking", "ranking", &ranking, page::RANKING);
        if !meetings.is_empty() {
            page.table("Paired tests", "tests", &meetings::table(&comparison, &meetings), page::TESTS);
        }
        if comparison.has_objectives() {
            page.table("Optimisation", "objectives", &scores::table(&comparison), page::SCORES);
        }
        page.plots("Curves", figures::curves(&comparison));
        page.plots("Cactus plots", figures::cactus(&comparison));
        page.plots("Scatter plots", figures::scatter(&comparison));
        page.plots("Objective and bound over time", figures::histories(&comparison));
        page.plots("Run-time distributions", figures::distributions(&comparison));
        page.table("By problem and setting", "problems", &problems::table(&comparison), page::PROBLEMS);
        let unsolved = provenance::unsolved(records);
        if !unsolved.rows.is_empty() {
            page.lists(&counted(unsolved.rows.len(), "unsolved run"), &[unsolved]);
        }
        page.lists("How it was run", &[provenance::conditions(records), provenance::settings(records)]);
        let mut files = page.into_files();
        files.push(("ranking.md".to_owned(), ranking.markdown()));
        Self { files, ranking: ranking.markdown(), verdict: verdict.text(), caveats }
    }

    /// The name and the text of each file: `report.html`, `ranking.md`, each table in LaTeX, and an SVG for each plot.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The ranking, in Markdown.
    pub fn ranking(&self) -> &str {
        &self.ranking
    }

    /// Who won, whether by more than chance, and where the winner lost.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// What a reader of the ranking should know: the runs that it leaves out, and the warnings of the runs.
    pub fn caveats(&self) -> &[String] {
        &self.caveats
    }

    /// Whether a report, or [`runs_csv`](crate::runs_csv), may be saved under this file `name`.
    pub fn takes_name(name: &str) -> bool {
        let Some(stem) = name.strip_suffix(".svg") else {
            let tables = ["ranking.tex", "tests.tex", "objectives.tex", "problems.tex"];
            return ["runs.csv", "report.html", "ranking.md"].contains(&name) || tables.contains(&name);
        };
        let is_metric = |unit| runs::METRICS.iter().any(|metric| metric.0 == unit);
        match stem.split('-').collect::<Vec<_>>()[..] {
            ["cactus" | "distribution", unit] => is_metric(unit),
            ["scatter" | "curve", place, unit] => {
                place.parse::<usize>().is_ok() && (is_metric(unit) || unit == "satisfiable")
            }
            ["progress", place, "objective"] => place.parse::<usize>().is_ok(),
            _ => false,
        }
    }

    /// Whether `text` is one of those files, as this or an earlier release wrote it.
    pub fn wrote(text: &str) -> bool {
        let marks = [
            ("problem,seed,", ",status,count,objective,nodes,failures,seconds,outcome,"),
            (
                "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>",
                "<h2>How it was run</h2>",
            ),
            ("| Setting | Solved | PAR-2, s |", "|--:|"),
            ("\\begin{tabular}", "\nSetting & Solved & PAR-2, s &"),
            (
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"520\"",
                "font-size=\"12\" role=\"img\"><title>",
            ),
            ("\\begin{tabular}", table::LATEX_MARK),
            (plot::OPENING, "<rect class=\"paper\""),
        ];
        marks.iter().any(|(start, mark)| text.starts_with(start) && text.contains(mark))
    }
}

/// Whether the time limit came before the run had had the CPU for nearly that long.
fn was_starved(Record { result, setup, time_limit, .. }: &Record) -> bool {
    let reached_limit = result.outcome == Ending::Timeout && result.message.is_empty();
    let is_cpu_timed = setup.as_ref().is_some_and(|setup| setup.is_cpu_timed);
    reached_limit && is_cpu_timed && time_limit.is_some_and(|limit| result.seconds < 0.8 * limit)
}

/// `unmatched` runs lack a rival's on their problem and seed, and the `refused` settings never ran.
fn caveats(records: &[&Record], unmatched: usize, refused: &[(String, &str)]) -> Vec<String> {
    let left_out = refused
        .iter()
        .map(|(name, cause)| format!("the setting {name} could not run, and is left out: {cause}"));
    let mut caveats: Vec<String> = left_out.take(MOST_LISTED).collect();
    if unmatched > 0 {
        let runs = counted(unmatched, "run");
        caveats
            .push(format!("the comparison leaves out {runs}, on instances that not every setting has run"));
    }
    if let starved @ 1.. = records.iter().filter(|record| was_starved(record)).count() {
        caveats.push(format!(
            "the clock ended {} with under 80% of the limit in CPU time; if the machine was busy, the comparison is unfair",
            counted(starved, "run")
        ));
    }
    for ending in [Ending::Crashed, Ending::Error, Ending::OutOfMemory] {
        let mut failed = records.iter().filter(|record| record.result.outcome == ending);
        if let Some(Record { key, result, .. }) = failed.next() {
            let (runs, name) = (counted(1 + failed.count(), "run"), key.setting(""));
            caveats.push(format!(
                "{}: {runs}; the first, of {name} on {}, says: {}",
                ending.name(),
                key.problem,
                result.message
            ));
        }
    }
    let warnings = records.iter().flat_map(|Record { key, result, .. }| {
        result.warnings.iter().map(|warning| format!("{}: {warning}", key.problem))
    });
    let warnings: BTreeSet<String> = warnings.collect();
    let more = (warnings.len() > MOST_LISTED).then(|| "runs.csv has more warnings".to_owned());
    caveats.extend(warnings.into_iter().take(MOST_LISTED).chain(more));
    caveats
}
