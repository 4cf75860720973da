//! `report.html`, section by section, and the files of its tables and plots. It has no script, and loads nothing.

use csp_problem::spelling::counted;

use super::figures::Figures;
use super::problems::anchor;
use super::ranking::Comparison;
use super::table::Table;
use super::verdict::Verdict;
use super::{MOST_LISTED, MOST_PROBLEMS, MOST_SERIES};
use crate::escape;

pub(super) const RANKING: &str = "By answers, then PAR-2. A solved run has the better answer, and among unsolved ones, the \
    one with the better objective. The score, shown where there are objectives, is the share of such meetings won, with a \
    draw as half. PAR-2 is the mean time, with an unsolved run at twice its time limit (with no limit, twice the longest \
    run). Seconds and nodes are geometric means, with bootstrap intervals over the instances. An unsolved run counts for \
    that same time, and for the most nodes of any rival. The virtual best takes the best setting for each run.";
pub(super) const TESTS: &str = "An instance is won by the better answer, and with equal answers, by the shorter time. Its \
    seeds are averaged, unless they draw the problem. Each p is from Wilcoxon's signed-rank test over the instances, with \
    Holm's correction for all pairs of settings. \"Better\" names a side only where the first p is below 0.05. A ratio \
    above 1 favours A.";
pub(super) const SCORES: &str = "The gap of a run is |objective - best known| / the larger of their sizes, or 1 without a \
    solution. Quality is the mean of 1 - gap at the end, so more is better. The primal integral is the mean area under \
    the gap up to the time limit, so less is better. \"To its best\" is the geometric mean of when a run found its last \
    solution. The MiniZinc Challenge's score gives a point for each instance and rival with a worse answer, and shares \
    the point by time for an equal one; it takes in the instances without an objective too.";
pub(super) const PROBLEMS: &str = "Each cell has the objective, if there is one, and the time or how the run ended. Over \
    several seeds, that is the geometric mean of the solved runs. The best of a row is in bold.";
const MARKS: &str = "Point at a mark for its name, or click it for its row. Where marks are very many, only some are drawn. \
    A cross rests on the penalty of an unsolved run.";

pub(super) struct Page {
    title: String,
    body: String,
    files: Vec<(String, String)>,
}

fn items(texts: impl Iterator<Item = String>) -> String {
    format!(
        "<ul>\n{}</ul>\n",
        texts.take(MOST_LISTED).map(|item| format!("<li>{item}</li>\n")).collect::<String>()
    )
}

impl Page {
    pub(super) fn new(title: &str, disagreements: &[String]) -> Self {
        let (title, mut body) = (escape(title), String::new());
        if !disagreements.is_empty() {
            body = format!(
                "<section class=\"alarm\" role=\"alert\"><h2>Settings disagree on {}</h2>\n\
                 <p>At least one answer is wrong, so don't trust the ranking.</p>\n{}</section>\n",
                counted(disagreements.len(), "instance"),
                items(disagreements.iter().map(|line| escape(line)))
            );
        }
        Self { body: format!("{body}<h1>{title}</h1>\n"), title, files: Vec::new() }
    }

    pub(super) fn verdict(&mut self, verdict: &Verdict) {
        let reasons: String =
            verdict.reasons.iter().map(|reason| format!("<p>{}</p>\n", escape(reason))).collect();
        let losses = verdict
            .losses
            .iter()
            .map(|(problem, loss)| format!("<a href=\"#{}\">{}</a>", anchor(*problem), escape(loss)));
        let losses = if verdict.losses.is_empty() { String::new() } else { items(losses) };
        self.body += &format!(
            "<section class=\"verdict\"><h2>{}</h2>\n{reasons}{losses}</section>\n",
            escape(&verdict.headline)
        );
    }

    pub(super) fn extent(&mut self, comparison: &Comparison, done: usize, planned: usize) {
        let (settings, instances) =
            (comparison.ranked.len(), counted(comparison.instances.len(), "instance"));
        self.body +=
            &format!("<p>{}: {} on {instances}.", counted(done, "run"), counted(settings, "setting"));
        if done < planned {
            self.body += &format!(" <strong>Unfinished: the plan has {planned} runs.</strong>");
        }
        if settings > MOST_SERIES {
            self.body +=
                &format!(" The plots and the table by problem show the best {MOST_SERIES} settings.");
        }
        self.body += "</p>\n";
    }

    pub(super) fn warnings(&mut self, warnings: &[String]) {
        self.body.extend(
            warnings.iter().map(|warning| format!("<p><strong>Warning:</strong> {}</p>\n", escape(warning))),
        );
    }

    /// A table, which is also saved in LaTeX under `stem`, and how to read it.
    pub(super) fn table(&mut self, heading: &str, stem: &str, table: &Table, note: &str) {
        let html = table.html(MOST_PROBLEMS);
        self.body += &format!(
            "<h2 id=\"{stem}\">{heading}</h2>\n{html}<p class=\"note\">{note} In LaTeX: {stem}.tex.</p>\n"
        );
        self.files.push((format!("{stem}.tex"), table.latex()));
    }

    pub(super) fn lists(&mut self, heading: &str, tables: &[Table]) {
        self.body += &format!("<h2>{heading}</h2>\n");
        self.body.extend(tables.iter().map(|table| table.html(MOST_LISTED)));
    }

    pub(super) fn plots(&mut self, heading: &str, figures: Figures) {
        let drawn: Vec<_> = figures.iter().map(|(stem, plot)| (format!("{stem}.svg"), plot.svg())).collect();
        if !drawn.is_empty() {
            let is_first = !self.files.iter().any(|file| file.0.ends_with(".svg"));
            let note = if is_first { format!("<p class=\"note\">{MARKS}</p>\n") } else { String::new() };
            let inline: String = drawn.iter().map(|file| &*file.1).collect();
            self.body += &format!("<h2>{heading}</h2>\n{note}<div class=\"plots\">\n{inline}</div>\n");
        }
        self.files.extend(drawn);
    }

    pub(super) fn into_files(self) -> Vec<(String, String)> {
        let Self { title, body, mut files } = self;
        let page = format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>{title}</title>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><link rel=\"icon\" href=\"data:,\">\n\
             <style>\n{}</style></head><body>\n{body}</body></html>\n",
            include_str!("report.css")
        );
        files.push(("report.html".to_owned(), page));
        files
    }
}
