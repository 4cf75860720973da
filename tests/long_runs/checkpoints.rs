//! `--checkpoint`. The counts of queens are those of OEIS A000170, A002562 and A051906.

use std::process::Command;
use std::time::Duration;

use rand::{Rng, SeedableRng};

use crate::{CSP, Folder, SUDOKUS, VIEWS, queens, send, views_count, wait_until};

const OFTEN: &str = "--checkpoint saved.json --set search.checkpoint_every=2ms";
const ENDLESS: [&str; 2] = ["queens 25 --count", "queens 25 --count --set search.engine=generic"];

#[test]
fn counts_that_are_killed_again_and_again_end_exact() {
    for (keys, expected) in [
        ("n = 16", 14_772_512),
        ("n = 16\nup_to_symmetry = true", 1_846_955),
        ("n = 17\nvariant = \"toroidal\"", 140_692),
        ("n = 12\nmodel = \"all-different\"", 14_200),
    ] {
        kill_until_counted(keys, expected, 20.0);
    }
}

#[test]
#[ignore = "takes minutes"]
fn slow_twenty_queens_that_are_killed_again_and_again_end_exact() {
    kill_until_counted("n = 20", 39_029_188_884, 500.0);
}

/// The first call is killed within `patience` milliseconds, and each later one may take a little longer.
fn kill_until_counted(keys: &str, expected: u64, mut patience: f64) {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(8);
    let folder = Folder::with(&[("p.toml", &queens(keys))]);
    let mut kills = 0;
    let answer = loop {
        let (threads, simd) = (random.random_range(1..=4), ["auto", "scalar"][kills % 2]);
        let simd = if keys.contains("model") { "auto" } else { simd };
        let mut child =
            folder.start(&format!("solve p.toml {OFTEN} --threads {threads} --set search.simd={simd}"));
        std::thread::sleep(Duration::from_secs_f64(random.random_range(0.0..patience) / 1000.0));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        match output.status.code() {
            None => (kills, patience) = (kills + 1, patience * 1.1),
            Some(_) => break output,
        }
    };
    assert_eq!(
        String::from_utf8_lossy(&answer.stdout),
        format!("{expected} solutions\n"),
        "{keys}: {answer:?}"
    );
    assert!(kills > 0, "{keys}");
}

#[test]
fn each_call_goes_on_where_a_limit_stopped_the_last() {
    let folder = Folder::with(&[("q.toml", &queens("n = 8")), ("v.fzn", VIEWS), ("s.sdk", SUDOKUS)]);
    let settings = [
        "variable_order=dom-wdeg",
        "branching=split",
        "branching=d-way",
        "value_order=random",
        "propagation=forward-checking",
    ];
    for (file, expected) in
        [("q.toml", vec![92]), ("v.fzn", vec![views_count()]), ("s.sdk", vec![288, 72, 0])]
    {
        let (mut calls, command) = (0, format!("solve {file} --count --checkpoint {file}.json"));
        let limited = |calls: usize| {
            format!("{command} --set search.node_limit=37 --set search.{}", settings[calls % 5])
        };
        while folder.results(&limited(calls)).0 == 3 {
            calls += 1;
        }
        assert!(calls > 5, "{file}");
        assert_eq!(folder.counts(&command), expected, "{file}");
    }
}

#[test]
fn a_finished_checkpoint_answers_without_searching() {
    let folder = Folder::with(&[]);
    for (engine, limit) in [("auto", "time_limit=0s"), ("generic", "node_limit=0")] {
        let command = format!("queens 10 --count --checkpoint {engine} --set search.engine={engine}");
        let (first, saved) = (folder.results(&command), folder.read(engine));
        assert_eq!(first.1[0]["count"], 724);
        assert_eq!(folder.results(&format!("{command} --set search.{limit}")), first);
        assert_eq!(folder.read(engine), saved);
    }
}

#[test]
fn a_deep_tree_makes_a_small_checkpoint() {
    let model = "[problem]\nkind = \"model\"\n[variables]\nx = { shape = [20000], domain = \"bool\" }";
    let folder = Folder::with(&[("p.toml", model)]);
    let count =
        || folder.results("solve p.toml --count --checkpoint c --set search.node_limit=21000").1.remove(0);
    assert!(count()["count"].as_u64().unwrap() + 10_000 < count()["count"].as_u64().unwrap());
    assert!(folder.read("c").len() < 1_000_000);
}

