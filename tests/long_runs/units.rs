//! `csp split`, `work`, `status` and `merge`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use rand::{Rng, SeedableRng};

use crate::{Folder, SUDOKUS, VIEWS, queens, send, views_count, wait_until, words};

#[test]
fn units_add_up_to_the_count_of_any_kind() {
    let crowded: Vec<_> = (0..196).filter(|at| at * at % 23 < 7).map(|at| [at / 14, at % 14]).collect();
    let words = "[problem]\nkind = \"model\"\nconstraints = [\"table(x, words)\"]\n[parameters]\n\
        words = { file = \"../words.txt\" }\n[variables]\nx = { shape = [2], domain = \"'a'..'z'\" }";
    let random = "[problem]\nkind = \"random-binary\"\nvariables = 8\nvalues = 4\ndensity = 0.5\ntightness = 0.2\n\
        [search]\nseed = 7";
    let files = [
        ("classic.toml", &*queens("n = 13"), Some(vec![73_712])),
        ("classes.toml", &queens("n = 12\nup_to_symmetry = true"), Some(vec![1787])),
        ("torus.toml", &queens("n = 13\nvariant = \"toroidal\""), Some(vec![4524])),
        ("none.toml", &queens("n = 8\nqueens = [[0, 0], [1, 1]]"), Some(vec![0])),
        ("three.toml", &queens("n = 3\nmodel = \"pairs\""), Some(vec![0])),
        ("generic.toml", &queens("n = 10\nmodel = \"pairs\"\nup_to_symmetry = true"), Some(vec![92])),
        ("textbook.toml", &(queens("n = 8") + "propagation = \"none\""), Some(vec![92])),
        ("crowded.toml", &queens(&format!("n = 14\nblocked = {crowded:?}")), None),
        ("random.toml", random, None),
        ("views.fzn", VIEWS, Some(vec![views_count()])),
        ("many.sdk", SUDOKUS, Some(vec![288, 72, 0])),
        ("inner/words.toml", words, Some(vec![3])),
    ];
    for (units, (name, text, known)) in [7, 1, 40].into_iter().cycle().zip(files) {
        let folder = Folder::with(&[(name, text), ("words.txt", "an\nat\nto\n")]);
        let expected = known.unwrap_or_else(|| folder.counts(&format!("solve {name} --count")));
        folder.csp(&format!("split {name} --units {units} --out made"), 0);
        // The folder holds all that it needs, wherever it is.
        [name, "words.txt"].iter().for_each(|name| fs::remove_file(folder.path().join(name)).unwrap());
        fs::rename(folder.path().join("made"), folder.path().join("job")).unwrap();
        for arguments in ["--unit 0 --threads 1", "--unit 0", "--threads 3", ""] {
            assert_eq!(folder.csp(&format!("work job {arguments}"), 0), "");
        }
        assert_eq!(folder.counts("merge job"), expected, "{name}");
    }
}

#[test]
fn each_example_means_the_same_in_a_folder_of_units() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink(fs::canonicalize("examples").unwrap(), folder.path().join("examples"))
        .unwrap();
    let mut compared = 0;
    for (job, example) in glob::glob("examples/*.toml").unwrap().map(Result::unwrap).enumerate() {
        let (example, limit) = (example.display(), "--set search.node_limit=20000");
        let split = folder
            .command(&words(&format!("split {example} --count --units 2 --out {job}")))
            .output()
            .unwrap();
        if !split.status.success() {
            // Its settings are of those that can't be resumed.
            assert!(String::from_utf8_lossy(&split.stderr).contains("part by part"), "{example}: {split:?}");
            continue;
        }
        let (status, whole) = folder.results(&format!("solve {example} --count {limit}"));
        if status == 0 {
            folder.csp(&format!("work {job}"), 0);
            assert_eq!(folder.results(&format!("merge {job}")).1[0]["count"], whole[0]["count"], "{example}");
            compared += 1;
        } else {
            folder.csp(&format!("work {job} --time-limit 0s"), 3);
        }
    }
    assert!(compared >= 8, "{compared}");
}

