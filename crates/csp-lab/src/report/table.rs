//! One table, in three notations.

use crate::escape;

pub(super) struct Table {
    pub(super) head: Vec<&'static str>,
    pub(super) rows: Vec<Vec<String>>,
    /// How many columns hold words. The rest hold numbers, and align to the right.
    pub(super) labels: usize,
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
    /// The head and the rows, with each cell written by `cell`.
    fn lines(&self, cell: impl Fn(usize, &str) -> String, between: &str) -> (String, Vec<String>) {
        let line = |cells: Vec<&str>| {
            cells
                .into_iter()
                .enumerate()
                .map(|(column, text)| cell(column, text))
                .collect::<Vec<_>>()
                .join(between)
        };
        (
            line(self.head.clone()),
            self.rows.iter().map(|row| line(row.iter().map(|cell| &**cell).collect())).collect(),
        )
    }

    fn alignments(&self, left: &'static str, right: &'static str) -> String {
        (0..self.head.len()).map(|column| if column < self.labels { left } else { right }).collect()
    }

    pub(super) fn html(&self) -> String {
        let class = |column| if column < self.labels { "" } else { " class=\"number\"" };
        let (head, rows) =
            self.lines(|column, text| format!("<td{}>{}</td>", class(column), escape(text)), "");
        let (head, rows) = (head.replace("<td", "<th").replace("</td", "</th"), rows.join("</tr>\n<tr>"));
        format!("<table><thead><tr>{head}</tr></thead><tbody>\n<tr>{rows}</tr></tbody></table>\n")
    }

    pub(super) fn markdown(&self) -> String {
        let (head, rows) = self.lines(|_, text| markdown(text), " | ");
        let rows: String = rows.iter().map(|row| format!("| {row} |\n")).collect();
        format!("| {head} |\n|{}\n{rows}", self.alignments("---|", "--:|"))
    }

    pub(super) fn latex(&self) -> String {
        let (head, rows) = self.lines(|_, text| latex(text), " & ");
        let rows: String = rows.iter().map(|row| format!("{row} \\\\\n")).collect();
        let columns = self.alignments("l", "r");
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{head} \\\\\n\\hline\n{rows}\\hline\n\\end{{tabular}}\n"
        )
    }
}
