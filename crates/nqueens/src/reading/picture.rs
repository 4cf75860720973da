//! The pictures that [`svg`](crate::output::svg) draws.

use super::Source;
use crate::output::MAX_SVG_N;
use crate::{Error, Question};

/// `None` if the text is no picture.
pub(super) fn read(source: Source) -> Option<Result<Vec<Question>, Error>> {
    let text = source.0.trim_start();
    let fault = || source.fault(text, "only a picture that csp drew, whole and unchanged, can be read");
    text.starts_with('<').then(|| boards(text).ok_or_else(fault))
}

/// The definitions hold what was given, and each use of them adds one solution's queens.
fn boards(picture: &str) -> Option<Vec<Question>> {
    let n = between(picture, "<title>", " queens:")?.parse().ok().filter(|&n| n <= MAX_SVG_N)?;
    let (definitions, sheet) = picture.split_once("</svg>")?.0.split_once("</defs>")?;
    let given = with_squares(Question::new(n).ok()?, definitions)?;
    sheet.split(r##"<use href="#board"/>"##).skip(1).map(|board| with_squares(given.clone(), board)).collect()
}

fn with_squares(mut question: Question, elements: &str) -> Option<Question> {
    for element in elements.split(r##"<use href="#"##).skip(1) {
        let number = |name| between(element, name, "\"")?.parse().ok();
        let (row, column) = (number(" y=\"")?, number(" x=\"")?);
        let is_queen = element.starts_with("queen");
        if is_queen { question.place(row, column) } else { question.block(row, column) }.ok()?;
    }
    Some(question)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