fn split_queens(keys: &str, units: usize) -> Folder {
    let folder = Folder::with(&[("p.toml", &queens(keys))]);
    folder.csp(&format!("split p.toml --units {units} --out job"), 0);
    folder
}

#[test]
fn workers_that_race_and_are_killed_count_each_unit_once() {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(8);
    for (keys, expected) in [("n = 16", 14_772_512), ("n = 12\nmodel = \"all-different\"", 14_200)] {
        let (folder, mut patience) = (split_queens(keys, 5), 30.0);
        while !folder.csp("status job", 0).starts_with("5 of 5") {
            let start =
                |unit: &str| folder.start(&format!("work job {unit} --set search.checkpoint_every=2ms"));
            let workers = ["", "--unit 0-4", "--unit 3,1"].map(start);
            std::thread::sleep(Duration::from_secs_f64(random.random_range(0.0..patience) / 1000.0));
            for mut worker in workers {
                worker.kill().unwrap();
                let output = worker.wait_with_output().unwrap();
                assert!(output.status.code().unwrap_or(0) == 0 && output.stderr.is_empty(), "{output:?}");
            }
            patience *= 1.2;
        }
        assert_eq!(folder.counts("merge job"), [expected]);
    }
}

#[test]
fn a_unit_goes_on_from_its_checkpoint() {
    let folder = split_queens("n = 9\nmodel = \"all-different\"", 2);
    assert!(folder.csp("status job", 0).contains("0 of 2 units done (0% of the work)\nTime left: unknown"));
    let work =
        || folder.command(&["work", "job", "--set", "search.node_limit=300"]).output().unwrap().status.code();
    assert_eq!(work(), Some(3));
    let status = folder.csp("status job", 0);
    assert!(
        status.starts_with("0 of 2") && !status.contains("(0%") && status.contains("Time left: about"),
        "{status}"
    );
    assert!((0..100).any(|_| work() == Some(0)));
    assert_eq!(folder.counts("merge job"), [352]);
    assert_eq!(fs::read_dir(folder.path().join("job/checkpoints")).unwrap().count(), 0);
}

#[test]
fn status_names_what_runs_and_a_signal_saves_it() {
    let folder = split_queens("n = 25", 3);
    let worker = folder.start("work job --unit 1 --threads 1 --set search.checkpoint_every=1ms");
    wait_until(|| {
        folder.has("job/checkpoints/1.json") && folder.csp("status job", 0).contains("Running: 1\n")
    });
    send("TERM", &worker);
    assert_eq!(worker.wait_with_output().unwrap().status.code(), Some(143));
    assert!(!folder.csp("status job", 0).contains("Running"));
    folder.csp("work job --time-limit 50ms", 3);
}

