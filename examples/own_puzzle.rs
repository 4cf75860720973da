//! A kind of puzzle of your own, with every command, format and setting of `csp`:
//! `cargo run --example own_puzzle -- solve examples/own/langford.toml`.

use csp_cli::{Error, Input, Kind, Registry};
use csp_constraints::all_different;
use csp_core::ModelError;
use csp_problem::{Problem, Puzzle};

/// Langford's problem: lay out 1, 1, 2, 2, ..., n, n in a row, with k numbers between the two ks.
#[derive(serde::Deserialize)]
struct Langford {
    n: usize,
}

impl Puzzle for Langford {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let last = 2 * self.n as i64 - 1;
        let first = problem.array("first", &[self.n], 0..=last)?;
        let second: Vec<_> = first.iter().zip(1..).map(|(&place, k)| place + (k + 1)).collect();
        problem.constant("n", self.n as i64);
        for (place, k) in second.iter().zip(1..) {
            problem.law(|| format!("the second {k} is in the row"), place.at_most(last));
        }
        problem.law(|| "one number in each place".into(), all_different([first, second].concat()));
        Ok(())
    }

    fn text(&self, first: &[i64], _: bool) -> Option<String> {
        let mut row = vec![String::new(); 2 * self.n];
        for (&place, k) in first.iter().zip(1..) {
            row[place as usize] = k.to_string();
            row[place as usize + k + 1] = k.to_string();
        }
        Some(row.join(" ") + "\n")
    }
}

struct LangfordKind;

impl Kind for LangfordKind {
    const NAME: &str = "langford";
    const SUMMARY: &str = "Two of each number in a row, with k numbers between the two ks";
    type Keys = Langford;
    type Puzzle = Langford;

    fn read(&self, keys: Langford, input: &Input) -> Result<Langford, Error> {
        if (1..=1000).contains(&keys.n) {
            Ok(keys)
        } else {
            Err(input.error("problem.n", "n must be from 1 to 1000"))
        }
    }
}

fn main() -> std::process::ExitCode {
    csp_cli::main(Registry::standard().kind(LangfordKind))
}
