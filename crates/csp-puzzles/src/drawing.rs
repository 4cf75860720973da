//! What the puzzles' pictures have in common.

use csp_problem::Picture;

/// A light colour for each number, as `#rrggbb`. Near numbers get far hues.
pub(crate) fn tint(index: usize) -> String {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let (hue, base) = (index as f64 * GOLDEN_ANGLE, [205.0, 185.0, 165.0][index / 5 % 3]);
    let [red, green, blue] =
        [0.0, 1.0, 2.0].map(|third| (base + 50.0 * (hue - third * std::f64::consts::TAU / 3.0).cos()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Draws the lines of a grid whose top left corner is at `origin`, thick between squares that `area` tells apart.
pub(crate) fn draw_grid<A: PartialEq>(
    picture: &mut Picture,
    origin: (usize, usize),
    (height, width): (usize, usize),
    area: impl Fn(usize, usize) -> A,
) {
    let (mut thin, mut thick) =
        (String::new(), format!("M{} {}h{width}v{height}h-{width}z", origin.1, origin.0));
    for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
        let neighbours = [(row.checked_sub(1), Some(column), 'h'), (Some(row), column.checked_sub(1), 'v')];
        for (other_row, other_column, direction) in neighbours {
            if let Some(other) = other_row.zip(other_column) {
                let path = if area(row, column) == area(other.0, other.1) { &mut thin } else { &mut thick };
                *path += &format!("M{} {}{direction}1", origin.1 + column, origin.0 + row);
            }
        }
    }
    picture.push(format_args!(r##"<path d="{thin}" fill="none" stroke="#999" stroke-width=".025"/>"##));
    picture.push(format_args!(
        r##"<path d="{thick}" fill="none" stroke="#222" stroke-width=".07" stroke-linecap="square"/>"##
    ));
}
