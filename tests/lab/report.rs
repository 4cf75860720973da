//! What the report concludes from stored runs.

use csp_lab::{Ending, Record, Report};

/// Ten seeds of one board under `input`, then under `dom`. The ratios of nodes are 2, but 1/2 for the last two.
fn tied() -> Vec<Record> {
    include_str!("tied-results.jsonl").lines().map(|line| Record::from_line(line).unwrap()).collect()
}

fn file(records: &[Record], name: &str) -> String {
    Report::new("test", records, 20).files().find(|file| file.0 == name).unwrap().1.to_owned()
}

/// The cells of the first paired test.
fn test_row(records: &[Record]) -> Vec<String> {
    let page = file(records, "report.html");
    let row = page.split_once("Paired tests").unwrap().1.split(['\n']).nth(2).unwrap();
    row.split("</td>").filter_map(|cell| Some(cell.rsplit_once("\">")?.1.to_owned())).collect()
}

fn order(records: &[Record]) -> Vec<String> {
    let rows = file(records, "ranking.md");
    rows.lines()
        .skip(2)
        .map(|row| row.split(" | ").take(2).collect::<Vec<_>>().join(" ")[2..].to_owned())
        .collect()
}

fn time_out(record: &mut Record) {
    (record.time_limit, record.result.outcome) = (Some(1.0), Ending::Timeout);
    record.result.status = "unknown".into();
}

#[test]
fn equal_ratios_are_ties() {
    // SciPy gives 0.109375, which Holm's correction doubles.
    assert_eq!(test_row(&tied()), ["1", "1", "1.52", "0.219", "10"]);
}

#[test]
fn seeds_that_change_nothing_are_one_instance() {
    let mut records = tied();
    for (at, record) in records.iter_mut().enumerate() {
        (record.result.nodes, record.result.seconds) = (Some([42, 21][at / 10]), 9.0 - 0.1 * at as f64);
    }
    assert_eq!(test_row(&records)[1..], ["1", "2", "1", "1"]);
    assert!(file(&records, "report.html").contains("2 settings on 1 instance."));
    assert!(!file(&records, "ranking.md").contains(" to "));

    // Where the clock ends a run, its nodes vary by chance.
    let mut stopped = records.clone();
    for (nodes, record) in (100..).zip(&mut stopped[..10]) {
        time_out(record);
        record.result.nodes = Some(nodes);
    }
    assert_eq!(test_row(&stopped)[4], "1");

    records.iter_mut().for_each(|record| record.result.is_drawn = true);
    assert_eq!(test_row(&records)[3..], ["0.00391 *", "10"]);
}

#[test]
fn among_unsolved_runs_the_better_objective_wins() {
    for (is_maximized, first, second) in [(false, "input 0/10", "dom 0/10"), (true, "dom 0/10", "input 0/10")]
    {
        let mut records = tied();
        for (objective, record) in (100..).zip(&mut records) {
            time_out(record);
            let result = &mut record.result;
            (result.goal, result.objective, result.is_maximized) =
                ("best".into(), Some(objective), Some(is_maximized));
        }
        assert_eq!(order(&records)[..2], [first, second]);
        assert_eq!(test_row(&records)[4], "10 to 0");
    }
}

#[test]
fn an_unfinished_experiment_compares_what_every_setting_has_run() {
    let mut records = tied();
    records.truncate(13);
    records[10..].iter_mut().for_each(|record| record.result.seconds = 0.5);
    assert_eq!(order(&records), ["dom 3/3", "input 3/3", "virtual best 3/3"]);
    assert!(Report::new("test", &records, 20).caveats()[0].contains("leaves out 7 runs"));
    assert_eq!(order(&[records[0].clone(), records[11].clone()]), [""; 0]);
}

#[test]
fn unsolved_runs_are_marked_in_the_plots_and_widen_the_share() {
    let mut records = tied();
    for (at, record) in records.iter_mut().enumerate() {
        let value = (at % 10 / 5).to_string();
        record.key.varied.insert(0, csp_lab::Varied { key: "problem.k".into(), value, is_setting: false });
    }
    records[0].result.status = "unsatisfiable".into();
    records[10].result.status = "unsatisfiable".into();
    let crosses = |records: &[Record], name| {
        let plot = file(records, name);
        plot.lines()
            .filter(|line| line.contains("\"unsolved\""))
            .map(|line| line.matches('M').count())
            .sum::<usize>()
    };
    assert!(
        crosses(&records, "scatter-2-nodes.svg") == 0
            && !file(&records, "curve-1-satisfiable.svg").contains("at most")
    );
    records[6..10].iter_mut().for_each(time_out);
    assert_eq!(["curve-1-nodes.svg", "curve-1-seconds.svg"].map(|name| crosses(&records, name)), [1, 1]);
    assert_eq!(crosses(&records, "scatter-2-nodes.svg"), 4);
    let shares = file(&records, "curve-1-satisfiable.svg");
    assert!(
        shares.contains("at least: input")
            && shares.contains("undecided: input")
            && !shares.contains(": dom")
    );
}

#[test]
fn each_file_of_a_report_is_known_again() {
    for (name, text) in Report::new("test", &tied(), 20).files() {
        assert!(Report::takes_name(name) && Report::wrote(text), "{name}");
    }
}
