//! A picture of any output with two dimensions.

use csp_problem::{Array, Notation, Picture};

const MOST_CELLS: usize = 40_000;
pub(super) const COLORS: [&str; 8] =
    ["#f4f4f4", "#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#fb9a99", "#ffff99", "#8dd3c7"];
/// The height of a text, and about the width of a character, in cells.
pub(super) const TEXT: f64 = 0.45;
pub(super) const LETTER: f64 = 0.28;

pub(crate) const NO_PICTURE: &str = "this problem has no picture, or is too large for one";

pub(crate) fn is_pictured(array: &Array) -> bool {
    array.is_output && array.shape.len() == 2 && (1..=MOST_CELLS).contains(&array.vars.len())
}

/// The room for the longest of `texts`.
pub(super) fn room<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| text.chars().count() as f64 * LETTER + 0.4).fold(1.0, f64::max)
}

/// A table under the names of its rows and columns, with a colour for each value.
pub(super) fn picture(array: &Array, values: &[i64]) -> Picture {
    let [rows, columns] = [0, 1].map(|axis| {
        (0..array.shape[axis] as i64).map(|at| array.axes[axis].show(at).into_owned()).collect::<Vec<_>>()
    });
    let is_boolean = array.notation == Notation::Boolean;
    let cells: Vec<String> =
        values.iter().filter(|_| !is_boolean).map(|&value| array.notation.show(value).into_owned()).collect();
    let (left, width) = (room(rows.iter().chain([&array.name])), room(cells.iter().chain(&columns)));
    let mut picture = Picture::new(left + width * columns.len() as f64, 1.0 + rows.len() as f64, 32.0);
    for (row, name) in [&array.name].into_iter().chain(&rows).enumerate() {
        picture.label((left / 2.0, row as f64 + 0.5), TEXT, "#555", name);
    }
    for (column, name) in columns.iter().enumerate() {
        picture.label((left + width * (column as f64 + 0.5), 0.5), TEXT, "#555", name);
    }
    for (position, &value) in values.iter().enumerate() {
        let (x, y) =
            (left + width * (position % columns.len()) as f64, 1.0 + (position / columns.len()) as f64);
        let color = if is_boolean && value == 1 {
            "#33475b"
        } else {
            COLORS[value.rem_euclid(COLORS.len() as i64) as usize]
        };
        picture.push(format_args!(
            r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="1" fill="{color}" stroke="white" stroke-width="0.04"/>"#
        ));
        if let Some(text) = cells.get(position) {
            picture.label((x + width / 2.0, y + 0.5), TEXT, "black", text);
        }
    }
    picture
}
