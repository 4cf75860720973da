//! Draws series of points as SVG.

use std::collections::HashSet;
use std::fmt::Write;

use super::number;
use crate::escape;

const WIDTH: f64 = 520.0;
const LEFT: f64 = 68.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 290.0;
const LONGEST_LABEL: usize = 72;
/// Colours that the colour-blind can tell apart. The dashes do the same in print.
const COLORS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const DASHES: [&str; 4] = ["none", "7 3", "2 2", "8 3 2 3"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Steps,
    Curve,
    /// Points, and the line on which both axes are equal.
    Scatter,
}

pub(super) struct Axis {
    pub(super) label: String,
    pub(super) is_logarithmic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    /// If not, it rests on the penalty of an unsolved run. It is drawn as a cross, and joined to no other.
    pub(super) is_measured: bool,
}

pub(super) struct Plot {
    pub(super) title: String,
    pub(super) style: Style,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<(String, Vec<Point>)>,
}

/// An axis fitted to its values. Its numbers are logarithms if the axis is logarithmic.
struct Scale {
    is_logarithmic: bool,
    low: f64,
    step: f64,
    steps: f64,
}

impl Scale {
    fn fit(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        let values = values.map(|value| if axis.is_logarithmic { value.log10() } else { value });
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, greatest) = ends.unwrap_or((0.0, 1.0));
        let rough = if greatest > least { (greatest - least) / 7.0 } else { 1.0 };
        let unit = 10f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0) * unit;
        let step = if axis.is_logarithmic { round.max(1.0) } else { round };
        let low = (least / step + 1e-9).floor() * step;
        Self {
            is_logarithmic: axis.is_logarithmic,
            low,
            step,
            steps: ((greatest - low) / step - 1e-9).ceil().max(1.0),
        }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f64 {
        ((if self.is_logarithmic { value.log10() } else { value }) - self.low) / (self.step * self.steps)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (0..=self.steps as u32).map(f64::from).map(|tick| {
            let value = self.low + tick * self.step;
            let decimals = (-self.step.log10().floor()).max(0.0) as usize;
            let label =
                if self.is_logarithmic { number(10f64.powf(value)) } else { format!("{value:.decimals$}") };
            (tick / self.steps, label)
        })
    }
}

fn text(svg: &mut String, (x, y): (f64, f64), attributes: &str, words: &str) {
    let mut shown: String = words.chars().take(LONGEST_LABEL).collect();
    shown += if shown.len() < words.len() { "…" } else { "" };
    _ = writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escape(&shown));
}

/// Where line `index` of the key is.
fn key_height(index: usize) -> f64 {
    BOTTOM + 52.0 + 17.0 * index as f64
}

fn cross(x: f64, y: f64) -> String {
    format!("M{x:.1} {y:.1}m-4 -4l8 8m0 -8l-8 8")
}