#[test]
fn an_optimisation_keeps_its_best_solution() {
    for (sense, sign) in [("minimize", 1), ("maximize", -1)] {
        let objective = format!("{sense} = \"{sign} * sum([abs(queens[i] - i) * (i + 1) for i in 0..n-1])\"");
        let folder =
            Folder::with(&[("p.toml", &format!("[problem]\nkind = \"nqueens\"\nn = 8\n{objective}"))]);
        let cost = |board: &serde_json::Value| -> i64 {
            (0..8).map(|row| (board["queens"][row as usize].as_i64().unwrap() - row).abs() * (row + 1)).sum()
        };
        let boards = folder.results("solve p.toml --all").1.remove(0);
        let optimum = boards["solutions"].as_array().unwrap().iter().map(cost).min().unwrap();
        let mut costs = Vec::new();
        for (call, nodes) in [60, 0, 100, 0, 150, 1_000_000, 0].into_iter().enumerate() {
            let method = ["", "--set search.variable_order=input"][usize::from(call == 0)];
            let (status, results) = folder
                .results(&format!("solve p.toml --checkpoint c --set search.node_limit={nodes} {method}"));
            costs.push(cost(&results[0]["solutions"][0]));
            assert_eq!(results[0]["objective"], sign * costs[call]);
            assert_eq!(status == 0, results[0]["status"] == "optimal");
            assert!(status == 0 && costs[call] == optimum || status == 3 && call < 5, "{results:?}");
        }
        assert!(costs.is_sorted_by(|a, b| a >= b) && costs[0] == costs[1] && costs[0] > optimum, "{costs:?}");
    }
}

#[test]
fn a_signal_saves_the_count_so_far() {
    use signal_hook::consts::{SIGUSR1, SIGUSR2, SIGXCPU};
    let signals = [("INT", 2), ("TERM", 15), ("USR1", SIGUSR1), ("USR2", SIGUSR2), ("XCPU", SIGXCPU)];
    for (command, (signal, number)) in ENDLESS.into_iter().cycle().zip(signals) {
        let folder = Folder::with(&[]);
        let child = folder.start(&format!("{command} {OFTEN} --format json"));
        wait_until(|| folder.has("saved.json") && folder.read("saved.json").contains("state"));
        send(signal, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(128 + number));
        let printed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let saved: serde_json::Value = serde_json::from_str(&folder.read("saved.json")).unwrap();
        let (_, state) =
            saved["content"]["puzzles"]["0"]["state"].as_object().unwrap().iter().next().unwrap();
        assert_eq!(state.get("count").unwrap_or(&state["tally"]), &printed["count"]);
    }
}

#[test]
fn what_cant_be_resumed_is_refused_before_it_starts() {
    let folder = Folder::with(&[("s.sdk", SUDOKUS)]);
    for (arguments, words) in [
        ("queens 8", "only the goals count and best"),
        ("solve s.sdk", "only the goals count and best"),
        ("queens 8 --all", "only the goals count and best"),
        ("queens 8 --count --limit 5", "limit"),
        ("queens 8 --count --set search.learning=true", "without learning and restarts"),
        ("queens 8 --count --set search.backjumping=conflict-directed", "whole space"),
        ("queens 8 --count --set search.checkpoint_every=0s", "at least"),
        ("queens 8 --count --trace t.html", "cannot be used with"),
    ] {
        let said = folder.csp(&format!("{arguments} --checkpoint c"), 2);
        assert!(
            said.contains(words) && !said.contains("solutions\n") && !folder.has("c"),
            "{arguments}: {said}"
        );
    }
    for path in ["no/such/folder", "new/"] {
        assert!(folder.csp(&format!("queens 30 --count --checkpoint {path}"), 1).contains("can't write"));
    }
    assert!(folder.csp("queens 8 --count --checkpoint .", 2).contains("not a plain file"));
    assert!(folder.csp("queens 8 --count --set search.checkpoint_every=1s", 0).contains("nothing is saved"));
}

