//! A search that never looks at its limits still ends, with what it had found. This program is both the test, and a
//! `csp` with an order that hangs.

#[path = "folder/mod.rs"]
#[allow(dead_code, reason = "it runs another program")]
mod folder;

use std::process::{Command, ExitCode};

use csp_core::{IntVar, Node, VariableOrder};
use folder::Folder;
use serde_json::{Value, json};

/// Input order, for so many choices.
#[derive(Clone, Debug)]
struct Hangs(u32);

impl VariableOrder for Hangs {
    fn select(&mut self, vars: &[IntVar], _: &Node) -> Option<IntVar> {
        if self.0 == 0 {
            std::thread::sleep(std::time::Duration::MAX);
        }
        self.0 -= 1;
        vars.first().copied()
    }
}

const PROBLEM: &str = "[problem]\nkind = 'model'\nmaximize = 'sum(x)'\n[variables]\nx = { shape = 5, domain = '0..9' }\n\
    [search]\nvariable_order = 'hangs'\nthreads = 1\ntime_limit = '500ms'\n[output]\nformat = 'json'";

fn main() -> ExitCode {
    if std::env::var_os("IS_CSP").is_some() {
        let mut registry = csp_cli::Registry::standard();
        registry.variable_orders.add("hangs", "", Hangs(12));
        return csp_cli::main(&registry);
    }
    let folder = Folder::with(&[("p.toml", PROBLEM), ("e.toml", "[experiment]\nproblems = ['p.toml']")]);
    let run = |arguments: &str, status| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output =
            command.args(arguments.split(' ')).env("IS_CSP", "").current_dir(folder.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()
    };

    let best = run("solve p.toml --checkpoint c", 3);
    let sum: i64 = best["solutions"][0]["x"].as_array().unwrap().iter().map(|x| x.as_i64().unwrap()).sum();
    assert!(
        sum > 0
            && json!([best["status"], best["objective"], best["count"]]) == json!(["satisfiable", sum, 1])
    );
    assert!(folder.read("c").contains(&format!("\"objective\":{sum},")));

    assert_eq!(run("solve p.toml --trace t.html", 3)["objective"], sum);
    assert!(folder.read("t.html").contains("unfinished"));

    let list = run("solve p.toml --all", 3);
    assert!(list["count"] != 0 && list["count"] == list["solutions"].as_array().unwrap().len());

    run("experiment e.toml --out lab", 0);
    assert!(folder.read("lab/runs.csv").contains(&format!(",satisfiable,1,{sum},")));
    ExitCode::SUCCESS
}
