//! Other people's puzzle files, against their published answers.

use std::fs;

use serde_json::{Value, json};

use crate::csp;

const FOLDER: &str = "../shared/puzzles";

fn answers(kind: &str) -> Vec<Vec<String>> {
    let table = fs::read_to_string(format!("{FOLDER}/{kind}/answers.tsv")).unwrap();
    let rows: Vec<_> =
        table.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect();
    assert!(rows.len() > 20);
    rows
}

fn digits(result: &Value) -> String {
    result["solutions"][0]["grid"].to_string().replace(['[', ']', ','], "")
}

#[test]
#[ignore = "needs ../shared/puzzles"]
fn each_sudoku_has_its_solutions() {
    for rows in answers("sudoku").chunk_by(|a, b| a[0] == b[0]) {
        let results =
            csp(&format!("solve {FOLDER}/sudoku/{} --kind sudoku --all --format json", rows[0][0])).lines();
        assert_eq!(results.len(), rows.len(), "{}", rows[0][0]);
        for (result, row) in results.iter().zip(rows) {
            assert_eq!(
                (result["count"].to_string(), &result["complete"]),
                (row[2].clone(), &json!(true)),
                "{row:?}"
            );
            assert!(row[2] != "1" || digits(result) == row[3], "{row:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/puzzles"]
fn each_region_puzzle_has_its_count() {
    for row in answers("region-queens") {
        let result = csp(&format!(
            "solve {FOLDER}/region-queens/{} --kind region-queens --count --format json",
            row[0]
        ))
        .json();
        assert_eq!(result["count"].to_string(), row[1], "{row:?}");
    }
}

#[test]
#[ignore = "needs ../shared/puzzles"]
fn each_nonogram_gives_its_picture_and_no_other() {
    let files: Vec<_> =
        fs::read_dir(format!("{FOLDER}/nonogram")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() > 10);
    for file in files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "non")) {
        let result = csp(&format!("solve {} --all --format json", file.display())).json();
        assert_eq!(json!([result["count"], result["complete"]]), json!([1, true]));
        assert!(
            fs::read_to_string(file).unwrap().contains(&format!("goal \"{}\"", digits(&result))),
            "{file:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/puzzles"]
fn each_easy_graph_is_proved_and_no_colouring_is_wrong() {
    for row in answers("coloring") {
        let (path, limit) =
            (format!("{FOLDER}/coloring/{}", row[0]), if row[2] == "easy" { 1_000_000 } else { 5000 });
        let result =
            csp(&format!("solve {path} --format json --set search.node_limit={limit}")).lines().remove(0);
        let (found, fewest) = (result["objective"].as_u64().unwrap(), row[1].parse().unwrap());
        assert!(
            if result["status"] == "optimal" { found == fewest } else { found >= fewest && row[2] == "hard" },
            "{row:?}"
        );
        let colors: Vec<u64> = serde_json::from_value(result["solutions"][0]["colors"].clone()).unwrap();
        assert_eq!(colors.iter().collect::<std::collections::HashSet<_>>().len() as u64, found);
        for edge in fs::read_to_string(path).unwrap().lines().filter_map(|line| line.strip_prefix("e ")) {
            let ends: Vec<usize> = edge.split_whitespace().map(|end| end.parse().unwrap()).collect();
            assert!(ends[0] == ends[1] || colors[ends[0] - 1] != colors[ends[1] - 1], "{row:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/puzzles"]
fn the_tilings_by_pentominoes_are_counted() {
    let result = csp(&format!("solve {FOLDER}/models/pentominoes.toml --count --format json")).json();
    assert_eq!(json!([result["count"], result["complete"]]), json!([2339, true]));
}
