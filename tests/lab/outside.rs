//! Settings that are other solvers. Most are scripts that print what a solver might.

use std::collections::HashMap;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::Folder;

/// The best is x = 2 and y = 1, with 7.
const BEST: &str = "var 0..3: x :: output_var; var 0..3: y :: output_var; var 0..20: cost;
constraint int_lin_le([1, 1], [x, y], 3); constraint int_le(x, 2); constraint int_lin_eq([3, 1, -1], [x, y, cost], 0);
solve maximize cost;";
const GOLOMB: &str = include_str!("../../examples/golomb.xml");

fn folder(problem: &str, limits: &str, script: &str) -> Folder {
    let plan = format!(
        "[experiment]\nproblems = ['{problem}']\n{limits}\n[settings.csp]\n[settings.other]\ncommand = ['sh', 'solver.sh', '{{file}}']"
    );
    let any = BEST.replace("maximize cost", "satisfy");
    Folder::with(&[
        ("e.toml", &plan),
        ("solver.sh", script),
        ("best.fzn", BEST),
        ("any.fzn", &any),
        ("g.xml", GOLOMB),
    ])
}

/// The row of a solver that runs `script`.
#[track_caller]
fn row(problem: &str, limits: &str, script: &str, status: i32) -> HashMap<String, String> {
    let folder = folder(problem, limits, script);
    folder.experiment(status);
    folder.rows().remove(1)
}

fn ruler(cost: i64, values: &str) -> String {
    format!(
        "echo \"v <instantiation cost='{cost}'> <list> x[] </list>\"; echo 'v <values> {values} </values> </instantiation>'"
    )
}

/// The number that a script has written to `name`.
fn written_id(folder: &Folder, name: &str) -> Pid {
    let mut looks = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    let read = |_| std::fs::read_to_string(folder.path().join(name)).ok()?.strip_suffix('\n')?.parse().ok();
    Pid::from_raw(looks.find_map(read).unwrap()).unwrap()
}

#[test]
fn answers_are_read_checked_and_held_against_the_others() {
    let print = |text: &str| format!("printf '%s\\n' {text}");
    let (poor, best) = ("'x = 1;' 'y = 0;' ----------", "'% a remark' 'x = 2;' 'y = 1;' ----------");
    for (problem, script, exit, expected) in [
        ("best.fzn", print(&format!("{poor} {best} ==========")), 0, ["solved", "optimal", "7", ""]),
        ("best.fzn", print(poor), 0, ["timeout", "satisfiable", "3", "stopped by itself"]),
        ("best.fzn", print(&format!("{poor} ==========")), 1, ["solved", "optimal", "3", ""]),
        ("best.fzn", print("=====UNSATISFIABLE====="), 1, ["solved", "unsatisfiable", "", ""]),
        (
            "best.fzn",
            print(&format!("'x = 2;' 'y = 2;' ---------- {best}")),
            1,
            ["wrong", "unknown", "", "breaks a constraint"],
        ),
        ("best.fzn", print("'x = 9;' 'y = 0;' ----------"), 1, ["wrong", "unknown", "", "x = 9"]),
        ("best.fzn", print("'x = 2;' ----------"), 0, ["error", "unknown", "", "no value for y"]),
        (
            "best.fzn",
            "echo no such flag >&2; exit 4".to_owned(),
            0,
            ["error", "unknown", "", "4 no such flag"],
        ),
        ("best.fzn", "kill -SEGV $$".to_owned(), 0, ["crashed", "unknown", "", "SIGSEGV"]),
        ("best.fzn", print("=========="), 0, ["error", "unknown", "", "no solution or status"]),
        // One solution answers the question, however many more a solver goes on to list.
        ("any.fzn", format!("while :; do {}; done", print(poor)), 0, ["solved", "satisfiable", "", ""]),
        (
            "g.xml",
            format!("printf 'o 9\\n\\033[92ms OPTIMUM FOUND\\033[0m\\n'; {}", ruler(6, "0 1 4 6")),
            0,
            ["solved", "optimal", "6", ""],
        ),
        ("g.xml", ruler(5, "0 1 4 6"), 1, ["wrong", "unknown", "", "claims the objective 5"]),
        ("g.xml", ruler(6, "0 1x2 6"), 1, ["wrong", "unknown", "", "breaks a constraint"]),
        ("g.xml", ruler(6, "0 * 4 6"), 0, ["error", "unknown", "", "no value for x[1]"]),
        (
            "g.xml",
            "echo 'o 1'; echo 's OPTIMUM FOUND'".to_owned(),
            0,
            ["error", "unknown", "", "no solution or status"],
        ),
    ] {
        let row = row(problem, "time_limit = '60s'", &script, exit);
        assert_eq!([&row["outcome"], &row["status"], &row["objective"]], expected[..3], "{script}");
        assert!(row["message"].contains(expected[3]), "{script}: {}", row["message"]);
    }
}

#[test]
fn the_best_solution_may_follow_the_limit_but_a_proof_may_not() {
    let script = format!(
        "finish() {{ echo 's OPTIMUM FOUND'; {}; exit; }}; trap finish TERM; echo 'o 7'; sleep 100 & wait",
        ruler(7, "0 1 3 7")
    );
    let row = row("g.xml", "time_limit = '2s'", &script, 0);
    assert_eq!([&row["outcome"], &row["status"], &row["objective"]], ["timeout", "satisfiable", "7"]);
}

