//! What the report concludes from stored runs.

use csp_lab::{Ending, Moment, Record, Report};

/// Ten seeds of one board under `input`, then under `dom`. The ratios of nodes are 2, but 1/2 for the last two.
fn tied() -> Vec<Record> {
    include_str!("tied-results.jsonl").lines().map(|line| Record::from_line(line).unwrap()).collect()
}

fn file(records: &[Record], name: &str) -> String {
    Report::new("test", records, 20).files().find(|file| file.0 == name).unwrap().1.to_owned()
}

/// The same, where each seed draws another problem.
fn drawn() -> Vec<Record> {
    let mut records = tied();
    records.iter_mut().for_each(|record| record.result.is_drawn = true);
    records
}

/// The cells of each row of a table.
fn rows(records: &[Record], name: &str) -> Vec<Vec<String>> {
    let table = file(records, name);
    let rows = table.lines().filter_map(|line| line.strip_suffix(" \\\\")).skip(1);
    rows.map(|row| row.split(" & ").map(String::from).collect()).collect()
}

/// The cells of the first paired test, from "Better" on.
fn test_row(records: &[Record]) -> Vec<String> {
    rows(records, "tests.tex").remove(0).split_off(2)
}

fn verdict(records: &[Record]) -> String {
    Report::new("test", records, 20).verdict().to_owned()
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
    // SciPy gives 0.109375.
    assert_eq!(test_row(&drawn())[5..], ["1.52", "0.109"]);
}

#[test]
fn the_seeds_of_one_problem_are_one_instance() {
    let mut records = tied();
    records.iter_mut().zip(0..).for_each(|(record, at)| record.result.seconds = 9.0 - 0.1 * f64::from(at));
    assert_eq!(test_row(&records)[..3], ["too few instances", "1 to 0", "1"]);
    assert!(file(&records, "report.html").contains("2 settings on 1 instance."));
    assert!(!file(&records, "ranking.md").contains(" to "));
    let said = verdict(&records);
    assert!(said.starts_with("dom ranks first, but there are too few instances to tell.\n"), "{said}");
    assert!(
        said.contains("It takes at least 6.")
            && said.contains("Its 10 seeds speak only of this one instance")
    );

    records.iter_mut().for_each(|record| record.result.nodes = Some(7));
    assert!(!verdict(&records).contains("seeds"), "seeds that change nothing show nothing");

    records.iter_mut().for_each(|record| record.result.is_drawn = true);
    assert_eq!(test_row(&records)[..3], ["A", "10 to 0", "0.00195"]);
    assert!(verdict(&records).starts_with("dom wins, by more than chance.\n"));
}

#[test]
fn the_verdict_says_where_the_first_lost_and_whom_the_test_favours() {
    // Twenty instances. dom is ten times as slow on nineteen, and ranks first because it alone solves the last.
    let mut records = [drawn(), drawn()].concat();
    for (at, record) in records.iter_mut().enumerate() {
        (record.key.seed, record.result.seconds) =
            ((at % 10 + at / 20 * 10) as u64, [0.05, 0.5][at / 10 % 2]);
    }
    time_out(&mut records[29]);
    let said = verdict(&records);
    assert!(said.starts_with("dom ranks first, but loses on most instances.\n"), "{said}");
    assert!(
        said.contains("it loses to input") && said.contains("It clearly lost on 19 of 20 instances"),
        "{said}"
    );
    assert!(said.contains(": 0.5 s, where input had 0.05 s\n"), "{said}");
    assert_eq!(test_row(&records)[..2], ["B", "1 to 19"]);
}

