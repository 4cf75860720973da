//! The report of an experiment.

mod figures;
mod plot;
mod ranking;
mod table;

use std::collections::BTreeSet;

use csp_problem::spelling::counted;
use figures::{Figures, MOST_SERIES};
use table::Table;

use crate::{Record, disagreements, escape};

/// The longest list on the page. `runs.csv` has the rest.
const MOST_LISTED: usize = 100;

const RANKING: &str = "By runs solved, then PAR-2: the mean time, with an unsolved run at twice its time limit (with no \
    limit, twice the longest run). Seconds and nodes are geometric means over all runs, with bootstrap intervals. An \
    unsolved run counts for that same time, and for the most nodes of any run on its instance; no nodes count as one. \
    The virtual best takes the best setting for each instance. An instance is a problem, its varied values and a seed.";
const TESTS: &str = "Wilcoxon's signed-rank test on the ratios within instances, with Holm's correction over the whole \
    table. A ratio above 1 favours A, and a star marks p below 0.05.";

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
}

impl Report {
    /// Compares the `records` of an experiment that has `planned` runs in all.
    pub fn new(title: &str, records: &[Record], planned: usize) -> Self {
        let costs = ranking::costs(records);
        let ranked = ranking::rank(records, &costs);
        let oracle = ranking::virtual_best(&ranked);
        let table = ranking::ranking(&ranked, &oracle);
        let mut files =
            vec![("ranking.md".to_owned(), table.markdown()), ("ranking.tex".to_owned(), table.latex())];

        let mut body = alarm(&disagreements(records));
        let (runs, settings) = (counted(records.len(), "run"), counted(ranked.len(), "setting"));
        body += &format!(
            "<h1>{}</h1>\n<p>{runs}: {settings} on {}.",
            escape(title),
            counted(oracle.runs.len(), "instance")
        );
        if records.len() < planned {
            body += &format!(" <strong>Unfinished: the plan has {planned} runs.</strong>");
        }
        if ranked.len() > MOST_SERIES {
            body += &format!(" The plots show the best {MOST_SERIES} settings.");
        }
        body += &format!("</p>\n<h2>Ranking</h2>\n{}<p>{RANKING}</p>\n", table.html());
        if ranked.len() > 1 {
            body +=
                &format!("<h2>Paired tests</h2>\n{}<p>{TESTS}</p>\n", ranking::paired_tests(&ranked).html());
        }
        let seeds: BTreeSet<u64> = records.iter().map(|record| record.key.seed).collect();
        for (heading, figures) in [
            ("Curves", figures::curves(records, &costs)),
            ("Cactus plots", figures::cactus(&ranked, &oracle)),
            ("Scatter plots", figures::scatter(&ranked)),
            (
                "Run-time distributions",
                if seeds.len() > 1 { figures::distributions(&ranked) } else { Figures::new() },
            ),
        ] {
            let drawn: Vec<_> =
                figures.iter().map(|(stem, plot)| (format!("{stem}.svg"), plot.svg())).collect();
            if !drawn.is_empty() {
                let inline: String = drawn.iter().map(|file| &*file.1).collect();
                body += &format!("<h2>{heading}</h2>\n<div class=\"plots\">\n{inline}</div>\n");
            }
            files.extend(drawn);
        }
        body += &(unsolved(records) + &provenance(records, &seeds));
        let page = format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>{}</title>\n\
             <meta name=\"viewport\" content=\"width=device-width\"><link rel=\"icon\" href=\"data:,\">\n\
             <style>\n{}</style></head><body>\n{body}</body></html>\n",
            escape(title),
            include_str!("report.css")
        );
        files.push(("report.html".to_owned(), page));
        Self { files, ranking: table.markdown() }
    }

    /// The name and the text of each file: `report.html`, `ranking.md`, `ranking.tex`, and an SVG for each plot.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The ranking, in Markdown.
    pub fn ranking(&self) -> &str {
        &self.ranking
    }
}

fn alarm(disagreements: &[String]) -> String {
    if disagreements.is_empty() {
        return String::new();
    }
    let items: String =
        disagreements.iter().take(MOST_LISTED).map(|line| format!("<li>{}</li>\n", escape(line))).collect();
    format!(
        "<section class=\"alarm\" role=\"alert\"><h2>Settings disagree on {}</h2>\n\
         <p>At least one answer is wrong, so don't trust the ranking.</p>\n<ul>\n{items}</ul></section>\n",
        counted(disagreements.len(), "instance")
    )
}

fn unsolved(records: &[Record]) -> String {
    let mut unsolved: Vec<&Record> = records.iter().filter(|record| !record.is_solved()).collect();
    if unsolved.is_empty() {
        return String::new();
    }
    // Crashes come before limits.
    unsolved.sort_by_key(|record| record.result.message.is_empty());
    let row = |Record { key, result, .. }: &Record| {
        vec![key.instance(), key.setting(""), result.outcome.name().to_owned(), result.message.clone()]
    };
    let rows = unsolved.iter().copied().take(MOST_LISTED).map(row).collect();
    let table = Table { head: vec!["Instance", "Setting", "Outcome", "Message"], rows, labels: 4 };
    let more = if unsolved.len() > MOST_LISTED { "<p>The rest are in runs.csv.</p>\n" } else { "" };
    format!("<h2>{}</h2>\n{}{more}", counted(unsolved.len(), "unsolved run"), table.html())
}

fn provenance(records: &[Record], seeds: &BTreeSet<u64>) -> String {
    let distinct = |field: fn(&Record) -> String| {
        let values: BTreeSet<String> = records.iter().map(field).collect();
        let more = if values.len() > MOST_LISTED { "; ..." } else { "" };
        values.into_iter().take(MOST_LISTED).collect::<Vec<_>>().join("; ") + more
    };
    let seeds: Vec<u64> = seeds.iter().copied().collect();
    let ranges = seeds.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, _, .., last] => format!("{first}..{last}"),
        _ => range.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
    });
    let rows = [
        ("Version", distinct(|record| format!("csp {}", record.version))),
        ("Machine", distinct(|record| record.machine.clone())),
        ("Problems", distinct(|record| record.key.problem.clone())),
        ("Seeds", ranges.collect::<Vec<_>>().join(", ")),
        (
            "Time limit",
            distinct(|record| record.time_limit.map_or("none".to_owned(), |limit| format!("{limit} s"))),
        ),
    ];
    let rows = rows.map(|(name, value)| vec![name.to_owned(), value]).into();
    format!("<h2>How it was run</h2>\n{}", Table { head: vec!["What", "Value"], rows, labels: 2 }.html())
}
