//! `--format svg` on a schedule.

use crate::{csp, feed};

#[derive(Debug)]
struct Bar {
    tooltip: String,
    x: f64,
    y: f64,
    width: f64,
}

fn bars(svg: &str) -> Vec<Bar> {
    let bar = |text: &str| {
        let (tooltip, rest) = text.split_once("</title>").unwrap();
        let number = |name| rest.split_once(name).unwrap().1.split('"').next().unwrap().parse().unwrap();
        Bar {
            tooltip: tooltip.to_owned(),
            x: number(" x=\""),
            y: number(" y=\""),
            width: number(" width=\""),
        }
    };
    svg.split("<title>").skip(1).map(bar).collect()
}

fn draw(keys: &str) -> String {
    let ran = feed("solve - --format svg", format!("[problem]\nkind = 'model'\n{keys}"));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.out
}

#[test]
fn each_step_of_the_job_shop_is_a_bar_on_its_machine_and_to_scale() {
    let run = |format| csp(&format!("solve examples/job-shop.toml --threads 1 --format {format}"));
    let (svg, result) = (run("svg").out, run("json").json());
    let file: toml::Table = std::fs::read_to_string("examples/job-shop.toml").unwrap().parse().unwrap();
    let bars = bars(&svg);
    assert_eq!((bars.len(), svg.matches("<rect x=").count()), (36, 36));
    let left = bars.iter().map(|bar| bar.x).fold(f64::MAX, f64::min);
    let unit = (bars.iter().map(|bar| bar.x + bar.width).fold(0.0, f64::max) - left) / 55.0;
    for (job, step) in (0..36).map(|at| (at / 6, at % 6)) {
        let given = |table: &str| file["parameters"][table][job][step].as_integer().unwrap();
        let start = result["solutions"][0]["start"][job][step].as_i64().unwrap();
        let tooltip = format!("start[{job}][{step}]: from {start} to {}", start + given("duration"));
        let bar = bars.iter().find(|bar| bar.tooltip == tooltip).expect(&tooltip);
        assert!((bar.x - left - start as f64 * unit).abs() < 0.01, "{bar:?}");
        assert!((bar.width - given("duration") as f64 * unit).abs() < 0.01, "{bar:?}");
        assert_eq!(bars.iter().filter(|other| other.y < bar.y).count() as i64, 6 * given("machine"));
    }
    assert!(svg.contains(">machine, m = 5</text>") && svg.contains(">55</text>"));
}

#[test]
fn tasks_that_overlap_get_rows_of_their_own_and_names_stay_text() {
    let svg = draw(
        "constraints = [{ name = '<b>&crew', rule = 'cumulative(at, [2, 2, 2], [1, 2, 3], 3)' }]
        minimize = 'sum(at)'
        [names]\ntask = ['</title><script>', 'wash', 'dry']
        [variables]\nat = { shape = ['task'], domain = '0..9' }",
    );
    let bars = bars(&svg);
    let tooltips: Vec<_> = bars.iter().map(|bar| &*bar.tooltip).collect();
    assert_eq!(
        tooltips,
        ["at[&lt;/title&gt;&lt;script&gt;]: from 0 to 2", "at[wash]: from 0 to 2", "at[dry]: from 2 to 4"]
    );
    assert!(bars[0].y < bars[1].y && bars[0].y == bars[2].y);
    assert!(svg.contains(">&lt;b&gt;&amp;crew (capacity 3)</text>") && svg.contains(">dry ×3</text>"));
    assert!(!svg.contains("<script") && !svg.contains("<b>"));
}

#[test]
fn a_resource_under_a_condition_is_drawn_only_where_that_holds() {
    let with = |rule| {
        let rules = format!("constraints = ['on -> disjunctive(at, [1, 0])', '{rule}', 'at[0] == -5']");
        bars(&draw(&format!(
            "{rules}\n[variables]\nat = {{ shape = [2], domain = '-5..5' }}\non = {{ domain = 'bool' }}"
        )))
    };
    assert_eq!([with("on").len(), with("not on").len()], [2, 0]);
}

#[test]
fn an_optional_task_is_drawn_on_the_machine_that_does_it() {
    let svg = draw(
        "constraints = [
          { name = 'lathe', rule = 'disjunctive(at, [3, 3], on_lathe)' },
          { name = 'mill', rule = 'cumulative(at, [5, 2], [1, 1], 1, [not on for on in on_lathe])' },
          'on_lathe[0] and not on_lathe[1]',
        ]
        minimize = 'sum(at)'
        [variables]\nat = { shape = [2], domain = '0..9' }\non_lathe = { shape = [2], domain = 'bool' }",
    );
    let bars = bars(&svg);
    let tooltips: Vec<_> = bars.iter().map(|bar| &*bar.tooltip).collect();
    assert!(tooltips == ["at[0]: from 0 to 3", "at[1]: from 0 to 2"] && bars[0].y < bars[1].y, "{bars:?}");
}

#[test]
fn times_of_any_size_give_a_picture() {
    let svg = draw(
        "constraints = ['disjunctive([a, b], [1, 1])', 'a == -pow(2, 59)', 'b == pow(2, 59)']
        [variables]\na = { domain = '-pow(2, 59)..0' }\nb = { domain = '0..pow(2, 59)' }",
    );
    assert!(bars(&svg).len() == 2 && svg.len() < 10_000 && !svg.contains("NaN"), "{svg}");
}
