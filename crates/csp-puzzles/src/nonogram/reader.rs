//! The files that nonograms come in: `.non` and bundles of those, two bare blocks of clues, webpbn's XML, and pictures.

use csp_problem::ReadError;
use csp_problem::spelling::{counted, excerpt};

use super::{Clue, Nonogram};
use crate::xml::{self, Element};
use crate::{is_comment, is_summary, nested_lists};

const NOUNS: [&str; 2] = ["row", "column"];
const SIZES: [&str; 2] = ["height", "width"];
/// The marks of a picture's squares.
const FILLED: &str = "#1Xx*@█■";
const EMPTY: &str = ".0_-·□";
/// Printed clues often have a gap after this many.
const GROUP: usize = 5;

/// What a file says of the rows, or of the columns.
#[derive(Default)]
struct Section<'a> {
    heading: Option<&'a str>,
    count: Option<usize>,
    /// Each clue, and the number of blank lines before it.
    clues: Vec<(usize, Clue)>,
    /// The blank lines since the last clue.
    blanks: usize,
}

impl Section<'_> {
    fn gaps(&self) -> impl Iterator<Item = usize> {
        self.clues.iter().map(|&(gap, _)| gap)
    }

    fn without_blanks(self) -> Vec<Clue> {
        self.clues.into_iter().map(|(_, clue)| clue).collect()
    }

    /// The clues with an empty one for each blank line before the last, apart from a `margin` at the start.
    fn with_blanks(self, margin: usize) -> Vec<Clue> {
        let spelled_out = |(gap, clue)| std::iter::repeat_n(Clue::new(), gap).chain([clue]);
        self.clues.into_iter().flat_map(spelled_out).skip(margin).take(Nonogram::MAX_SIDE + 1).collect()
    }
}

/// `text` is the whole file, which errors point into.
struct Reader<'a> {
    text: &'a str,
}

impl<'a> Reader<'a> {
    fn fault<T>(&self, part: &str, message: impl Into<String>) -> Result<T, ReadError> {
        Err(ReadError::at(self.text, part, message))
    }

    fn puzzle(&self, at: &str, [rows, columns]: [Vec<Clue>; 2]) -> Result<Nonogram, ReadError> {
        Nonogram::new(rows, columns).or_else(|error| self.fault(&at[..0], error.to_string()))
    }

    fn run(&self, word: &str) -> Result<u32, ReadError> {
        let cause = if word.contains(char::is_alphabetic) { "; colours are not supported" } else { "" };
        word.parse()
            .or_else(|_| self.fault(word, format!("{:?} is not the length of a run{cause}", excerpt(word))))
    }

