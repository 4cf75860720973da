//! Solutions as a sheet.

use csp_problem::Array;

/// A cell that a spreadsheet keeps as text, even where it looks like a formula.
fn text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.to_owned() }
}

fn value(array: &Array, value: i64) -> String {
    array.notation.word(value).map_or_else(|| array.notation.show(value).into_owned(), |word| text(&word))
}

/// One array of two dimensions is a grid under the names of its columns. Anything else has a row for each variable.
pub(super) fn push_solution(arrays: &[(&Array, &[i64])], out: &mut Vec<u8>) {
    let mut sheet = ::csv::WriterBuilder::new().flexible(true).from_writer(out);
    if let [(array, values)] = arrays
        && let ([_, width @ (1..)], [down, across]) = (&array.shape[..], &array.axes[..])
    {
        let heads = (0..*width as i64).map(|column| text(&across.show(column)));
        _ = sheet.write_record([text(&array.name)].into_iter().chain(heads));
        for (row, values) in (0..).zip(values.chunks(*width)) {
            _ = sheet.write_record(
                [text(&down.show(row))].into_iter().chain(values.iter().map(|&cell| value(array, cell))),
            );
        }
        return;
    }
    _ = sheet.write_record(["variable", "value"]);
    for (array, values) in arrays {
        for (position, &cell) in values.iter().enumerate() {
            _ = sheet.write_record([text(&array.name_at(array.shape.len(), position)), value(array, cell)]);
        }
    }
}
