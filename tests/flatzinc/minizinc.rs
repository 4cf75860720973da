//! `minizinc --solver csp`, on models whose first line states the answer that Gecode gives on the standard library.

use std::path::Path;
use std::process::Command;

use crate::{Reply, assert_expected, files_in, fzn_csp};

fn install() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("with a space").tempdir().unwrap();
    let reply = Reply::of(
        Command::new(env!("CARGO_BIN_EXE_csp")).args(["minizinc", "install", "--dir"]).arg(folder.path()),
        "",
    );
    assert_eq!(reply.status, Some(0), "{}", reply.err);
    folder
}

#[test]
fn installing_writes_the_configuration_and_the_whole_library() {
    let folder = install();
    let configuration: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("csp.msc")).unwrap()).unwrap();
    assert!(Path::new(configuration["executable"].as_str().unwrap()).is_file());
    for source in files_in("crates/csp-flatzinc/mznlib", "mzn") {
        assert!(
            folder
                .path()
                .join(configuration["mznlib"].as_str().unwrap())
                .join(source.file_name().unwrap())
                .is_file()
        );
    }
}

#[test]
#[ignore = "needs minizinc and fzn-gecode"]
fn minizinc_runs_csp() {
    let folder = install();
    for model in files_in("tests/flatzinc/minizinc", "mzn") {
        for flags in ["--solver csp", "--solver csp -f -p 2 -r 3 -t 60000", "--solver gecode -G std"] {
            let reply = Reply::of(
                Command::new("minizinc")
                    .env("MZN_SOLVER_PATH", folder.path())
                    .arg("-a")
                    .args(flags.split(' '))
                    .arg(&model),
                "",
            );
            assert_expected(
                &std::fs::read_to_string(&model).unwrap(),
                &reply,
                &format!("{} {flags}", model.display()),
            );
            assert!(flags.contains("gecode") || reply.err.is_empty(), "{}", reply.err);
        }
    }
}

#[test]
#[ignore = "needs node, and the npm package minizinc on NODE_PATH"]
fn slow_the_current_minizinc_flattens_without_a_warning() {
    let (folder, script) =
        (install(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/flatzinc/flatten.cjs"));
    for model in files_in("tests/flatzinc/minizinc", "mzn") {
        for form in ["FZN", "JSON"] {
            let flat =
                Reply::of(Command::new("node").arg(&script).arg(folder.path()).arg(&model).arg(form), "");
            assert_eq!(
                (flat.status, &*flat.err, flat.out.starts_with('{')),
                (Some(0), "", form == "JSON"),
                "{}",
                model.display()
            );
            assert_expected(
                &std::fs::read_to_string(&model).unwrap(),
                &fzn_csp("-a", &flat.out),
                &format!("{} {form}", model.display()),
            );
        }
    }
}