    /// The rows and the columns. With no heading in `part`, they are its two blocks of clues.
    fn sections(&self, part: &'a str) -> Result<[Section<'a>; 2], ReadError> {
        let words = |line: &'a str| {
            line.split(|c: char| c.is_whitespace() || ",;:=\"[]".contains(c)).filter(|word| !word.is_empty())
        };
        let keyword = |line| words(line).next().filter(|word| word.starts_with(char::is_alphabetic));
        let heading = |line| match &*keyword(line)?.to_lowercase() {
            "rows" => Some(0),
            "columns" | "cols" => Some(1),
            "row" if !line.contains(char::is_numeric) => Some(0),
            "column" if !line.contains(char::is_numeric) => Some(1),
            _ => None,
        };
        let lines = || part.lines().map(str::trim).filter(|line| !is_comment(line));
        let has_headings = lines().any(|line| heading(line).is_some());
        let (mut sections, mut current, mut last) =
            ([Section::default(), Section::default()], None, None::<usize>);
        for line in lines() {
            let is_blank = words(line).next().is_none() && !line.contains('[');
            if let Some(index) = heading(line) {
                if sections[index].heading.replace(line).is_some() {
                    return self
                        .fault(line, "these clues were given before; put a line `====` between nonograms");
                }
                (current, last) = (Some(index), Some(index));
            } else if let Some(key) = keyword(line) {
                if let Some(index) = SIZES.iter().position(|size| key.eq_ignore_ascii_case(size)) {
                    sections[index].count = match words(line).nth(1).and_then(|word| word.parse().ok()) {
                        Some(count @ ..=Nonogram::MAX_SIDE) => Some(count),
                        Some(_) => return self.fault(line, Nonogram::size_limit()),
                        None => return self.fault(line, "this must be a whole number"),
                    };
                }
                (current, last) = (None, last.filter(|_| !key.eq_ignore_ascii_case("goal")));
            } else if is_blank && has_headings {
                current.into_iter().for_each(|index| sections[index].blanks += 1);
            } else if is_blank || line.len() > 1 && line.chars().all(|c| "-_*".contains(c)) {
                current = current.filter(|_| has_headings);
            } else {
                if current.is_none() && !has_headings {
                    current = sections.iter().position(|section| section.clues.is_empty());
                    let Some(index) = current else {
                        return self.fault(line, "this is a third block of clues; write `rows` and `columns` above theirs, and 0 for an empty line");
                    };
                    sections[index].heading = Some(line);
                }
                let Some(section) = current.map(|index| &mut sections[index]) else {
                    if last.is_some_and(|index| sections[index].count.is_none()) {
                        return self.fault(
                            line,
                            "other text comes between this clue and its heading; start a comment with `#`",
                        );
                    }
                    continue;
                };
                if section.clues.len() == Nonogram::MAX_SIDE || words(line).nth(Nonogram::MAX_SIDE).is_some()
                {
                    return self.fault(line, Nonogram::size_limit());
                }
                let runs = words(line).filter(|&word| word != "-").map(|word| self.run(word));
                section.clues.push((std::mem::take(&mut section.blanks), runs.collect::<Result<_, _>>()?));
            }
        }
        Ok(sections)
    }

    /// A blank line is a line with no runs, unless the size or the file's layout says otherwise.
    fn clues(&self, part: &'a str) -> Result<Nonogram, ReadError> {
        let sections = self.sections(part)?;
        let margin = sections.iter().filter_map(|section| section.gaps().next()).min().unwrap_or(0);
        let is_spaced = margin > 0 && sections.iter().flat_map(Section::gaps).all(|gap| gap > 0);
        let mut lines = [Vec::new(), Vec::new()];
        for (index, section) in sections.into_iter().enumerate() {
            let (noun, size, written) = (NOUNS[index], SIZES[index], section.clues.len());
            let Some(heading) = section.heading else {
                return self.fault(
                    &part[..0],
                    format!("there is no line `{noun}s` before the clues of the {noun}s"),
                );
            };
            let used = written + section.gaps().sum::<usize>();
            let is_grouped = written > GROUP
                && section.gaps().enumerate().skip(1).all(|(at, gap)| (gap > 0) == (at % GROUP == 0));
            lines[index] = match section.count {
                Some(count) if count == written => section.without_blanks(),
                Some(count) if (used..=used + section.blanks).contains(&count) => section
                    .with_blanks(0)
                    .into_iter()
                    .chain(std::iter::repeat(Clue::new()))
                    .take(count)
                    .collect(),
                Some(count) => {
                    let clues = counted(written, "clue");
                    return self.fault(
                        heading,
                        format!("the {size} is {count}, but {clues} follow; write 0 for an empty {noun}"),
                    );
                }
                None if is_spaced && section.gaps().all(|gap| gap == margin) => section.without_blanks(),
                None if is_spaced || is_grouped => {
                    return self.fault(heading, format!("the blank lines here may or may not be empty {noun}s; give the `{size}`, and write 0 for an empty {noun}"));
                }
                None => section.with_blanks(margin),
            };
        }
        self.puzzle(part, lines)
    }

    /// The elements of one of webpbn's puzzles.
    fn webpbn(&self, elements: &[Element]) -> Result<Nonogram, ReadError> {
        let ink = elements[0].attribute("defaultcolor").unwrap_or("black");
        let (mut lines, mut current) = ([Vec::<Clue>::new(), Vec::new()], None);
        for element in elements {
            match (element.name, current.map(|index: usize| &mut lines[index])) {
                ("clues", _) => {
                    current =
                        ["rows", "columns"].iter().position(|&kind| element.attribute("type") == Some(kind))
                }
                ("line", Some(lines)) => lines.push(Clue::new()),
                ("count", _) if element.attribute("color").is_some_and(|color| color != ink) => {
                    return self
                        .fault(element.name, "this run has a colour of its own; colours are not supported");
                }
                ("count", Some(lines)) => lines
                    .last_mut()
                    .map_or(Ok(()), |clue| self.run(element.text).map(|run| clue.push(run)))?,
                _ => {}
            }
        }
        if lines.iter().any(Vec::is_empty) {
            return self
                .fault(elements[0].name, "this puzzle needs `clues` of the types \"rows\" and \"columns\"");
        }
        self.puzzle(elements[0].name, lines)
    }

    fn picture(&self, rows: &[&str]) -> Result<Nonogram, ReadError> {
        let mut grid: Vec<Vec<bool>> = Vec::new();
        for row in rows.iter().take(Nonogram::MAX_SIDE + 1) {
            let marks = row.split_inclusive(|_| true).filter(|mark| !" \t,;[]".contains(mark));
            let square = |mark| match (FILLED.contains(mark), EMPTY.contains(mark)) {
                (false, false) => {
                    self.fault(mark, "write `#` or 1 for a filled square, and `.` or 0 for an empty one")
                }
                (is_filled, _) => Ok(is_filled),
            };
            let squares: Vec<bool> =
                marks.take(Nonogram::MAX_SIDE + 1).map(square).collect::<Result<_, _>>()?;
            if let Some(first) = grid.first().filter(|first| first.len() != squares.len()) {
                return self.fault(
                    row,
                    format!("this row has {}, not {}", counted(squares.len(), "square"), first.len()),
                );
            }
            grid.push(squares);
        }
        let clue =
            |line: &Vec<bool>| line.split(|is_filled| !is_filled).map(|run| run.len() as u32).collect();
        let column = |at: usize| clue(&grid.iter().map(|row| row[at]).collect());
        self.puzzle(
            self.text,
            [grid.iter().map(clue).collect(), (0..grid.first().map_or(0, Vec::len)).map(column).collect()],
        )
    }
}