#[test]
fn a_foreign_damaged_or_newer_checkpoint_is_refused_and_left_as_it_is() {
    let random = "[problem]\nkind = \"random-queens\"\nn = 9\nplaced = 1";
    let folder = Folder::with(&[("s.sdk", SUDOKUS), ("r.toml", random)]);
    let refused = |command: &str, saved: &str, words: &str| {
        folder.write("c", saved);
        let said = folder.csp(&format!("{command} --checkpoint c"), 2);
        assert!(said.contains(words) && folder.read("c") == saved, "{command}: {said}");
    };
    let saved = |command: &str| {
        _ = std::fs::remove_file(folder.path().join("c"));
        folder.csp(&format!("{command} --checkpoint c"), 0);
        folder.read("c")
    };
    let (command, good) = ("queens 8 --count", saved("queens 8 --count"));
    refused("queens 9 --count", &good, "another problem");
    refused("queens 8 --count --set problem.variant=toroidal", &good, "another problem");
    refused("queens 8 --count --set search.variable_order=dom", &good, "dedicated");
    refused(command, &good.replace("\"tally\":92", "\"tally\":93"), "checksum");
    refused(command, &good.replace("\"format\":1", "\"format\":2"), "format 2");
    for damaged in [&good[..good.len() / 2], "", "[problem]\n", "{\"format\": 1}"] {
        refused(command, damaged, "damaged");
    }
    refused("solve r.toml --count --seed 2", &saved("solve r.toml --count --seed 1"), "another problem");
    let objective = "queens 8 --set problem.minimize=queens[3]";
    refused(&format!("{objective} --count"), &saved(objective), "another goal");
    refused(objective, &saved(&format!("{objective} --count")), "another goal");
    let sudokus = saved("solve s.sdk --count");
    folder.write("s.sdk", &SUDOKUS.replace("11", "12"));
    refused("solve s.sdk --count", &sudokus, "another problem");
}

#[test]
fn the_same_problem_in_other_words_or_elsewhere_resumes() {
    let retyped = "# mine\r\n[Search]\r\ngoal = 'count'\r\n[Problem]\r\nN = 8\r\nkind = 'N-Queens'\r\n";
    let moved = SUDOKUS.replace('\n', "\r\n");
    let folder = Folder::with(&[("p.toml", retyped), ("s.sdk", SUDOKUS), ("moved/t.txt", &moved)]);
    folder.counts("queens 8 --count --checkpoint q");
    folder.write("q", &format!("\u{feff}{}", folder.read("q").replace('\n', "\r\n")));
    assert_eq!(folder.counts("solve p.toml --checkpoint q --seed 5 --time-limit 0s"), [92]);
    folder.counts("queens 7 --count --checkpoint t --set problem.variant=toroidal --set variables.x={shape=1,domain=[1]}");
    let retyped = "--set problem.Variant=Toroidal --set variables.x={domain=[1],shape=1}";
    assert_eq!(folder.counts(&format!("queens 7 --count --checkpoint t --time-limit 0s {retyped}")), [28]);
    folder.counts("solve s.sdk --count --checkpoint s");
    assert_eq!(
        folder.counts("solve moved/t.txt --kind sudoku --count --checkpoint s --time-limit 0s"),
        [288, 72, 0]
    );
}

#[test]
fn a_running_count_holds_its_file_from_the_start() {
    let folder = Folder::with(&[]);
    let mut child =
        folder.start("queens 25 --count --threads 1 --checkpoint c --set search.checkpoint_every=1day");
    wait_until(|| folder.has("c"));
    let said = folder.command(&["queens", "8", "--count", "--checkpoint", "c"]).output().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(String::from_utf8_lossy(&said.stderr).contains("another problem"), "{said:?}");
}

#[test]
fn a_second_run_on_one_checkpoint_is_refused() {
    let (folder, command) = (Folder::with(&[]), "queens 25 --count --threads 1 --checkpoint");
    let first = folder.start(&format!("{command} c"));
    wait_until(|| folder.has("c"));
    std::os::unix::fs::symlink("c", folder.path().join("link")).unwrap();
    for name in ["c", "./c", "link"] {
        assert!(folder.csp(&format!("{command} {name}"), 2).contains("another run is using"));
    }
    send("TERM", &first);
    first.wait_with_output().unwrap();
    assert!(
        folder.csp(&format!("{command} c --time-limit 0s"), 3).contains("time limit came first")
            && !folder.has(".c.lock")
    );
}

#[test]
fn a_checkpoint_that_another_run_wrote_is_left_alone() {
    let folder = Folder::with(&[]);
    let first = folder.start("queens 25 --count --threads 1 --checkpoint c");
    wait_until(|| folder.has("c"));
    folder.write("c", "as where there are no locks");
    send("TERM", &first);
    let output = first.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("another run")
    );
    assert_eq!(folder.read("c"), "as where there are no locks");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_saves_the_count_unless_it_is_ignored() {
    for (handling, status) in [("--default-signal=HUP", 129), ("--ignore-signal=HUP", 143)] {
        let folder = Folder::with(&[]);
        let mut command = Command::new("env");
        command.args([handling, CSP]).args([
            "queens",
            "25",
            "--count",
            "--threads",
            "1",
            "--checkpoint",
            "c",
        ]);
        let mut child =
            command.current_dir(folder.path()).stdout(std::process::Stdio::null()).spawn().unwrap();
        wait_until(|| folder.has("c"));
        send("HUP", &child);
        if status == 143 {
            send("TERM", &child);
        }
        assert!(child.wait().unwrap().code() == Some(status) && folder.read("c").contains("tally"));
    }
}

