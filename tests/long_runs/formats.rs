//! Files that earlier releases stored, each in mid-work. They are never to be written again: see
//! `docs/stored-formats.md`.

use std::process::Command;

use crate::Folder;

fn samples() -> Folder {
    let folder = Folder::with(&[]);
    let copied = Command::new("cp").args(["-R", "tests/long_runs/format-1/."]).arg(folder.path()).status();
    assert!(copied.unwrap().success());
    folder
}

#[test]
fn checkpoints_of_format_1_resume() {
    let folder = samples();
    for (name, problem, expected) in [
        ("halves", "queens 15 --count", 2_279_184),
        ("rows", "queens 17 --count --set problem.variant=toroidal", 140_692),
        ("tree", "queens 9 --count", 352),
        (
            "random",
            "solve random.toml --count --seed 3",
            folder.counts("solve random.toml --count --seed 3")[0],
        ),
    ] {
        let command = format!("{problem} --checkpoint {name}.json");
        let (status, so_far) = folder.results(&format!("{command} --time-limit 0s"));
        assert!(status == 3 && (1..expected).contains(&so_far[0]["count"].as_u64().unwrap()), "{so_far:?}");
        assert_eq!(folder.counts(&command), [expected], "{name}");
    }
    let best =
        |more: &str| folder.results(&format!("solve best.toml {more}")).1[0]["objective"].as_i64().unwrap();
    assert!(best("--checkpoint best.json --set search.node_limit=0") > best(""));
    assert_eq!(best("--checkpoint best.json"), best(""));
}

#[test]
fn units_of_format_1_run_and_merge() {
    let folder = samples();
    for job in ["pieces", "parts", "runs"] {
        assert!(folder.csp(&format!("status {job}"), 0).starts_with("1 of 3 units done"), "{job}");
        assert_eq!(folder.csp(&format!("work {job}"), 0), "");
    }
    assert_eq!((folder.counts("merge pieces"), folder.counts("merge parts")), (vec![2_279_184], vec![288]));
    assert!(folder.csp("merge runs", 0).contains("6 of 6 runs done"));
    let rows = folder.rows("runs");
    let count = rows[0].iter().position(|name| name == "count").unwrap();
    assert!(rows[1..].iter().all(|row| row[count] == "288"), "{rows:?}");
}
