//! `csp submit`, with stand-ins for Slurm's commands. `cluster.rs` has the real ones.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use crate::{Folder, queens};

pub const AWKWARD: &str = "it's a \"job\" $(touch owned) `id` 100%a #1";

fn cluster(config: &str, sbatch: &str) -> Folder {
    let folder = Folder::with(&[("p.toml", &queens("n = 11"))]);
    for (name, body) in [("bin/scontrol", &*format!("echo '{config}'")), ("bin/sbatch", sbatch)] {
        folder.write(name, &format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    folder
}

fn submit(folder: &Folder, arguments: &[&str]) -> Output {
    let path = format!("{}:/usr/bin:/bin", folder.path().join("bin").display());
    folder.command(&[&["submit"], arguments].concat()).env("PATH", path).output().unwrap()
}

#[test]
fn the_array_runs_each_unfinished_unit_within_the_clusters_limit() {
    let sbatch = "cat >script; printf '%s\\n' \"$@\" >options; echo Submitted batch job 7";
    for (config, job, tasks) in [
        ("MaxArraySize            = 4\nMaxJobCount = 10000", AWKWARD, 4),
        ("MaxArraySize = 1001\nSchedulerParameters = defer,max_array_tasks=3", "line\nbreak \\", 3),
        ("MaxArraySize = 1001\nSchedulerParameters = Max_Array_Tasks=5", "mixed", 5),
        ("MaxArraySize = 1001\nSchedulerParameters = (null)", "plain", 9),
    ] {
        let folder = cluster(config, sbatch);
        folder.run(&["split", "p.toml", "--units", "11", "--out", job], 0);
        folder.run(&["work", job, "--unit", "0,5"], 0);
        let output = submit(&folder, &[job, "--", "-p", "long", "--comment=two words"]);
        assert_eq!(output.stdout, b"Submitted batch job 7\n", "{output:?}");
        assert_eq!(folder.read("options"), "-p\nlong\n--comment=two words\n");
        let script = folder.read("script");
        assert!(
            script.contains(&format!("#SBATCH --array=0-{}\n#SBATCH --requeue\n", tasks - 1)),
            "{script}"
        );
        assert!(!script.contains("=0 ") && !script.contains("units=5"), "{script}");
        for task in 0..tasks {
            let mut sh = Command::new("sh");
            sh.arg("script").env("SLURM_ARRAY_TASK_ID", task.to_string()).current_dir(folder.path());
            assert!(sh.status().unwrap().success());
        }
        assert_eq!(folder.run(&["merge", job], 0), "2680 solutions\n");
        assert!(!folder.has("owned") && submit(&folder, &[job]).stdout.is_empty());
    }
}

#[test]
fn a_refusal_comes_in_slurms_words_and_printing_submits_nothing() {
    let folder = cluster("", "echo 'sbatch: error: invalid partition specified: x' >&2; exit 1");
    folder.csp("split p.toml --units 5 --out job", 0);
    let refused = submit(&folder, &["job", "--", "--partition=x"]);
    assert_eq!(refused.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("sbatch: error: invalid partition specified: x")
    );
    let printed =
        submit(&folder, &["job", "--print", "--tasks", "2", "--at-once", "1", "--", "--comment=a \"b\""]);
    let script = String::from_utf8(printed.stdout).unwrap();
    assert!(
        script.contains("--array=0-1%1\n") && script.contains(r#"#SBATCH "--comment=a \"b\"""#),
        "{script}"
    );
    for option in ["--array=1-3", "-a1", "-Ha1", "long", "--wrap=true", "--comment=a\nreboot"] {
        assert_eq!(submit(&folder, &["job", "--print", "--", option]).status.code(), Some(2), "{option}");
    }
}

fn script(folder: &Folder, options: &[&str]) -> String {
    String::from_utf8(
        submit(folder, &[&["job", "--print", "--program", "echo", "--"], options].concat()).stdout,
    )
    .unwrap()
}

#[test]
fn without_arrays_one_job_runs_every_unit_on_the_cpus_that_it_has() {
    let folder = cluster("MaxArraySize = 0", "");
    folder.csp("split p.toml --units 5 --out job", 0);
    let script = script(&folder, &["--exclusive"]);
    assert!(!script.contains("--array") && !script.contains("%a"), "{script}");
    let cpus = [("SLURM_CPUS_ON_NODE", "64"), ("SLURM_CPUS_PER_TASK", "8")];
    for (known, threads) in [(0, 1), (1, 64), (2, 8)] {
        let ran = Command::new("sh").args(["-c", &script]).envs(cpus[..known].to_vec()).output().unwrap();
        assert!(ran.stdout.ends_with(format!("--unit 0-4 --threads {threads}\n").as_bytes()), "{ran:?}");
    }
}

#[test]
fn the_limits_are_those_of_the_cluster_that_gets_the_job() {
    let folder = cluster("", "");
    folder.write(
        "bin/scontrol",
        "#!/bin/sh\ncase $2 in far) n=4 ;; small) n=2 ;; *) n=7 ;; esac; echo MaxArraySize = $n",
    );
    folder.csp("split p.toml --units 9 --out job", 0);
    for (options, last) in [
        ("--hold", 6),
        ("--cluster-constraint=far", 6),
        ("-M far", 3),
        ("-HMfar", 3),
        ("--clusters far", 3),
        ("--clusters=far,small", 1),
    ] {
        assert!(
            script(&folder, &crate::words(options)).contains(&format!("--array=0-{last}\n")),
            "{options}"
        );
    }
}
