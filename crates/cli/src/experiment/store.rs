//! An experiment's folder. `results.jsonl` gains a line as each run ends, and every other file is made from it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use csp_lab::{Record, Report, RunKey};

use super::Trial;
use crate::Error;
use crate::stored::{cant_write, check_is_no_file, is_foreign, taken};

const RESULTS: &str = "results.jsonl";
/// What shows that a folder is an experiment's.
pub(crate) const OUTPUTS: &[&str] = &[RESULTS, "runs.csv", "report.html", "ranking.md", "ranking.tex"];
/// What shows that it holds work units.
pub(crate) const MANIFEST: &str = "job.json";

/// Refuses a folder in which the report could replace a file of the user's.
pub(crate) fn check_outputs_are_ours(folder: &Path) -> Result<(), Error> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_taken = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Report::takes_name(&name.to_lowercase()) && (path.is_dir() || is_foreign(path, Report::wrote))
    };
    paths.filter(is_taken).min().map_or(Ok(()), |path| {
        Err(Error::input(format!(
            "the report may need the name {}, and csp did not write that file",
            path.display()
        ))
        .hint("move it, or choose another folder for --out"))
    })
}

pub(crate) struct Store {
    folder: PathBuf,
    /// Locked for as long as it is open.
    results: File,
    records: HashMap<RunKey, Record>,
}

impl Store {
    /// Whether `folder` has been an experiment's.
    pub(crate) fn exists(folder: &Path) -> bool {
        folder.join(RESULTS).exists()
    }

    /// Opens or makes the folder for `trials`. It may hold any of their results, but no other work.
    pub(crate) fn open(folder: &Path, trials: &[Trial]) -> Result<Self, Error> {
        let (path, name) = (folder.join(RESULTS), folder.display());
        let foreign = |what: String| taken(folder, what);
        check_is_no_file(folder)?;
        if folder.join(MANIFEST).exists() {
            return Err(foreign(format!("it has a {MANIFEST}, as `csp split` writes")));
        }
        if let Some(output) = OUTPUTS.iter().find(|output| !path.exists() && folder.join(output).exists()) {
            return Err(foreign(format!("it has a {output}, but no {RESULTS}")));
        }
        check_outputs_are_ours(folder)?;
        fs::create_dir_all(folder).map_err(cant_write(folder))?;
        let mut results =
            File::options().read(true).append(true).create(true).open(&path).map_err(cant_write(&path))?;
        // Some shared file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = results.try_lock() {
            return Err(Error::input(format!("another experiment is running in {name}; wait for it to end")));
        }
        let mut bytes = Vec::new();
        results.read_to_end(&mut bytes).map_err(cant_write(&path))?;
        // A kill or a full disk may have cut the last line short. Any other line is read, or refused.
        let last_line = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let whole = if Record::is_cut_short(&bytes[last_line..]) { last_line } else { bytes.len() };
        let (planned, mut records) =
            (trials.iter().map(|trial| &trial.key).collect::<HashSet<_>>(), HashMap::new());
        let text = String::from_utf8_lossy(&bytes[..whole]);
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let record = Record::from_line(line).map_err(|fault| {
                Error::input(format!("{}:{number}: {fault}", path.display()))
                    .hint("delete the line to run it again")
            })?;
            if !planned.contains(&record.key) {
                let problem = &record.key.problem;
                return Err(foreign(format!(
                    "a run of {problem} that this experiment lacks, or whose files, limits or setting differed"
                )));
            }
            records.insert(record.key.clone(), record);
        }
        results.set_len(whole as u64).map_err(cant_write(&path))?;
        if whole > last_line {
            results.write_all(b"\n").map_err(cant_write(&path))?;
        }
        Ok(Self { folder: folder.to_owned(), results, records })
    }

    pub(crate) fn get(&self, trial: &Trial) -> Option<&Record> {
        self.records.get(&trial.key)
    }

    pub(crate) fn save(&mut self, record: Record) -> Result<(), Error> {
        self.results
            .write_all(record.to_line().as_bytes())
            .and_then(|()| self.results.sync_data())
            .map_err(cant_write(&self.folder.join(RESULTS)))?;
        self.records.insert(record.key.clone(), record);
        Ok(())
    }
}
