//! The report of an experiment.

mod figures;
mod plot;
mod ranking;
mod runs;
mod table;

use std::collections::BTreeSet;

use csp_problem::spelling::counted;
use figures::{Figures, MOST_SERIES};
use table::Table;

use crate::{Record, disagreements, escape};

/// The longest list on the page. `runs.csv` has the rest.
const MOST_LISTED: usize = 100;

const RANKING: &str = "By answers, then PAR-2. On each instance a solved run has the better answer, and among unsolved \
    ones, the better objective; the score, shown where there are objectives, is the share of such meetings won, with \
    a draw as half. PAR-2 is the mean time, with an unsolved run at twice its time limit (with no limit, twice the \
    longest run). Seconds and nodes are geometric means over all runs, with bootstrap intervals where there is more \
    than one instance. An unsolved run counts for that same time, and for the most nodes of any run on its instance; \
    no nodes count as one. The virtual best takes the best setting for each instance. An instance is a problem, its \
    varied values and a seed; seeds that change nothing make one instance.";
const TESTS: &str = "Wilcoxon's signed-rank test on the ratios within instances, with Holm's correction over the whole \
    table. A ratio above 1 favours A, and a star marks p below 0.05, whichever it favours. Seeds that change the \
    search of neither setting make one pair. With fewer than 6 pairs, no difference can be told from chance.";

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
    caveats: Vec<String>,
}

impl Report {
    /// Compares the `records` of an experiment that has `planned` runs in all.
    pub fn new(title: &str, records: &[Record], planned: usize) -> Self {
        let runs = runs::comparable(records);
        let ranked = ranking::rank(&runs);
        let oracle = ranking::virtual_best(&ranked);
        let table = ranking::ranking(&ranked, &oracle);
        let mut files =
            vec![("ranking.md".to_owned(), table.markdown()), ("ranking.tex".to_owned(), table.latex())];

        let instances = runs::observations(&ranking::all_runs(&ranked)).len();
        let caveats = caveats(records, records.len() - runs.len(), oracle.runs.len() - instances);
        let mut body = alarm(&disagreements(records));
        body += &format!(
            "<h1>{}</h1>\n<p>{}: {} on {}.",
            escape(title),
            counted(records.len(), "run"),
            counted(ranked.len(), "setting"),
            counted(instances, "instance")
        );
        if records.len() < planned {
            body += &format!(" <strong>Unfinished: the plan has {planned} runs.</strong>");
        }
        if ranked.len() > MOST_SERIES {
            body += &format!(" The plots show the best {MOST_SERIES} settings.");
        }
        body += "</p>\n";
        body.extend(
            caveats.iter().map(|caveat| format!("<p><strong>Warning:</strong> {}</p>\n", escape(caveat))),
        );
        body += &format!("<h2>Ranking</h2>\n{}<p>{RANKING}</p>\n", table.html());
        if ranked.len() > 1 {
            body +=
                &format!("<h2>Paired tests</h2>\n{}<p>{TESTS}</p>\n", ranking::paired_tests(&ranked).html());
        }
        let seeds: BTreeSet<u64> = records.iter().map(|record| record.key.seed).collect();
        for (heading, figures) in [
            ("Curves", figures::curves(&runs, &ranked)),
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
        Self { files, ranking: table.markdown(), caveats }
    }

    /// The name and the text of each file: `report.html`, `ranking.md`, `ranking.tex`, and an SVG for each plot.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The ranking, in Markdown.
    pub fn ranking(&self) -> &str {
        &self.ranking
    }

    /// What a reader of the ranking should know: the runs that it leaves out, and the warnings of the runs.
    pub fn caveats(&self) -> &[String] {
        &self.caveats
    }

    /// Whether a report, or [`runs_csv`](crate::runs_csv), may be saved under this file `name`.
    pub fn takes_name(name: &str) -> bool {
        let Some(stem) = name.strip_suffix(".svg") else {
            return ["runs.csv", "report.html", "ranking.md", "ranking.tex"].contains(&name);
        };
        let is_metric = |unit| runs::METRICS.iter().any(|metric| metric.0 == unit);
        match stem.split('-').collect::<Vec<_>>()[..] {
            ["cactus" | "distribution", unit] => is_metric(unit),
            ["scatter" | "curve", place, unit] => {
                place.parse::<usize>().is_ok() && (is_metric(unit) || unit == "satisfiable")
            }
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
        ];
        marks.iter().any(|(start, mark)| text.starts_with(start) && text.contains(mark))
    }
}

/// `unmatched` runs lack a rival's on their instance, and `repeats` seeds only repeat another.
fn caveats(records: &[Record], unmatched: usize, repeats: usize) -> Vec<String> {
    let mut caveats = Vec::new();
    if unmatched > 0 {
        let runs = counted(unmatched, "run");
        caveats
            .push(format!("the comparison leaves out {runs}, on instances that not every setting has run"));
    }
    if repeats > 0 {
        caveats.push(
            "on some problems the seed changed nothing; each of them counts as one instance".to_owned(),
        );
    }
    let warnings = records.iter().flat_map(|Record { key, result, .. }| {
        result.warnings.iter().map(|warning| format!("{}: {warning}", key.problem))
    });
    let warnings: BTreeSet<String> = warnings.collect();
    let more = (warnings.len() > MOST_LISTED).then(|| "runs.csv has more warnings".to_owned());
    caveats.extend(warnings.into_iter().take(MOST_LISTED).chain(more));
    caveats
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
