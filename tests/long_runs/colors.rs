//! What the colour counter adds to long runs: a check of the total, and of the memory.

use std::process::Command;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{CSP, Folder, queens};

/// Adds `more` to the tally of a stored file, and seals it again, as a machine that had miscounted would.
fn miscount(folder: &Folder, name: &str, more: u128) {
    let text = folder.read(name);
    let (before, rest) = text.split_once("\"tally\":").unwrap();
    let (tally, after) = rest.split_at(rest.find([',', '}']).unwrap());
    let text = format!("{before}\"tally\":{}{after}", tally.parse::<u128>().unwrap() + more);
    let content = text.split_once("\"content\":").unwrap().1.trim_end().strip_suffix('}').unwrap();
    let envelope: Value = serde_json::from_str(&text).unwrap();
    let checksum = format!("{:x}", Sha256::digest(content));
    folder.write(name, &text.replace(envelope["sha256"].as_str().unwrap(), &checksum));
}

#[test]
fn a_total_is_checked_and_a_wrong_one_is_withheld() {
    let folder = Folder::with(&[("p.toml", &queens("n = 15"))]);
    folder.csp("split p.toml --units 7 --out job", 0);
    assert_eq!(folder.csp("work job", 0), "");
    for (command, file) in [("merge job", "job/results/3.json"), ("solve p.toml --checkpoint c", "c")] {
        assert_eq!(
            folder.csp(command, 0),
            "checked: all 2279184 boards, and the 1240 that a half turn fixes, are both 0 modulo 8\n\
             2279184 solutions\n"
        );
        // Four boards more.
        miscount(&folder, file, 12);
        let said = folder.csp(command, 1);
        assert!(said.contains("failed its check") && !said.contains(" solutions"), "{said}");
    }
}

#[test]
fn more_units_than_pieces_add_up() {
    let folder = Folder::with(&[("p.toml", &queens("n = 15"))]);
    assert!(folder.csp("split p.toml --units 400 --out job", 0).contains("nothing to do"));
    folder.csp("work job", 0);
    assert_eq!(folder.counts("merge job"), [2_279_184]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_count_that_cannot_get_its_memory_says_so_at_the_start() {
    let folder = Folder::with(&[("p.toml", &queens("n = 28"))]);
    let limited = |arguments: &str| {
        let script = format!("ulimit -v 900000; exec \"$0\" {arguments}");
        Command::new("sh").args(["-c", &script, CSP]).current_dir(folder.path()).output().unwrap()
    };
    assert!(limited("split p.toml --units 2 --out job").status.success());
    for command in ["solve p.toml", "solve p.toml --checkpoint c", "work job"] {
        let output = limited(&format!("{command} --threads 2 --time-limit 20s"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("MB of memory"), "{command}: {output:?}");
    }
}
