//! A real Slurm of two nodes, one of which is lost midway.

use std::process::Command;

use crate::slurm::AWKWARD;
use crate::{CSP, Folder, queens};

const STEPS: &str = r#"
set -eu
"$CSP" submit "$COUNT" -- --partition=none 2>refusal || true
for job in "$COUNT" lab; do
    if [ "$job" = lab ]; then
        "$CSP" submit lab --print -- --comment='a "b" #c' | sbatch
        squeue --noheader --format=%k | sort -u >comment
    else
        "$CSP" submit "$job" -- --time=10
    fi
    # A node is lost while it runs a task, once a unit is done.
    until [ -n "$(ls "$job/results")" ] && [ -n "$(squeue --noheader --states=running --nodelist=b)" ]; do
        sleep 0.02
    done
    scontrol update nodename=b state=down reason=test
    while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done
    scontrol update nodename=b state=resume
    until [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; do sleep 0.2; done
done
"#;

const EXPERIMENT: &str = "[experiment]\nproblems = [\"small.toml\"]\nseeds = \"1..18\"\ntime_limit = \"5m\"\n\
    [vary]\n\"search.variable_order\" = [\"random\", \"dom\"]";

#[test]
#[ignore = "needs Slurm, and root"]
fn slow_a_cluster_that_loses_a_node_gives_what_one_machine_does() {
    let count = queens("n = 19") + "simd = \"scalar\"\ncheckpoint_every = \"50ms\"";
    let folder =
        Folder::with(&[("p.toml", &count), ("small.toml", &queens("n = 12")), ("e.toml", EXPERIMENT)]);
    folder.run(&["split", "p.toml", "--units", "20", "--out", AWKWARD], 0);
    folder.csp("split e.toml --units 12 --out lab", 0);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/long_runs/cluster.sh");
    let output = Command::new("unshare")
        .args([
            "--net",
            "--pid",
            "--mount-proc",
            "--kill-child",
            "timeout",
            "900",
            "sh",
            script,
            "sh",
            "-c",
            STEPS,
        ])
        .envs([("CSP", CSP), ("COUNT", AWKWARD)])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}\n{}", folder.read("slurm/slurmctld.log"));

    assert!(folder.read("refusal").contains("invalid partition specified"));
    assert_eq!(folder.read("comment"), "a \"b\" #c\n");
    let log = folder.read("slurm/slurmctld.log");
    assert!(log.matches("due to failure of node b").count() >= 2, "{log}");
    assert_eq!(std::fs::read_dir(folder.path().join(AWKWARD).join("logs")).unwrap().count(), 6);
    assert!(folder.run(&["merge", AWKWARD], 0).ends_with("modulo 8\n4968057848 solutions\n"));
    assert_eq!(folder.counts("solve p.toml"), [4_968_057_848]);
    folder.csp("merge lab", 0);
    folder.csp("experiment e.toml --out alone", 0);
    assert_eq!(folder.rows("lab"), folder.rows("alone"));
}
