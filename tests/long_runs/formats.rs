//! Files that earlier releases stored, each in mid-work. They are never to be written again: see
//! `docs/stored-formats.md`.

use std::process::Command;

use crate::Folder;

fn samples(format: u32) -> Folder {
    let folder = Folder::with(&[]);
    let copied = Command::new("cp")
        .args(["-R", &format!("tests/long_runs/format-{format}/.")])
        .arg(folder.path())
        .status();
    assert!(copied.unwrap().success());
    folder
}

#[test]
fn checkpoints_of_format_1_resume() {
    let folder = samples(1);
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
fn counts_of_format_1_end_by_halves() {
    let folder = samples(1);
    folder.csp("work pieces", 0);
    for command in ["queens 15 --count --checkpoint halves.json", "merge pieces"] {
        assert!(folder.results(command).1[0]["engine"].as_str().unwrap().starts_with("counter"), "{command}");
    }
}

#[test]
fn counts_of_format_2_resume_and_are_checked() {
    let folder = samples(2);
    let command = "queens 17 --count --checkpoint colors.json";
    let (status, so_far) = folder.results(&format!("{command} --time-limit 0s"));
    assert!(status == 3 && (1..95_815_104).contains(&so_far[0]["count"].as_u64().unwrap()), "{so_far:?}");
    assert!(folder.csp(command, 0).ends_with("modulo 8\n95815104 solutions\n"));
    assert!(folder.csp("status classes", 0).starts_with("1 of 3 units done"));
    assert_eq!(folder.csp("work classes", 0), "");
    assert!(folder.csp("merge classes", 0).ends_with("modulo 8\n1846955 solutions\n"));
}

#[test]
fn units_of_format_1_run_and_merge() {
    let folder = samples(1);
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
