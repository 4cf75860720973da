//! Each kind of file, as people save it, gives the clean file's answer.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{CSP, csp};

/// One of `tests/files`.
struct Sample {
    file: &'static str,
    /// The program and its arguments.
    command: &'static str,
    /// The titles and comments that the format has room for.
    headings: &'static [&'static str],
    /// The file with its built-in names in another case, unless the format is exact.
    recase: Option<fn(&str) -> String>,
}

const TITLES: &[&str] = &["My puzzle of 3 May", "# From the paper, page 12"];
const UPPERCASE: Option<fn(&str) -> String> = Some(str::to_uppercase);

fn recase_toml(text: &str) -> String {
    let text = text.replace("nqueens", "N-Queens").replace("dom-wdeg", "dom_wdeg");
    text.to_uppercase().replace("PROBLEM.TOML", "problem.toml")
}

const fn puzzle(file: &'static str, command: &'static str) -> Sample {
    Sample { file, command, headings: TITLES, recase: UPPERCASE }
}

const SAMPLES: &[Sample] = &[
    Sample {
        file: "problem.toml",
        command: "csp solve problem.toml",
        headings: &["# Fünf Damen"],
        recase: Some(recase_toml),
    },
    Sample {
        file: "experiment.toml",
        command: "csp experiment experiment.toml --out results",
        headings: &["# Two orders"],
        recase: Some(recase_toml),
    },
    Sample { file: "model.fzn", command: "fzn-csp -a model.fzn", headings: &["% Modèle"], recase: None },
    Sample { file: "model.fzn", command: "csp solve model.fzn --all", headings: &["% Mine"], recase: None },
    Sample { file: "json.fzn", command: "fzn-csp -a json.fzn", headings: &[], recase: None },
    Sample { file: "words.txt", command: "csp solve words.toml --all", headings: &[], recase: None },
    puzzle("graph.col", "csp solve graph.col"),
    puzzle("picture.non", "csp solve picture.non --all"),
    puzzle("grid.sdk", "csp solve grid.sdk"),
    puzzle("grid.ss", "csp solve grid.ss"),
    puzzle("grids.sdm", "csp solve grids.sdm"),
    puzzle("queens.txt", "csp solve queens.txt --kind nqueens --all"),
    Sample {
        recase: Some(str::to_lowercase),
        ..puzzle("regions.txt", "csp solve regions.txt --kind Region_Queens --format jsonl")
    },
];

impl Sample {
    /// What the command prints, and what an experiment measured, if the file holds `bytes`.
    fn answer(&self, bytes: &[u8]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for other in ["problem.toml", "words.toml"] {
            fs::copy(Path::new("tests/files").join(other), folder.path().join(other)).unwrap();
        }
        fs::write(folder.path().join(self.file), bytes).unwrap();
        let (program, arguments) = self.command.split_once(' ').unwrap();
        let mut command = Command::new(if program == "csp" { CSP } else { env!("CARGO_BIN_EXE_fzn-csp") });
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}: {}", self.file, String::from_utf8_lossy(&output.stderr));
        let Ok(rows) = fs::read_to_string(folder.path().join("results/results.jsonl")) else {
            return String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        };
        let measured = |row: &str| {
            let row: Value = serde_json::from_str(row).unwrap();
            json!([row["key"]["seed"], row["result"]["count"], row["result"]["nodes"]]).to_string()
        };
        let mut rows: Vec<String> = rows.lines().map(measured).collect();
        rows.sort();
        rows.concat()
    }

    fn variants(&self, clean: &str) -> Vec<(&'static str, Vec<u8>)> {
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
        let mut variants = vec![
            ("byte-order mark", format!("\u{feff}{clean}").into()),
            ("UTF-16", utf16(u16::to_le_bytes)),
            ("big-endian UTF-16", utf16(u16::to_be_bytes)),
            ("CRLF", clean.replace('\n', "\r\n").into()),
            ("CR", clean.replace('\n', "\r").into()),
            ("trailing spaces", clean.replace('\n', " \t\n").into()),
            ("blank lines", format!("\n{}", clean.replace('\n', "\n\n")).into()),
            ("no last line break", clean.trim_end().into()),
        ];
        variants.extend(self.headings.iter().map(|&heading| (heading, format!("{heading}\n{clean}").into())));
        variants.extend(self.recase.map(|recase| ("another case", recase(clean).into())));
        variants
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_ones_answer() {
    for sample in SAMPLES {
        let clean = fs::read_to_string(Path::new("tests/files").join(sample.file)).unwrap();
        let expected = sample.answer(clean.as_bytes());
        let is_solved =
            !expected.is_empty() && !expected.contains("No solution") && !expected.contains("UNSAT");
        assert!(is_solved, "{}: {expected}", sample.file);
        for (variant, bytes) in sample.variants(&clean) {
            assert_eq!(sample.answer(&bytes), expected, "{} with {variant}", sample.file);
        }
    }
}

#[test]
fn a_word_list_that_is_empty_or_in_another_encoding_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy("tests/files/words.toml", folder.path().join("words.toml")).unwrap();
    for (bytes, words) in [
        (&b"bat\n\xe9t\xe9\n"[..], ["UTF-8", "words.txt:2:1"]),
        (b"b\0a\0t\0", ["UTF-8", "words.txt:1:2"]),
        (b"\n", ["empty", "words.txt"]),
    ] {
        fs::write(folder.path().join("words.txt"), bytes).unwrap();
        csp(&format!("solve {}/words.toml", folder.path().display())).assert_refused(&words);
    }
}

#[test]
fn a_faulty_row_of_a_drawing_is_not_taken_for_a_title_or_a_comment() {
    let read = |drawing: &str| crate::feed("solve - --kind nqueens --format json", drawing);
    read("#Q..\n....\n....\n....").assert_refused(&["'#'", ":1:1"]);
    read(".Qo.\n....\n....\n....").assert_refused(&["'o'", ":1:3"]);
    read(".Q..\n....\n....\n....\n....").assert_refused(&["square"]);
    let from_a_spreadsheet = read(".,Q,.,.\n.,.,.,.\n.,.,.,.\n.,.,.,.\n,,,\n").json();
    assert_eq!(from_a_spreadsheet["solutions"], json!([{"queens": [1, 3, 0, 2]}]));
}

#[test]
fn a_problem_file_in_another_encoding_is_refused_unless_only_its_comments_suffer() {
    csp("solve tests/files/saved/latin1_name.toml").assert_refused(&["save it as UTF-8", ":5:"]);
    let with = |line: &[u8]| {
        crate::feed("solve - --count", [b"[problem]\nkind = 'nqueens'\nn = 4\n", line].concat())
    };
    with(b"[parameters]\n'caf\xe9' = 1").assert_refused(&["UTF-8", ":5:"]);
    with(b"[parameters]\ncaf\xe9 = 1").assert_refused(&["UTF-8", ":5:"]);
    assert_eq!(with(b"constraints = [ # caf\xe9\n]").out, "2 solutions\n");
}
