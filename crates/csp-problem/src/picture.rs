//! SVG pictures.

use std::fmt::Write;

use html_escape::{encode_double_quoted_attribute, encode_text};

/// The room around each picture of a sheet, in pixels.
const MARGIN: f64 = 16.0;

/// XML allows neither control characters nor the last two of the basic plane, not even escaped.
fn escape(text: &str) -> String {
    encode_text(&text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " "))
        .into_owned()
}

/// SVG elements, and the room that they take.
///
/// ```
/// use csp_problem::Picture;
///
/// let mut picture = Picture::new(2.0, 1.0, 40.0);
/// picture.square(0, 1, "gold");
/// picture.label((0.5, 0.5), 0.6, "black", "a < b");
/// assert!(Picture::sheet(&[picture]).contains(">a &lt; b</text>"));
/// ```
#[derive(Clone, Debug)]
pub struct Picture {
    width: f64,
    height: f64,
    scale: f64,
    elements: String,
}

impl Picture {
    /// An empty picture of `width` by `height` units, each `scale` pixels wide.
    pub fn new(width: f64, height: f64, scale: f64) -> Self {
        Self { width, height, scale, elements: String::new() }
    }

    /// Adds SVG source as it is. A user's own text must go through [`Picture::label`].
    pub fn push(&mut self, element: impl std::fmt::Display) {
        _ = writeln!(self.elements, "{element}");
    }

    /// Fills the unit square in a row and a column.
    pub fn square(&mut self, row: usize, column: usize, color: &str) {
        let color = encode_double_quoted_attribute(color);
        self.push(format_args!(
            r#"<rect x="{column}" y="{row}" width="1" height="1" fill="{color}" shape-rendering="crispEdges"/>"#
        ));
    }

    /// Writes `text` with its centre at `(x, y)`, `size` units high.
    pub fn label(&mut self, (x, y): (f64, f64), size: f64, color: &str, text: &str) {
        let (text, color) = (escape(text), encode_double_quoted_attribute(color));
        // Renderers round tiny fonts, so the text is set large and scaled down.
        let (y, scale) = (y + 0.35 * size, size / 20.0);
        self.push(format_args!(
            r#"<text transform="translate({x:.3} {y:.3}) scale({scale:.4})" fill="{color}">{text}</text>"#
        ));
    }

    /// Shows `text` to whoever points at what `draw` adds.
    pub fn tooltip(&mut self, text: &str, draw: impl FnOnce(&mut Self)) {
        self.push(format_args!("<g><title>{}</title>", escape(text)));
        draw(self);
        self.push("</g>");
    }

    /// An SVG document with `pictures` in rows.
    pub fn sheet(pictures: &[Picture]) -> String {
        let count = pictures.len().max(1);
        let across = if count <= 3 { count } else { ((count - 1).isqrt() + 1).min(10) };
        let room =
            |size: fn(&Self) -> f64| pictures.iter().map(|p| size(p) * p.scale).fold(0.0, f64::max) + MARGIN;
        let (cell_width, cell_height) = (room(|p| p.width).ceil(), room(|p| p.height).ceil());
        let width = across as f64 * cell_width + MARGIN;
        let height = count.div_ceil(across) as f64 * cell_height + MARGIN;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"20\" text-anchor=\"middle\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        for (index, Self { scale, elements, .. }) in pictures.iter().enumerate() {
            let x = (index % across) as f64 * cell_width + MARGIN;
            let y = (index / across) as f64 * cell_height + MARGIN;
            _ = writeln!(svg, "<g transform=\"translate({x} {y}) scale({scale})\">\n{elements}</g>");
        }
        svg + "</svg>\n"
    }
}