#[test]
fn time_is_the_cpu_of_all_processes_and_all_are_ended() {
    // The kernel ends the orphan after one second of work. The sleeper has left the group, and ignores the request to stop.
    let script = "setsid sh -c 'trap \"\" TERM; echo $$ >sleeper; exec sleep 1000' &
        (sh -c 'ulimit -t 1; while :; do :; done' &) | cat; sleep 1; printf 'x = 0;\\ny = 0;\\n----------\\n'; sleep 1000";
    let folder = folder("any.fzn", "time_limit = '100s'", script);
    folder.experiment(0);
    let seconds: f64 = folder.rows()[1]["seconds"].parse().unwrap();
    assert!((0.9..1.9).contains(&seconds), "{seconds}");
    assert!(test_kill_process(written_id(&folder, "sleeper")).is_err());
}

#[test]
fn memory_is_limited() {
    let row = row(
        "any.fzn",
        "memory_limit = '100MB'\ntime_limit = '100s'",
        "x=$(head -c 150000000 /dev/zero | tr '\\0' a); sleep 1000",
        0,
    );
    assert_eq!(row["outcome"], "out-of-memory");
}

#[test]
fn arguments_reach_the_solver_as_they_are() {
    let name = "-a $(b); {seed} 'c'";
    let plan = "[experiment]\nproblems = ['*.fzn', '*.gz']\nseeds = [5]\ntime_limit = '1500ms'\n[vary]\n'search.restarts' = ['luby', 'none']
        [settings.other]\ncommand = ['sh', 'solver.sh', '{file}', '{stem}.x', '{seed}', '{seconds} {milliseconds}', '{other} $HOME *']";
    let script = "printf '%s|' \"$@\" \"$(head -c 9 \"$1\")\" >>\"$(basename \"$2\")\".seen";
    let folder = Folder::with(&[("e.toml", plan), ("solver.sh", script), (&format!("{name}.fzn"), BEST)]);
    std::fs::copy("tests/files/golomb.xml.gz", folder.path().join("g.xml.gz")).unwrap();
    assert!(folder.experiment(0).contains("2 of 2 runs done"));
    assert_eq!(
        folder.read(&format!("{name}.x.seen")),
        format!("./{name}.fzn|./{name}.x|5|2 1500|{{other}} $HOME *|var 0..3:|")
    );
    let unpacked = folder.read("g.x.seen");
    assert!(
        unpacked.ends_with("|<instance|")
            && !std::path::Path::new(unpacked.split('|').next().unwrap()).exists()
    );

    folder.write("e.toml", &plan.replace("'sh'", "'./no-such-solver'"));
    assert!(
        folder
            .run(&["experiment", "e.toml", "--out", "other"], 2)
            .contains("no program \"./no-such-solver\"")
    );
}

#[test]
fn a_killed_experiment_leaves_no_solver_and_goes_on() {
    let script = "if [ -e solver ]; then echo =====UNKNOWN=====; else echo $$ >solver; exec sleep 1000; fi";
    let folder = folder("best.fzn", "", script);
    let mut command = folder.command(&["experiment", "e.toml", "--out", "out", "--threads", "1"]);
    let mut parent = command.stdout(Stdio::null()).spawn().unwrap();
    let solver = written_id(&folder, "solver");
    kill_process(Pid::from_child(&parent), Signal::KILL).unwrap();
    parent.wait().unwrap();
    let mut looks = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(looks.any(|_| test_kill_process(solver).is_err()));
    assert!(folder.experiment(0).contains("2 of 2 runs done (1 from before)"));
}

#[test]
fn units_run_a_command_in_the_experiments_folder() {
    let folder = folder("g.xml", "", &format!("test -e \"$1\" && {}", ruler(7, "0 1 3 7")));
    folder.run(&["split", "e.toml", "--units", "2", "--out", "out"], 0);
    folder.run(&["work", "out"], 0);
    folder.run(&["merge", "out"], 0);
    assert_eq!(folder.rows()[1]["objective"], "7");
}

/// `ACE_JAR` names ACE's file.
#[test]
#[ignore = "needs Gecode, Java and ACE"]
fn slow_peers_gecode_and_ace_run_beside_csp() {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir("examples/experiments/peers").unwrap() {
        let path = entry.unwrap().path();
        std::fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
    }
    std::fs::copy(std::env::var("ACE_JAR").unwrap(), folder.path().join("ACE.jar")).unwrap();
    let arguments = ["experiment", "peers.toml", "--out", "out", "--threads", "1"];
    let mut parent = folder.command(&arguments).stdout(Stdio::null()).spawn().unwrap();
    let saved = || {
        std::fs::read_to_string(folder.path().join("out/results.jsonl")).unwrap_or_default().lines().count()
    };
    // The fourth run is ACE's.
    while saved() < 3 && parent.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert!(folder.run(&arguments, 0).contains("8 of 8 runs done (3 from before)"));
    for row in folder.rows() {
        let objective = if row["problem"].starts_with("ruler") { "17" } else { "" };
        assert_eq!([&row["outcome"], &row["objective"]], ["solved", objective], "{row:?}");
    }
    assert!(folder.read("out/report.html").contains("4 settings on 2 instances"));
}