impl Plot {
    pub(super) fn svg(&self) -> String {
        let is_scatter = self.style == Style::Scatter;
        let points = || self.series.iter().flat_map(|series| &series.1);
        // A scatter plot has the same range on both axes.
        let x =
            Scale::fit(&self.x, points().flat_map(|&Point { x, y, .. }| [x, if is_scatter { y } else { x }]));
        let y =
            Scale::fit(&self.y, points().flat_map(|&Point { x, y, .. }| [y, if is_scatter { x } else { y }]));
        let (across, up) =
            (|place: f64| LEFT + place * (RIGHT - LEFT), |place: f64| BOTTOM - place * (BOTTOM - TOP));
        let has_crosses = points().any(|point| !point.is_measured);
        let (height, title) = (key_height(self.series.len() + usize::from(has_crosses)), escape(&self.title));
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
             font-family=\"sans-serif\" font-size=\"12\" role=\"img\"><title>{title}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        let (middle, mut grid) = (r#"text-anchor="middle""#, String::new());
        text(&mut svg, (across(0.5), 20.0), r#"text-anchor="middle" font-weight="bold""#, &self.title);
        text(&mut svg, (across(0.5), BOTTOM + 34.0), middle, &self.x.label);
        text(&mut svg, (-up(0.5), 14.0), r#"text-anchor="middle" transform="rotate(-90)""#, &self.y.label);
        for (place, label) in x.ticks() {
            _ = write!(grid, "M{:.1} {TOP}V{BOTTOM}", across(place));
            text(&mut svg, (across(place), BOTTOM + 16.0), middle, &label);
        }
        for (place, label) in y.ticks() {
            _ = write!(grid, "M{LEFT} {:.1}H{RIGHT}", up(place));
            text(&mut svg, (LEFT - 6.0, up(place) + 4.0), r#"text-anchor="end""#, &label);
        }
        let diagonal = if is_scatter { format!("L{RIGHT} {TOP}") } else { String::new() };
        _ = writeln!(svg, r##"<path d="{grid}" stroke="#e2e2e2"/>"##);
        _ = writeln!(
            svg,
            r##"<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}M{LEFT} {BOTTOM}{diagonal}" stroke="#555" fill="none"/>"##
        );
        for (index, (name, points)) in self.series.iter().enumerate() {
            // Points on one pixel are drawn once, which bounds the size of the file.
            let mut seen = HashSet::new();
            let pixels = points.iter().map(|&point| Point {
                x: across(x.place(point.x)),
                y: up(y.place(point.y)),
                ..point
            });
            let pixels: Vec<_> =
                pixels.filter(|at| seen.insert((at.x as i32, at.y as i32, at.is_measured))).collect();
            self.draw(&mut svg, index, name, &pixels);
        }
        if has_crosses {
            let key_y = key_height(self.series.len());
            _ = writeln!(svg, r##"<path d="{}" stroke="#555" stroke-width="1.5"/>"##, cross(26.0, key_y));
            text(
                &mut svg,
                (48.0, key_y + 4.0),
                "",
                "not a measurement: it has the penalty of an unsolved run",
            );
        }
        svg + "</svg>\n"
    }

    fn draw(&self, svg: &mut String, index: usize, name: &str, pixels: &[Point]) {
        let (color, dashes) = (COLORS[index % COLORS.len()], DASHES[index % DASHES.len()]);
        let (key_y, mut crosses) = (key_height(index), String::new());
        let (mut line, mut dots) = (format!("M12 {key_y}h28"), String::new());
        let mut is_joined = false;
        for &Point { x, y, is_measured } in pixels {
            let follows_another = std::mem::replace(&mut is_joined, is_measured);
            if !is_measured {
                crosses += &cross(x, y);
                continue;
            }
            _ = match (follows_another, self.style) {
                (false, _) => write!(line, "M{x:.1} {y:.1}"),
                (_, Style::Steps) => write!(line, "H{x:.1}V{y:.1}"),
                _ => write!(line, "L{x:.1} {y:.1}"),
            };
            if self.style != Style::Steps || pixels.len() == 1 {
                _ = write!(dots, "M{x:.1} {y:.1}h0");
            }
        }
        if self.style == Style::Scatter {
            _ = write!(dots, "M26 {key_y}h0");
        } else {
            _ = writeln!(
                svg,
                r#"<path d="{line}" stroke="{color}" stroke-width="1.8" stroke-dasharray="{dashes}" fill="none"/>"#
            );
        }
        _ = writeln!(
            svg,
            r#"<path d="{dots}" stroke="{color}" stroke-width="5" stroke-linecap="round" opacity="0.8"/>"#
        );
        if !crosses.is_empty() {
            _ = writeln!(
                svg,
                r#"<path class="unsolved" d="{crosses}" stroke="{color}" stroke-width="1.5"/>"#
            );
        }
        text(svg, (48.0, key_y + 4.0), "", name);
    }
}