#[test]
fn a_stored_solution_that_breaks_the_rules_is_never_printed() {
    let (folder, command) =
        (Folder::with(&[]), "queens 4 --set problem.minimize=queens[0]*queens[1] --checkpoint c");
    assert!(folder.csp(command, 0).contains("Objective 0"));
    let good = folder.read("c");
    for (from, to, status) in
        [("[2,0,3,1]", "[0,0,3,1]", 2), ("\"objective\":0", "\"objective\":-1", 2), ("witness", "other", 0)]
    {
        let content = good.trim_end().split_once("\"content\":").unwrap().1.strip_suffix('}').unwrap();
        let changed = content.replace(from, to);
        assert_ne!(changed, content);
        folder.write(
            "c",
            &good
                .replace(&csp_files::digest(content), &csp_files::digest(&changed))
                .replace(content, &changed),
        );
        assert_eq!(folder.csp(command, status).contains("breaks the rules"), status == 2);
    }
}

#[test]
fn a_call_that_ends_among_hidden_variables_says_that_it_gained_nothing() {
    let pigeons = "[problem]\nkind = 'model'\noutput = ['b']\n\
        constraints = ['all([x[i] != x[j] for i in 0..8 for j in 0..i-1])']\n\
        [variables]\nb = { domain = 'bool' }\nx = { shape = 9, domain = '1..8' }";
    let (folder, command) = (Folder::with(&[("p.toml", pigeons)]), "solve p.toml --count --checkpoint c");
    let limited = || folder.csp(&format!("{command} --set search.node_limit=1000"), 3);
    assert!(!limited().contains("no progress") && limited().contains("no progress"));
    assert_eq!(folder.counts(&format!("{command} --set search.checkpoint_every=1ms")), [0]);
}

fn shell(folder: &Folder, wrapper: &[&str], script: &str) -> String {
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).args(["-c", &format!("exec 2>&1\n{script}")]);
    let output = command.env("CSP", CSP).current_dir(folder.path()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_write_that_fails_leaves_the_last_good_checkpoint() {
    let model = "[problem]\nkind = \"model\"\nconstraints = [\"sum(x) <= 1\"]\n\
        [variables]\nx = { shape = [300], domain = \"bool\" }";
    let folder = Folder::with(&[("p.toml", model)]);
    let command = "solve p.toml --count --checkpoint c";
    folder.csp(&format!("{command} --set search.node_limit=3"), 3);
    let good = folder.read("c");
    // No file may grow: at all, or past the first block.
    for blocks in [0, 1] {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; \"$CSP\" {command} --set search.node_limit=250; echo $?"
        );
        let said = shell(&folder, &["sh"], &script);
        assert!(said.contains("can't write c") && said.ends_with("\n1\n"), "{said}");
        assert_eq!((folder.read("c"), std::fs::read_dir(folder.path()).unwrap().count()), (good.clone(), 2));
    }
    assert_eq!(folder.counts(command), [301]);
}

#[test]
#[ignore = "mounts a small disk, in a namespace of its own"]
fn a_disk_that_fills_in_mid_count_loses_nothing_that_was_saved() {
    for (count, expected) in [("18", 666_090_624), ("14 --set search.engine=generic", 365_596)] {
        let script = format!(
            r#"mkdir disk && mount -t tmpfs -o size=64k none disk && cd disk || exit
            count() {{ exec "$CSP" queens {count} --count {OFTEN} --threads "$1"; }}
            count 1 2>../said &
            until [ -e saved.json ]; do sleep 0.005; done
            until grep -q 'No space left.*goes on' ../said; do head -c 4096 /dev/zero >>filler 2>/dev/null; done
            kill -KILL $!; wait $! 2>/dev/null
            cat /dev/zero >>filler 2>/dev/null
            cp saved.json ../good; (count 2); echo "status $?"; cmp saved.json ../good
            rm filler; count 3 2>/dev/null"#
        );
        let said = shell(
            &Folder::with(&[]),
            &["timeout", "600", "unshare", "--map-root-user", "--mount", "sh"],
            &script,
        );
        assert!(said.ends_with(&format!("(os error 28)\nstatus 1\n{expected} solutions\n")), "{said}");
    }
}
