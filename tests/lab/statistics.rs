//! The statistics, against figures from SciPy 1.17 and worked by hand; and the stored form of a run.

use csp_lab::statistics::{geometric_interval, geometric_mean, holm, quantile, signed_rank_test};
use csp_lab::{Ending, Record, Report, disagreements};

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn the_signed_rank_test_agrees_with_scipy() {
    let darwin = [6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75].map(f64::from);
    assert_close(signed_rank_test(&darwin), 0.041259765625, 1e-12);
    let tied = [1, -1, 2, 2, 0, 3, -2, 4, 4, 5, -3, 6].map(f64::from);
    assert_close(signed_rank_test(&tied), 0.0654296875, 1e-12);
    let many: Vec<f64> = (0..120).map(|i| f64::from(i * 37 % 23 - 9)).collect();
    assert_close(signed_rank_test(&many), 0.002892365586620779, 1e-9);
    assert_eq!(signed_rank_test(&[0.0, 0.0]), 1.0);
}

#[test]
fn means_and_intervals_agree_with_scipy() {
    let values: Vec<f64> = (0..60).map(|i| f64::from(1 + i * i * 7 % 101)).collect();
    assert_close(geometric_mean(&values), 36.49068394346594, 1e-12);
    assert_close(quantile(&values, 0.3), 29.7, 1e-12);
    // SciPy's 100,000 resamples are other ones.
    // Repeating each value within its group adds no evidence.
    for repeats in [1, 10] {
        let (low, high) =
            geometric_interval(&values.iter().map(|&value| vec![value; repeats]).collect::<Vec<_>>());
        assert_close(low, 28.613, 0.015);
        assert_close(high, 45.412, 0.015);
    }
}

/// `scipy_cases.py` wrote the file.
#[test]
fn the_stored_cases_agree_with_scipy() {
    #[derive(serde::Deserialize)]
    struct Case {
        differences: Vec<f64>,
        p: f64,
        geometric_mean: f64,
        quartile: f64,
    }
    for line in include_str!("scipy-cases.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let sizes: Vec<f64> = case.differences.iter().map(|difference| 1.0 + difference.abs()).collect();
        assert_close(signed_rank_test(&case.differences), case.p, 1e-9);
        assert_close(geometric_mean(&sizes), case.geometric_mean, 1e-12);
        assert_close(quantile(&sizes, 0.25), case.quartile, 1e-12);
    }
}

#[test]
fn holm_multiplies_by_the_tests_left_and_keeps_the_order() {
    assert_eq!(holm(&[0.125, 0.03125, 0.75, 0.15625], 4), [0.375, 0.125, 0.75, 0.375]);
    assert_eq!(holm(&[0.125, 0.03125], 6), [0.625, 0.1875]);
}

const SAMPLE: &str = include_str!("results-format-1.jsonl");

fn sample() -> Vec<Record> {
    SAMPLE.lines().map(|line| Record::from_line(line).unwrap()).collect()
}

#[test]
fn each_format_is_still_read_and_a_later_one_refused() {
    let second = include_str!("results-format-2.jsonl");
    let again: String = second.lines().map(|line| Record::from_line(line).unwrap().to_line()).collect();
    assert_eq!(again, second);
    let records = sample();
    assert_eq!((records[0].result.count, records[3].result.outcome), (Some(92), Ending::Timeout));
    assert_eq!(records.iter().map(Record::to_line).collect::<String>(), SAMPLE);
    assert!(Record::from_line(r#"{"format":3}"#).unwrap_err().contains("format 3"));
}

#[test]
fn a_timeout_counts_for_twice_its_limit_in_every_mean() {
    // input takes 1 s and 4 s. dom takes 0.2 s, and then times out at 10 s.
    let report = Report::new("sample", &sample(), 4);
    let rows: Vec<&str> = report.ranking().lines().skip(2).collect();
    assert_eq!(rows[0], "| input | 2/2 | 2.5 | 2 (1 to 4) | 200 (100 to 400) |");
    assert_eq!(rows[1], "| dom | 1/2 | 10.1 | 2 (0.2 to 20) | 100 (25 to 400) |");
    assert_eq!(rows[2], "| virtual best | 2/2 | 2.1 | 0.894 (0.2 to 4) | 100 (25 to 400) |");
}

#[test]
fn only_answers_that_cant_both_be_right_disagree() {
    let disagree = |edit: fn(&mut [Record])| {
        let mut records = sample();
        edit(&mut records);
        !disagreements(&records).is_empty()
    };
    assert!(!disagree(|_| {}));
    assert!(disagree(|records| records[1].result.count = Some(91)));
    assert!(disagree(|records| records[3].result.count = Some(1000)));
    assert!(disagree(|records| records[2].result.status = "unsatisfiable".into()));
    assert!(disagree(|records| {
        for (record, objective) in records.iter_mut().zip(1..3) {
            (record.result.status, record.result.objective) = ("optimal".into(), Some(objective));
        }
    }));
    for (is_maximized, found, is_impossible) in
        [(false, 4, true), (false, 6, false), (true, 6, true), (true, 5, false)]
    {
        let mut records = sample();
        for (record, (status, objective)) in records.iter_mut().zip([("optimal", 5), ("satisfiable", found)])
        {
            (record.result.status, record.result.objective) = (status.into(), Some(objective));
            record.result.is_maximized = Some(is_maximized);
        }
        assert_eq!(!disagreements(&records).is_empty(), is_impossible);
    }
}
