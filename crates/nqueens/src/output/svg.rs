use std::io::{self, Write};

use crate::{Question, Square};

/// The largest board that makes a useful picture.
pub const MAX_SVG_N: usize = 1000;

/// A crown in a unit square.
const QUEEN: &str = r#"<path d="M.27 .68 .17 .3 .35 .5 .37 .22 .5 .48 .63 .22 .65 .5 .83 .3 .73 .68z"/>
<circle cx=".17" cy=".29" r=".05"/><circle cx=".37" cy=".2" r=".05"/>
<circle cx=".63" cy=".2" r=".05"/><circle cx=".83" cy=".29" r=".05"/>
<rect x=".24" y=".72" width=".52" height=".11" rx=".04"/>"#;

/// Draws a sheet of boards, with the given queens in red and the forbidden squares crossed.
/// With no boards, it draws the question alone.
pub fn svg(
    question: &Question,
    boards: &[impl AsRef<[u32]>],
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let (n, cells) = (question.n, boards.len().max(1));
    let across = if cells <= 4 { cells } else { ((cells - 1).isqrt() + 1).min(12) };
    let gap = n.div_ceil(10);
    let [width, height] = [across, cells.div_ceil(across)].map(|boards| boards * (n + gap) - gap + 1);
    let scale = (1200.0 / width as f64).clamp(2.0, 40.0);
    let [wide, high] = [width, height].map(|length| (length as f64 * scale).round());
    let title = match boards.len() {
        0 => "no solution shown".to_string(),
        1 => "a solution".to_string(),
        many => format!("{many} solutions"),
    };
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" viewBox="-.5 -.5 {width} {height}" role="img">
<title>{n} queens: {title}</title>
<defs>
<g id="queen">{QUEEN}</g>
<g id="forbidden"><path d="M0 0h1v1h-1z" fill="#5c5650" opacity=".5"/>
<path d="M.33 .33l.34 .34m0-.34l-.34 .34" stroke="#f6efe2" stroke-width=".07" stroke-linecap="round"/></g>
<g id="board">
<rect width="{n}" height="{n}" fill="#f0d9b5"/>"##
    )?;
    // A dashed line is a row of dark squares, and stays sharp where a pattern would blur.
    let rows: String = (0..n).map(|row| format!("M{} {row}.5H{n}", 1 - row % 2)).collect();
    writeln!(out, r##"<path d="{rows}" stroke="#c49a6c" stroke-dasharray="1"/>"##)?;
    if question.forbids_squares() {
        for square in
            (0..n * n).map(|at| Square::at(at / n, at % n)).filter(|&square| !question.allows(square))
        {
            writeln!(out, r##"<use href="#forbidden" x="{}" y="{}"/>"##, square.column, square.row)?;
        }
    }
    for Square { row, column } in question.queens() {
        writeln!(out, r##"<use href="#queen" x="{column}" y="{row}" fill="#b3261e"/>"##)?;
    }
    writeln!(out, r##"<rect width="{n}" height="{n}" fill="none" stroke="#6b4f33" stroke-width=".08"/>"##)?;
    writeln!(out, "</g>\n</defs>")?;
    for cell in 0..cells {
        let [x, y] = [cell % across, cell / across].map(|index| index * (n + gap));
        write!(out, r##"<g transform="translate({x} {y})" fill="#1f1b16"><use href="#board"/>"##)?;
        for (row, &column) in (0..).zip(boards.get(cell).map_or(&[][..], AsRef::as_ref)) {
            if !question.queens.contains(&Square { row, column }) {
                write!(out, r##"<use href="#queen" x="{column}" y="{row}"/>"##)?;
            }
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
