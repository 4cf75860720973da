//! The public benchmark instances, against their proven answers and the checker.

use std::path::Path;
use std::process::Command;

use crate::checker::{first_broken, read_solution, with_all_outputs};
use crate::{Reply, fzn_csp};

/// An instance may run out of time on a slow machine, but whatever it prints must be right.
fn check_corpus(flags: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/flatzinc/corpus");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut answered = 0;
    for row in table.lines().skip(1) {
        let [name, kind, optimum, objective, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let text =
            Reply::of(Command::new("xz").arg("-dc").arg(folder.join(format!("{name}.fzn.xz"))), "").out;
        let reply = fzn_csp(flags, &with_all_outputs(&text));
        assert_eq!((reply.status, &*reply.err), (Some(0), ""), "{name}");
        assert!(
            if kind == "unsat" { reply.solutions().is_empty() } else { !reply.is_unsatisfiable() },
            "{name}"
        );
        for solution in reply.solutions().into_iter().map(read_solution) {
            if reply.is_complete() && optimum != "-" {
                assert_eq!(solution[objective].number().to_string(), optimum, "{name}");
            }
            assert_eq!(first_broken(&text, solution), None, "{name}");
        }
        answered += usize::from(reply.is_complete() || kind == "sat" && !reply.solutions().is_empty());
    }
    assert!(answered > 22, "only {answered} instances were answered, which checks too little");
}

#[test]
#[ignore = "needs ../shared and xz"]
fn free_search_gives_no_wrong_answer() {
    check_corpus("-f -t 5000");
}

#[test]
#[ignore = "needs ../shared and xz"]
fn slow_plain_search_and_threads_give_no_wrong_answer() {
    ["-t 10000", "-p 2 -t 10000", "-f -p 2 -t 10000"].into_iter().for_each(check_corpus);
}