#[test]
fn more_pairs_need_more_evidence() {
    // Six wins of six are enough for two settings, but not for the three pairs of three.
    let mut records: Vec<Record> =
        drawn().into_iter().enumerate().filter(|(at, _)| at % 10 < 6).map(|pair| pair.1).collect();
    records[..6].iter_mut().for_each(|record| record.result.seconds *= 3.0);
    assert_eq!(test_row(&records)[..3], ["A", "6 to 0", "0.0312"]);
    let mut third = records[..6].to_vec();
    third
        .iter_mut()
        .for_each(|record| (record.key.varied[0].value, record.result.seconds) = ("chs".into(), 99.0));
    records.extend(third);
    assert_eq!(test_row(&records)[..3], ["too few instances", "6 to 0", "0.0938"]);
    assert!(verdict(&records).contains("It takes at least 7."));
}

#[test]
fn the_scores_of_optimisation_are_those_worked_by_hand() {
    // Both minimise, for 10 s. input has 200 at 1 s and 100 at 2 s, and proves that at 3 s. dom has 125 at 4 s.
    let mut records = vec![tied()[0].clone(), tied()[10].clone()];
    let found = |seconds, objective| Moment { seconds, objective: Some(objective), bound: None };
    time_out(&mut records[1]);
    let runs = [
        ("optimal", 100, 3.0, vec![found(1.0, 200.0), found(2.0, 100.0)]),
        ("satisfiable", 125, 10.0, vec![found(4.0, 125.0)]),
    ];
    for (record, (status, objective, seconds, progress)) in records.iter_mut().zip(runs) {
        let result = &mut record.result;
        (result.goal, result.status, result.is_maximized) = ("best".into(), status.into(), Some(false));
        (result.objective, result.seconds, result.progress) = (Some(objective), seconds, progress);
        record.time_limit = Some(10.0);
    }
    let expected = [
        ["input", "1/1", "1/1", "1.0000", "1.5", "2", "1.00"],
        ["dom", "1/1", "0/1", "0.8000", "5.2", "4", "0.00"],
    ];
    assert_eq!(rows(&records, "objectives.tex"), expected);
    assert_eq!(rows(&records, "problems.tex")[0][1..], ["\\textbf{100 in 3 s}", "125, timeout"]);
    assert_eq!(file(&records, "progress-1-objective.svg").matches("<a").count(), 3);

    // The same proof in a third of the time takes three quarters of the point.
    records[1].result = records[0].result.clone();
    records[1].result.seconds = 1.0;
    assert_eq!(
        Vec::from_iter(rows(&records, "objectives.tex").iter().map(|row| row[6].clone())),
        ["0.75", "0.25"]
    );

    // A proof that a better solution refutes is worth nothing.
    (records[1].result.objective, records[0].result.seconds) = (Some(101), 9.0);
    assert_eq!(order(&records)[..2], ["input 1/1", "dom 0/1"]);
}

#[test]
fn among_unsolved_runs_the_better_objective_wins() {
    for (is_maximized, first, second) in [(false, "input 0/10", "dom 0/10"), (true, "dom 0/10", "input 0/10")]
    {
        let mut records = drawn();
        for (objective, record) in (100..).zip(&mut records) {
            time_out(record);
            let result = &mut record.result;
            (result.goal, result.objective, result.is_maximized) =
                ("best".into(), Some(objective), Some(is_maximized));
        }
        assert_eq!(order(&records)[..2], [first, second]);
        assert_eq!(test_row(&records)[1], "10 to 0");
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
    records.iter_mut().zip(1..).for_each(|(record, nodes)| record.result.nodes = Some(nodes * nodes));
    let crosses = |records: &[Record], name| file(records, name).matches("class=\"unsolved\"").count();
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

#[test]
fn runs_that_were_short_of_cpu_time_are_pointed_out() {
    let mut records = tied();
    time_out(&mut records[0]);
    records[0].setup = Some(csp_lab::Setup { is_cpu_timed: true, ..Default::default() });
    for (seconds, warnings) in [(0.95, 0), (0.4, 1)] {
        records[0].result.seconds = seconds;
        assert_eq!(Report::new("test", &records, 20).caveats().len(), warnings);
    }
}
