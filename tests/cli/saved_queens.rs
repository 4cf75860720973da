//! The boards that csp prints are inputs too.

use serde_json::json;

use crate::{csp, feed, solve};

#[test]
fn every_format_is_read_back() {
    for question in ["1", "6", "6 --all", "1 --all", "70", "5 --all --set problem.blocked=[[0,0]]"] {
        let expected = csp(&format!("queens {question} --format jsonl")).out;
        for format in ["text", "text --stats", "json", "jsonl", "leetcode", "svg"] {
            let printed = csp(&format!("queens {question} --format {format}")).out;
            let read = feed("solve - --kind nqueens --all --format jsonl", printed);
            assert_eq!(read.out, expected, "{question} as {format}: {}", read.err);
        }
    }
}

#[test]
fn a_problem_file_takes_rows_and_columns_as_they_are_printed() {
    for keys in [
        "queens = [1, 3, 0, 2]",
        "n = 4\nqueens = [1, 3, 0, 2]",
        r#"board = [".Q..", "....", "....", "...."]"#,
        r#"board = [[".Q..", "...Q", "Q...", "..Q."]]"#,
        "board = [[0, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0]]",
    ] {
        let result = solve(&format!("kind = 'nqueens'\n{keys}"), "--all").json();
        assert_eq!(result["solutions"], json!([{"queens": [1, 3, 0, 2]}]), "{keys}");
    }
    assert_eq!(solve("kind = 'nqueens'\nqueens = [0, 1, 2, 3]", "").json()["status"], "unsatisfiable");
}

#[test]
fn a_list_that_is_no_whole_board_is_refused() {
    let read = |keys: &str| solve(&format!("kind = 'nqueens'\n{keys}"), "");
    read("n = 8\nqueens = [0, 0]").assert_refused(&["each of the 8 rows", "[[row, column]"]);
    read("queens = [1, [0, 0]]").assert_refused(&["no pairs"]);
    read("queens = [2, 4, 1, 3]").assert_refused(&["from 0 to 3", ":3:14"]);
    read("board = ['.Q.', '...']").assert_refused(&["square", ":3:9"]);
    read("board = 4").assert_refused(&["a list of rows"]);
}