#[test]
fn a_missing_or_damaged_result_is_named_and_gives_no_total() {
    let (folder, other) = (split_queens("n = 11", 6), split_queens("n = 10", 6));
    [&folder, &other].iter().for_each(|folder| _ = folder.csp("work job", 0));
    let result = |unit: usize| format!("job/results/{unit}.json");
    fs::remove_file(folder.path().join(result(0))).unwrap();
    folder.write(&result(1), &folder.read(&result(1)).replace("\"tally\":", "\"tally\":1"));
    folder.write(&result(2), &folder.read(&result(5)));
    folder.write(&result(3), &other.read(&result(3)));
    folder.write(&result(4), &folder.read("job/units/4.json"));
    let output = folder.command(&["merge", "job"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{said}");
    for words in ["5 units: 0, 1, 2, 3, 4\n", "checksum", "belongs to unit 5", "another job", "not finished"]
    {
        assert!(said.contains(words), "{said}");
    }
    assert!(folder.csp("status job", 0).contains("Damaged results, to be run again: 1, 2, 3, 4\n"));
    folder.write("job/checkpoints/0.json", "{");
    assert!(folder.csp("work job", 0).contains("unit 0 starts over"));
    assert_eq!(folder.csp("merge job --format leetcode", 0), "2680\n");

    let newer = folder.read(&result(2)).replace("\"format\":1", "\"format\":2");
    folder.write(&result(2), &newer);
    for command in ["work job", "work job --unit 2", "merge job", "status job"] {
        assert!(folder.csp(command, 2).contains("format 2") && folder.read(&result(2)) == newer);
    }
}

#[test]
fn splitting_again_mends_the_folder_and_another_job_is_refused() {
    let folder = split_queens("n = 9", 3);
    folder.csp("work job --unit 0", 0);
    let (done, mend) =
        (folder.read("job/results/0.json"), || folder.csp("split p.toml --units 3 --out job", 0));
    for (file, text, words) in [
        ("job/units/1.json", "", "damaged"),
        ("job/job.json", "{}", "damaged"),
        ("job/input/problem.toml", &*queens("n = 10"), "has changed"),
    ] {
        folder.write(file, text);
        let said = folder.csp("work job", 2);
        assert!(
            said.contains(words) && said.contains("csp split") && folder.has("job/results/2.json"),
            "{said}"
        );
        mend();
    }
    folder.write("e.toml", "[experiment]\nproblems = [\"p.toml\"]");
    folder.csp("experiment e.toml --out tried", 0);
    for command in [
        "split p.toml --units 4 --out job",
        "split p.toml --units 3 --out job --set problem.n=8",
        "split e.toml --units 3 --out job",
        "experiment e.toml --out job",
        "split e.toml --units 3 --out tried",
    ] {
        assert!(folder.csp(command, 2).contains("another job's work"), "{command}");
    }
    folder.csp("work job", 0);
    assert_eq!((folder.counts("merge job"), folder.read("job/results/0.json")), (vec![352], done));
}

#[test]
fn bad_requests_are_refused() {
    let folder = split_queens("n = 8", 2);
    folder.write("best.fzn", "var 1..9: x :: output_var; solve maximize x;");
    folder.write("best.toml", "[problem]\nkind = \"nqueens\"\nn = 8\nminimize = \"queens[0]\"");
    folder
        .write("e.toml", "[experiment]\nproblems = [\"p.toml\"]\n[vary]\n\"search.value_order\" = [\"mim\"]");
    for (command, words) in [
        ("split p.toml --units 0 --out new", "1..=100000"),
        ("split p.toml --units 100001 --out new", "1..=100000"),
        ("split p.toml --units 2 --out p.toml", "needs a folder"),
        ("split p.toml --units 2 --out new --set search.goal=all", "only a count"),
        ("split best.toml --units 2 --out new", "only a count"),
        ("split best.fzn --units 2 --out new", "only a count"),
        ("work job --set search.seed=4", "not `goal` or `seed`"),
        ("split p.toml --units 2 --out new --set search.restarts=luby", "restarts"),
        ("split e.toml --units 2 --out new", "did you mean \"min\""),
        ("work job --unit 2", "0 to 1"),
        ("work job --unit 1-0", "0-9,12"),
        ("work job --set problem.n=9", "only the keys of [search]"),
        ("work .", "holds no work units"),
        ("merge new", "holds no work units"),
    ] {
        let said = folder.csp(command, 2);
        assert!(said.contains(words) && !folder.has("new"), "{command}: {said}");
    }
}

const EXPERIMENT: [(&str, &str); 5] = [
    (
        "lab/e.toml",
        "[experiment]\nproblems = [\"graphs/*.col\", \"graphs/named.toml\"]\nseeds = [1, 2]\nnode_limit = 100000\n\
        [vary]\n\"search.variable_order\" = [\"random\", \"dom\"]\n\"problem.colors\" = [3, 4]\n\
        \"search.goal\" = [\"count\"]\n\"problem.file\" = [\"graphs/a.col\", \"ring.txt\"]",
    ),
    ("lab/graphs/a.col", "p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n"),
    ("lab/ring.txt", "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n"),
    (
        "lab/graphs/named.toml",
        "[problem]\nkind = \"coloring\"\nconstraints = [\"colors[0] < k\"]\n[parameters]\nw = { file = \"w\" }\nk = \"len(w)\"",
    ),
    ("lab/graphs/w", "a\nb\n"),
];

#[test]
fn a_split_experiment_gives_the_rows_of_a_whole_one() {
    let folder = Folder::with(&EXPERIMENT);
    folder.csp("experiment lab/e.toml --out whole", 0);
    assert_eq!(folder.csp("split lab/e.toml --units 5 --out job", 0), "Cut 32 runs into 5 units in job\n");
    fs::remove_dir_all(folder.path().join("lab")).unwrap();
    folder.csp("work job --unit 1-3", 0);
    assert!(folder.csp("merge job", 1).contains("2 units: 0, 4") && !folder.has("job/runs.csv"));

    let inputs = fs::read_dir(folder.path().join("job/input")).unwrap().map(|entry| entry.unwrap().path());
    let graph = inputs.into_iter().find(|path| path.extension().unwrap() == "col").unwrap();
    let text = fs::read_to_string(&graph).unwrap();
    fs::write(&graph, text.replace("e 1 3", "e 1 2")).unwrap();
    assert!(folder.csp("work job", 2).contains("has changed"));
    fs::write(&graph, text).unwrap();

    folder.csp("work job", 0);
    assert!(folder.csp("merge job", 0).contains("32 of 32 runs done") && folder.has("job/report.html"));
    assert_eq!(folder.rows("job"), folder.rows("whole"));
    assert!(folder.rows("job")[1..].iter().all(|row| row.contains(&"solved".to_owned())));
}

#[test]
fn a_worker_that_lacks_the_users_own_kind_stores_nothing() {
    let problem = std::fs::read_to_string("examples/own/langford.toml").unwrap();
    let folder = Folder::with(&[("p.toml", &problem), ("e.toml", "[experiment]\nproblems = [\"p.toml\"]")]);
    let own = |arguments: &str| {
        let program = std::path::Path::new(crate::CSP).with_file_name("examples/own_puzzle");
        let output =
            Command::new(program).args(arguments.split(' ')).current_dir(folder.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    own("split p.toml --count --set problem.n=7 --units 3 --out count");
    own("split e.toml --units 1 --out runs");
    for job in ["count", "runs"] {
        assert!(folder.csp(&format!("work {job}"), 2).contains("unknown kind"));
        assert!(!folder.has(&format!("{job}/results/0.json")));
        own(&format!("work {job}"));
    }
    // OEIS A014552, with each row and its reverse.
    assert_eq!(own("merge count"), "52 solutions\n");
}

#[test]
#[ignore = "needs a C compiler"]
#[cfg(target_os = "linux")]
fn work_goes_on_where_locks_are_mandatory_or_missing() {
    for locks in ["mandatory", "none"] {
        let folder =
            Folder::with(&[("p.toml", &queens("n = 9")), ("e.toml", "[experiment]\nproblems = ['p.toml']")]);
        let mock = folder.path().join("mock.so");
        let mut cc = Command::new("cc");
        assert!(
            cc.args(["-shared", "-fPIC", "tests/long_runs/locks_mock.c", "-ldl", "-o"])
                .arg(&mock)
                .status()
                .unwrap()
                .success()
        );
        for (command, words) in [
            ("split p.toml --units 3 --out job", "3 units"),
            ("work job", ""),
            ("merge job", "352"),
            ("solve p.toml --checkpoint c", "352"),
            ("solve p.toml --checkpoint c", "352"),
            ("experiment e.toml --out lab", "1 of 1"),
            ("experiment e.toml --out lab", "1 from before"),
        ] {
            let output = folder
                .command(&crate::words(command))
                .env("LD_PRELOAD", &mock)
                .env("LOCKS", locks)
                .output()
                .unwrap();
            assert!(
                output.status.success() && String::from_utf8_lossy(&output.stdout).contains(words),
                "{locks}: {output:?}"
            );
        }
    }
}

#[test]
fn a_unit_is_defined_by_a_rename() {
    let folder = split_queens("n = 9", 2);
    folder.write("job/units/1.json", "torn");
    fs::hard_link(folder.path().join("job/units/1.json"), folder.path().join("seen")).unwrap();
    folder.csp("split p.toml --units 2 --out job", 0);
    assert!(folder.read("seen") == "torn" && folder.read("job/units/1.json").contains("share"));
}
