//! One table, in three notations.

use std::collections::HashSet;

use crate::escape;

/// The last line of each table in LaTeX, by which it is known again.
pub(super) const LATEX_MARK: &str = "% A table of csp experiment\n";

pub(super) struct Table {
    head: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
    /// How many columns hold words. The rest hold numbers, and align to the right.
    labels: usize,
    /// The row and the column of each cell in bold.
    pub(super) strong: HashSet<(usize, usize)>,
    /// The place of each row on the page, if plots link to them.
    pub(super) anchors: Vec<String>,
}

fn markdown(text: &str) -> String {
    let letter = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '&' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(letter).collect()
}

fn latex(text: &str) -> String {
    let letter = |c: char| match c {
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' | '>' | '|' => format!("${c}$"),
        '[' | '*' => format!("{{{c}}}"),
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(letter).collect()
}

impl Table {
    pub(super) fn new<'a>(
        head: impl IntoIterator<Item = &'a str>,
        rows: Vec<Vec<String>>,
        labels: usize,
    ) -> Self {
        let head = head.into_iter().map(str::to_owned).collect();
        Self { head, rows, labels, strong: HashSet::new(), anchors: Vec::new() }
    }

    /// The head and the rows. `cell` writes each from its column, its text and whether it is in bold.
    fn lines(&self, cell: impl Fn(usize, &str, bool) -> String, between: &str) -> (String, Vec<String>) {
        let line = |(row, cells): (usize, &Vec<String>)| {
            let write =
                |(column, text): (usize, &String)| cell(column, text, self.strong.contains(&(row, column)));
            cells.iter().enumerate().map(write).collect::<Vec<_>>().join(between)
        };
        (line((usize::MAX, &self.head)), self.rows.iter().enumerate().map(line).collect())
    }

    fn alignments(&self, left: &'static str, right: &'static str) -> String {
        (0..self.head.len()).map(|column| if column < self.labels { left } else { right }).collect()
    }

    /// Its first `most` rows. A table that is wider than the page scrolls on its own.
    pub(super) fn html(&self, most: usize) -> String {
        let cell = |column, text: &str, is_strong| {
            let class = if column < self.labels { "words" } else { "number" };
            format!("<td class=\"{class}{}\">{}</td>", if is_strong { " best" } else { "" }, escape(text))
        };
        let (head, rows) = self.lines(cell, "");
        let head = head.replace("<td", "<th scope=\"col\"").replace("</td", "</th");
        let row = |(at, cells): (usize, &String)| match self.anchors.get(at) {
            Some(anchor) => format!("<tr id=\"{anchor}\">{cells}</tr>\n"),
            None => format!("<tr>{cells}</tr>\n"),
        };
        let more = if rows.len() > most { "<p>The rest are in runs.csv.</p>\n" } else { "" };
        let rows: String = rows.iter().enumerate().take(most).map(row).collect();
        format!(
            "<div class=\"table\" tabindex=\"0\"><table><thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table></div>\n{more}"
        )
    }

    pub(super) fn markdown(&self) -> String {
        let (head, rows) = self.lines(|_, text, _| markdown(text), " | ");
        let rows: String = rows.iter().map(|row| format!("| {row} |\n")).collect();
        format!("| {head} |\n|{}\n{rows}", self.alignments("---|", "--:|"))
    }

    pub(super) fn latex(&self) -> String {
        let cell = |_, text: &str, is_strong| {
            if is_strong { format!("\\textbf{{{}}}", latex(text)) } else { latex(text) }
        };
        let (head, rows) = self.lines(cell, " & ");
        let rows: String = rows.iter().map(|row| format!("{row} \\\\\n")).collect();
        let columns = self.alignments("l", "r");
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{head} \\\\\n\\hline\n{rows}\\hline\n\\end{{tabular}}\n{LATEX_MARK}"
        )
    }
}
