//! Draws series of points as SVG. The axes and lines are plotters'; the marks name their runs, which it can't do.
//!
//! A plot is as wide as a phone, so its text is never scaled down.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::{
    ChartBuilder, Color, IntoDrawingArea, IntoLogRange, LineSeries, RGBColor, SVGBackend,
};

use super::number;
use crate::escape;

/// How each file starts.
pub(super) const OPENING: &str = "<svg class=\"plot\" xmlns=\"http://www.w3.org/2000/svg\"";
const WIDTH: u32 = 350;
const CHART_HEIGHT: u32 = 250;
const LINE_HEIGHT: usize = 16;
/// The letters that fit on a line of the title, and of the legend.
const TITLE_LETTERS: usize = 40;
const LEGEND_LETTERS: usize = 41;
/// A series has no more marks than this. Only a scatter plot needs one for each point.
const MOST_MARKS: usize = 150;
const MOST_DOTS: usize = 3000;
/// A mark names so many of the points that lie under it.
const MOST_NAMED: usize = 5;
/// Colours that the colour-blind can tell apart, on white and on black. The dashes and shapes do the same in print.
const COLORS: [RGBColor; 7] = [
    RGBColor(0x1f, 0x83, 0xc9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x69, 0xa7),
    RGBColor(0xb8, 0x86, 0x00),
    RGBColor(0x8a, 0x70, 0xe0),
    RGBColor(0x85, 0x85, 0x85),
];
const DASHES: [&str; 4] = ["none", "9 4", "4 4", "10 3 2 3"];
const BOUND_DASHES: &str = "1 3";
/// A circle, a square, a triangle, a diamond and another triangle, each around the pen.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4l4 4l-4 4l-4-4z",
    "m0 4l4-7h-8z",
];
const CROSS: &str = "m-3.5-3.5l7 7m0-7l-7 7";
/// The style sheet of the page knows these two, and replaces them in the dark.
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
const GRID: RGBColor = RGBColor(0xe3, 0xe3, 0xe3);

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

#[derive(Clone, PartialEq)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    /// If not, it rests on the penalty of an unsolved run. It is drawn as a cross, and joined to no other.
    pub(super) is_measured: bool,
    /// What it stands for. Without that, it is only a corner of its line.
    pub(super) label: Option<String>,
    /// The place on the page that tells more.
    pub(super) anchor: Option<String>,
}

pub(super) struct Series {
    pub(super) name: String,
    /// Picks its colour, dashes and shape. A setting has its rank, so it looks the same in every plot.
    pub(super) look: usize,
    /// Whether it is a limit on the series of the same look, and so dotted.
    pub(super) is_bound: bool,
    pub(super) points: Vec<Point>,
}

pub(super) struct Plot {
    pub(super) title: String,
    pub(super) style: Style,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    /// Lines under the legend.
    pub(super) notes: Vec<String>,
}

type Drawn<T> = Result<T, Box<dyn std::error::Error>>;

impl Axis {
    /// A range that holds `values`: with a margin, and on a log scale, from one power of ten to another.
    fn range(&self, values: impl Iterator<Item = f64>) -> Range<f64> {
        let values = values.filter(|&value| value.is_finite() && (value > 0.0 || !self.is_logarithmic));
        let (low, high) = values
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((1.0, 1.0));
        if self.is_logarithmic {
            let first = low.log10().floor();
            return 10f64.powf(first - 0.05)..10f64.powf(high.log10().ceil().max(first + 1.0) + 0.05);
        }
        let margin = if high > low { 0.04 * (high - low) } else { 1.0 }.max(1e-9 * high.abs());
        low - margin..high + margin
    }

    fn caption(&self) -> String {
        format!("{}{}", self.label, if self.is_logarithmic { " (log scale)" } else { "" })
    }
}

/// A tick needs all its digits, or it could read the same as the next.
fn tick(value: f64) -> String {
    let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(value);
    match rounded.abs() {
        ..1e-12 => "0".to_owned(),
        1e-3..1e5 => rounded.to_string(),
        _ => [format!("{rounded:e}"), rounded.to_string()]
            .into_iter()
            .min_by_key(String::len)
            .unwrap_or_default(),
    }
}

impl Series {
    fn color(&self) -> RGBColor {
        COLORS[self.look % COLORS.len()]
    }

    fn hex(&self) -> String {
        let RGBColor(red, green, blue) = self.color();
        format!("#{red:02X}{green:02X}{blue:02X}")
    }