/// The rows of a picture, without the comments, which unlike its rows have letters.
fn picture_rows(text: &str) -> Vec<&str> {
    let is_remark = |line: &str| is_summary(line) || is_comment(line) && line.contains(char::is_alphabetic);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_remark(line));
    lines.flat_map(|line| nested_lists(line).next().unwrap_or(line).split_inclusive("],")).collect()
}

impl Nonogram {
    /// Reads a file that holds one nonogram, in any form of [`read_all`](Self::read_all).
    ///
    /// # Errors
    /// If a clue is not a list of numbers, the clues don't match the width and height, or there are several puzzles.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        match <[_; 1]>::try_from(Self::read_all(text)) {
            Ok([only]) => only,
            Err(all) => {
                Reader { text }.fault(&text[..0], format!("this file holds {} nonograms, not one", all.len()))
            }
        }
    }

    /// Reads each puzzle of a file, or says what is wrong with it. There is always at least one result.
    ///
    /// The file is in the `.non` format, with a line `====` between puzzles; or has just the rows' clues, a blank line
    /// and the columns'; or is webpbn's XML; or is a solution as csp prints it. A `goal`, which is the answer, is ignored.
    pub fn read_all(text: &str) -> Vec<Result<Self, ReadError>> {
        let reader = Reader { text };
        let mut puzzles: Vec<_> = match xml::elements(text) {
            Some(Err(error)) => vec![Err(error)],
            Some(Ok(elements)) => {
                let puzzles =
                    elements.chunk_by(|_, next| next.name != "puzzle").filter(|own| own[0].name == "puzzle");
                puzzles.map(|elements| reader.webpbn(elements)).collect()
            }
            None if is_picture(text) => vec![Self::read_picture(text)],
            None => {
                let parts = text.split("\n===").map(|part| part.trim_start_matches('='));
                // Such a line may also underline a title.
                let is_data = |line: &str| {
                    let key = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
                    (key.is_empty() || SIZES.iter().any(|size| key.eq_ignore_ascii_case(size)))
                        && line.contains(char::is_numeric)
                };
                let has_data =
                    |part: &&str| part.lines().map(str::trim).any(|line| !is_comment(line) && is_data(line));
                parts.filter(has_data).map(|part| reader.clues(part)).collect()
            }
        };
        if puzzles.is_empty() {
            puzzles.push(
                reader.fault(&text[..0], "there is no nonogram here: give clues under `rows` and `columns`"),
            );
        }
        puzzles
    }

    /// The puzzle whose clues describe a picture: `#` or 1 for a filled square, and `.` or 0 for an empty one.
    ///
    /// # Errors
    /// If a mark is neither, or the rows differ in length.
    pub fn read_picture(text: &str) -> Result<Self, ReadError> {
        Reader { text }.picture(&picture_rows(text))
    }
}

/// Whether the text is a solution, drawn or in JSON. Bare rows of 0 and 1 could be clues.
fn is_picture(text: &str) -> bool {
    let rows = picture_rows(text);
    let is_drawn = |row: &&str| row.chars().all(|c| "#. ".contains(c));
    !rows.is_empty()
        && (rows.iter().all(is_drawn) || text.trim_start().starts_with('{') && text.contains("\"grid\""))
}