    fn dashes(&self) -> &'static str {
        if self.is_bound { BOUND_DASHES } else { DASHES[self.look % DASHES.len()] }
    }

    /// Where lines coincide, a wide one shows on both sides of those drawn over it.
    fn width(&self) -> u32 {
        if self.is_bound { 2 } else { [4, 3, 2].get(self.look).copied().unwrap_or(2) }
    }

    fn mark(&self, (x, y): (i32, i32), is_measured: bool) -> String {
        let (class, shape) =
            if is_measured { ("mark", SHAPES[self.look % SHAPES.len()]) } else { ("unsolved", CROSS) };
        format!("<path class=\"{class}\" d=\"M{x} {y}{shape}\" stroke=\"{}\"/>", self.hex())
    }
}

impl Plot {
    /// The axes and lines, and the marks to go over them.
    fn chart<X, Y>(&self, x: X, y: Y, widest_tick: usize) -> Drawn<(String, String)>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
        Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let (mut svg, mut marks) = (String::new(), String::new());
        let area = SVGBackend::with_string(&mut svg, (WIDTH, CHART_HEIGHT)).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder
            .margin_top(10)
            .margin_left(5)
            .margin_right(20)
            .x_label_area_size(42)
            .y_label_area_size(30 + 7 * widest_tick as u32);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        // plotters takes this size for 12 pixels.
        let font = ("sans-serif", 15.0, &INK);
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .light_line_style(GRID.mix(0.0))
            .axis_style(INK)
            .label_style(font)
            .x_labels(6)
            .y_labels(7)
            .x_label_formatter(&|&value| tick(value))
            .y_label_formatter(&|&value| tick(value))
            .x_desc(self.x.caption())
            .y_desc(self.y.caption())
            .draw()?;
        if self.style == Style::Scatter {
            let Range { start, end } = chart.x_range();
            chart.draw_series(LineSeries::new([(start, start), (end, end)], INK))?;
        }
        for series in &self.series {
            let pixel = |point: &Point| chart.backend_coord(&(point.x, point.y));
            marks += &self.marks(series, series.points.iter().map(|point| (point, pixel(point))));
            let lines = if self.style == Style::Scatter { Vec::new() } else { self.lines(series, pixel) };
            for line in lines {
                chart.draw_series(LineSeries::new(line, series.color().stroke_width(series.width())))?;
            }
        }
        area.present()?;
        drop(chart);
        drop(area);
        Ok((svg, marks))
    }

    /// The corners of each unbroken part of a series. Of points on one pixel, one is enough.
    fn lines(&self, series: &Series, pixel: impl Fn(&Point) -> (i32, i32)) -> Vec<Vec<(f64, f64)>> {
        let corners = |part: &[Point]| {
            let mut points: Vec<&Point> = part.iter().collect();
            points.dedup_by_key(|point| pixel(point));
            let mut corners: Vec<(f64, f64)> = Vec::new();
            for point in points {
                let step =
                    corners.last().filter(|_| self.style == Style::Steps).map(|last| (point.x, last.1));
                corners.extend(step.into_iter().chain([(point.x, point.y)]));
            }
            corners
        };
        series.points.split(|point| !point.is_measured).filter(|part| part.len() > 1).map(corners).collect()
    }

    fn marks<'p>(&self, series: &Series, points: impl Iterator<Item = (&'p Point, (i32, i32))>) -> String {
        let mut spots = BTreeMap::<_, Vec<&Point>>::new();
        for (point, pixel) in points.filter(|(point, _)| point.label.is_some()) {
            spots.entry((pixel, point.is_measured)).or_default().push(point);
        }
        let step = spots.len().div_ceil(if self.style == Style::Scatter { MOST_DOTS } else { MOST_MARKS });
        let mark = |((pixel, is_measured), points): (_, Vec<&Point>)| {
            let link =
                points[0].anchor.as_ref().map(|anchor| format!(" href=\"#{anchor}\"")).unwrap_or_default();
            let figure = |value: f64| if value.fract() == 0.0 { tick(value) } else { number(value) };
            let line = |point: &&Point| {
                format!(
                    "{} ({}, {})",
                    escape(point.label.as_deref().unwrap_or_default()),
                    figure(point.x),
                    figure(point.y)
                )
            };
            let more = (points.len() > MOST_NAMED).then(|| format!("and {} more", points.len() - MOST_NAMED));
            let names = Vec::from_iter(points.iter().take(MOST_NAMED).map(line).chain(more)).join("\n");
            format!("<a{link}><title>{names}</title>{}</a>\n", series.mark(pixel, is_measured))
        };
        spots.into_iter().step_by(step.max(1)).map(mark).collect()
    }

    fn axes_and_series(&self) -> Drawn<(String, String)> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (mut x, mut y) =
            (self.x.range(points().map(|point| point.x)), self.y.range(points().map(|point| point.y)));
        if self.style == Style::Scatter {
            x = x.start.min(y.start)..x.end.max(y.end);
            y = x.clone();
        }
        let widest_tick = if self.y.is_logarithmic {
            5
        } else {
            format!("{:.0}", y.start.abs().max(y.end.abs())).len().min(12) + 2
        };
        match (self.x.is_logarithmic, self.y.is_logarithmic) {
            (false, false) => self.chart(x, y, widest_tick),
            (false, true) => self.chart(x, y.log_scale(), widest_tick),
            (true, false) => self.chart(x.log_scale(), y, widest_tick),
            (true, true) => self.chart(x.log_scale(), y.log_scale(), widest_tick),
        }
    }

    /// plotters writes an element on each line, and has no dashes. Its last lines are those of the series, in order.
    fn dashed(&self, chart: &str) -> String {
        let mut counts = self.series.iter().rev().flat_map(|series| {
            let parts = series.points.split(|point| !point.is_measured).filter(|part| part.len() > 1);
            parts.filter(|_| self.style != Style::Scatter).map(|_| series.dashes())
        });
        let dash =
            |line: &str| match line.strip_prefix("<polyline").and_then(|rest| Some((rest, counts.next()?))) {
                Some((rest, dashes)) => {
                    format!("<polyline class=\"series\" stroke-dasharray=\"{dashes}\"{rest}\n")
                }
                None => format!("{line}\n"),
            };
        let inner = chart.lines().filter(|line| !line.starts_with("<svg") && !line.starts_with("</svg"));
        let lines: Vec<String> = inner.rev().map(dash).collect();
        lines.into_iter().rev().collect()
    }

    pub(super) fn svg(&self) -> String {
        let (chart, marks) = self.axes_and_series().expect("drawing into a string can't fail");
        let mut height = 0;
        let mut body = String::new();
        write_lines(&mut body, &mut height, 4, &self.title, TITLE_LETTERS, " font-weight=\"bold\"");
        let pen = "fill=\"none\" stroke-width=\"1.5\" pointer-events=\"all\"";
        _ = write!(
            body,
            "<g transform=\"translate(0 {height})\">\n{}<g {pen}>\n{marks}</g></g>\n",
            self.dashed(&chart)
        );
        height += CHART_HEIGHT as usize + 4;
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let (middle, color, width) = (height + LINE_HEIGHT / 2 + 3, series.hex(), series.width());
            let line = format!(
                "<path d=\"M4 {middle}h34\" stroke=\"{color}\" stroke-width=\"{width}\" stroke-dasharray=\"{}\"/>",
                series.dashes()
            );
            let mark = if series.is_bound { String::new() } else { series.mark((21, middle as i32), true) };
            _ = writeln!(body, "<g class=\"legend\"><g {pen}>{line}{mark}</g>");
            write_lines(&mut body, &mut height, 44, &series.name, LEGEND_LETTERS, "");
            body += "</g>\n";
        }
        self.notes
            .iter()
            .for_each(|note| write_lines(&mut body, &mut height, 4, note, LEGEND_LETTERS + 6, ""));
        let (height, title) = (height + 8, escape(&self.title));
        format!(
            "{OPENING} width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" \
             font-size=\"12\" role=\"group\" aria-label=\"{title}\">\n\
             <rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
        )
    }
}

/// Appends `text` in lines of so many `letters`, below `height`, which grows. Nothing is cut, so names stay different.
fn write_lines(
    svg: &mut String,
    height: &mut usize,
    left: u32,
    text: &str,
    letters: usize,
    attributes: &str,
) {
    for line in textwrap::wrap(text, letters) {
        *height += LINE_HEIGHT;
        _ = writeln!(
            svg,
            "<text x=\"{left}\" y=\"{height}\" fill=\"#222222\"{attributes}>{}</text>",
            escape(&line)
        );
    }
}
