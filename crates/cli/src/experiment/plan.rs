//! From an experiment's file to the list of its runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use csp_files::Span;
use csp_lab::{RunKey, Varied};
use csp_problem::spelling::same_name;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Document, Error, Key, Registry};

const MOST_RUNS: usize = 1_000_000;

#[derive(Deserialize)]
#[allow(dead_code, reason = "each is read on its own")]
struct Tables {
    experiment: IgnoredAny,
    vary: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Keys {
    problems: Vec<String>,
    kind: Option<String>,
    time_limit: Option<Span>,
    node_limit: Option<u64>,
    memory_limit: Option<String>,
}

/// All that a process needs for one run. Work units store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub(crate) key: RunKey,
    /// A copy of the problem, to be read in place of the file that `key` names.
    copy: Option<String>,
    pub(super) kind: Option<String>,
    /// Keys to set over the problem's file, with their values in TOML.
    pub(super) settings: Vec<(String, String)>,
    /// In seconds.
    pub(crate) time_limit: Option<f64>,
    /// In bytes.
    pub(super) memory_limit: Option<u64>,
}

impl Trial {
    /// The same run, on a `copy` of its problem that already has the keys which make the instance.
    pub(crate) fn on_copy(&self, copy: &str, registry: &Registry) -> Self {
        let settings = self.settings.iter().filter(|(key, _)| registry.is_setting(key)).cloned().collect();
        Self { copy: Some(copy.to_owned()), kind: None, settings, ..self.clone() }
    }

    /// The problem as this run has it, with paths relative to `folder`.
    pub(crate) fn document(&self, registry: &Registry, folder: &Path) -> Result<Document, Error> {
        let mut document = registry
            .open(&folder.join(self.copy.as_ref().unwrap_or(&self.key.problem)), self.kind.as_deref())?;
        document.working_folder = folder.to_owned();
        let seed = self.key.seed.to_string();
        let fixed = [("search.seed", &*seed), ("search.threads", "1"), ("output.format", "jsonl")];
        for (key, value) in self.settings.iter().map(|(key, value)| (&**key, &**value)).chain(fixed) {
            document.set_from(&format!("{key} = {value}"), key, value)?;
        }
        Ok(document)
    }
}

/// Every run of an experiment: by problem, then by varied values, then by seed.
pub(crate) struct Plan {
    /// The name of its file.
    pub(crate) title: String,
    /// The folder that paths are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) trials: Vec<Trial>,
}

/// A varied key, and its values.
type Axis = (String, Vec<Value>);

impl Plan {
    pub(crate) fn of(registry: &Registry, file: &Document) -> Result<Self, Error> {
        let path = Path::new(file.name());
        if !file.has("experiment") {
            let hint =
                "start with [experiment] and problems = [\"queens.toml\"]; for one problem, use `csp solve`";
            return Err(
                file.blame("experiment", Error::input("this file has no table [experiment]").hint(hint))
            );
        }
        file.get::<Tables>(Key::default())?;
        let keys: Keys = file.get_except(&"experiment".into(), &["seeds"])?;
        let folder = crate::stored::folder_of(path).to_owned();
        let (problems, seeds, mut axes) =
            (problems(file, &folder, &keys.problems)?, seeds(file)?, Vec::new());
        read_axes(file, &"vary".into(), "", &file.get("vary")?, &mut axes)?;
        let sizes =
            axes.iter().map(|axis| axis.1.len()).chain([problems.len(), seeds.as_ref().map_or(1, Vec::len)]);
        if sizes.fold(1, usize::saturating_mul) > MOST_RUNS {
            return Err(
                file.blame("vary", Error::input(format!("an experiment may have {MOST_RUNS} runs at most")))
            );
        }
        let memory_limit =
            keys.memory_limit.as_deref().map(parse_size::parse_size).transpose().map_err(|_| {
                let error =
                    Error::input("experiment.memory_limit must be a size, such as \"500MB\" or \"2GiB\"");
                file.blame("experiment.memory_limit", error)
            })?;
        let time_limit = keys.time_limit.map(|span| format!("\"{}\"", humantime::format_duration(span.0)));
        let limits = [
            ("search.time_limit", time_limit),
            ("search.node_limit", keys.node_limit.map(|n| n.to_string())),
        ];
        let limits: Vec<_> =
            limits.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();

        let mut trials = Vec::new();
        for problem in problems {
            let original = registry.open(&folder.join(&problem), keys.kind.as_deref())?;
            let base = digest(0, format!("{limits:?} {memory_limit:?} {:?}", keys.kind).as_bytes());
            let base = digest_problem(base, &folder.join(&problem));
            for choice in combinations(&axes) {
                let set = choice.iter().map(|(key, value)| ((*key).to_owned(), value.to_string()));
                let settings: Vec<_> = limits.iter().cloned().chain(set).collect();
                let mut document = original.clone();
                settings.iter().try_for_each(|(key, value)| {
                    document.set_from(&format!("{key} = {value}"), key, value)
                })?;
                let time_limit =
                    document.get_if_given::<Span>("search.time_limit")?.map(|span| span.0.as_secs_f64());
                let own_seed = document.get_if_given("search.seed")?.unwrap_or(0);
                let state =
                    choice.iter().fold(base, |state, (key, value)| digest_files(state, key, value, &folder));
                let varied: Vec<_> = choice.iter().map(|(key, value)| varied(key, value, registry)).collect();
                for &seed in seeds.as_deref().unwrap_or(&[own_seed]) {
                    let key = RunKey {
                        problem: problem.clone(),
                        digest: format!("{state:016x}"),
                        seed,
                        varied: varied.clone(),
                    };
                    trials.push(Trial {
                        key,
                        copy: None,
                        kind: keys.kind.clone(),
                        settings: settings.clone(),
                        time_limit,
                        memory_limit,
                    });
                }
            }
        }
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { title, folder, trials })
    }
}

fn is_key(dotted: &str, wanted: &str) -> bool {
    dotted.split('.').count() == wanted.split('.').count()
        && dotted.split('.').zip(wanted.split('.')).all(|(a, b)| same_name(a.trim(), b))
}

fn label(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn varied(key: &str, value: &Value, registry: &Registry) -> Varied {
    Varied { key: key.to_owned(), value: label(value), is_setting: registry.is_setting(key) }
}

fn combinations(axes: &[Axis]) -> Vec<Vec<(&str, &Value)>> {
    axes.iter().fold(vec![Vec::new()], |starts, (key, values)| {
        let longer =
            |start: Vec<_>| values.iter().map(move |value| [&start[..], &[(&**key, value)]].concat());
        starts.into_iter().flat_map(longer).collect()
    })
}

/// Gathers the lists of `table`. A dotted key without quotes makes a table inside it.
fn read_axes(
    file: &Document,
    at: &Key,
    prefix: &str,
    table: &Table,
    axes: &mut Vec<Axis>,
) -> Result<(), Error> {
    for (name, value) in table {
        let (at, key) = (at.child(name), format!("{prefix}{name}"));
        let fault = match value {
            Value::Table(inner) if !key.contains('.') => {
                read_axes(file, &at, &format!("{key}."), inner, axes)?;
                continue;
            }
            _ if !key.contains('.') => "name the table too, as in \"search.variable_order\"",
            _ if is_key(&key, "search.seed") => "list the seeds as `seeds` under [experiment]",
            _ if is_key(&key, "search.threads") => "each run of an experiment has one thread",
            _ if is_key(&key, "output.format") => "an experiment prints no solutions",
            _ if axes.iter().any(|axis| is_key(&axis.0, &key)) => "it is varied twice",
            Value::Array(values) if values.iter().map(label).collect::<HashSet<_>>().len() < values.len() => {
                "a value is listed twice"
            }
            Value::Array(values) if !values.is_empty() => {
                axes.push((key, values.clone()));
                continue;
            }
            _ => "give a list of one value or more",
        };
        return Err(file.blame(&at, Error::input(format!("can't vary {key:?}: {fault}"))));
    }
    Ok(())
}

fn seeds(file: &Document) -> Result<Option<Vec<u64>>, Error> {
    let refuse = |message: &str| Err(file.blame("experiment.seeds", Error::input(message)));
    let seeds: Vec<u64> = if let Ok(range) = file.get::<String>("experiment.seeds") {
        let end = |text: &str| text.trim().parse::<i64>().ok().and_then(|end| u64::try_from(end).ok());
        match range.split_once("..").and_then(|(first, last)| end(first).zip(end(last))) {
            Some((first, last)) => (first..=last).take(MOST_RUNS + 1).collect(),
            None => return refuse("experiment.seeds must be a list, or a range such as \"1..100\""),
        }
    } else if let Some(list) = file.get_if_given("experiment.seeds")? {
        list
    } else {
        return Ok(None);
    };
    match seeds.iter().collect::<HashSet<_>>().len() {
        0 => refuse("there are no seeds; give at least one, or leave the key out"),
        different if different < seeds.len() => refuse("a seed is listed twice"),
        _ => Ok(Some(seeds)),
    }
}

/// The files that `patterns` name, each once, relative to `folder`.
fn problems(file: &Document, folder: &Path, patterns: &[String]) -> Result<Vec<String>, Error> {
    let (key, mut problems) = (Key::from("experiment.problems"), indexmap::IndexSet::new());
    let absolute = std::fs::canonicalize(folder).map_err(Error::input)?;
    let own = std::fs::canonicalize(file.name()).ok();
    for (index, pattern) in patterns.iter().enumerate() {
        let fault = |message: String| file.blame(key.index(index), Error::input(message));
        if folder.join(pattern).is_file() {
            problems.insert(if pattern == "-" { "./-".to_owned() } else { pattern.clone() });
            continue;
        }
        let whole = Path::new(&glob::Pattern::escape(&absolute.to_string_lossy())).join(pattern);
        let found = glob::glob(&whole.to_string_lossy())
            .map_err(|error| fault(format!("this is no pattern: {}", error.msg)))?;
        let mut found = found.collect::<Result<Vec<_>, _>>().map_err(|error| fault(error.to_string()))?;
        found.retain(|path| path.is_file() && std::fs::canonicalize(path).ok() != own);
        if found.is_empty() {
            return Err(fault(format!("no file matches {pattern:?}")).hint("paths are relative to this file"));
        }
        problems.extend(
            found.iter().map(|path| path.strip_prefix(&absolute).unwrap_or(path).display().to_string()),
        );
    }
    if problems.is_empty() {
        return Err(file.blame(key, Error::input("there are no problems; name at least one file")));
    }
    Ok(problems.into_iter().collect())
}

/// FNV-1a, which no release will change.
fn digest(state: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(state ^ 0xcbf2_9ce4_8422_2325, |state, &byte| {
        (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Adds a problem's file. For TOML, that is its keys and the files that they name, but not its comments or layout.
fn digest_problem(state: u64, path: &Path) -> u64 {
    match Document::read(path).and_then(|document| document.get::<Value>(Key::default())) {
        Ok(keys) => {
            let state = digest(state, &serde_json::to_vec(&keys).unwrap_or_default());
            digest_files(state, "", &keys, path.parent().unwrap_or(path))
        }
        Err(_) => digest_file(state, path),
    }
}

/// Adds each file that a key `file` names.
fn digest_files(state: u64, key: &str, value: &Value, folder: &Path) -> u64 {
    match value {
        Value::String(path) if key.rsplit('.').next().is_some_and(|name| same_name(name, "file")) => {
            digest_file(state, &folder.join(path))
        }
        Value::Table(table) => {
            table.iter().fold(state, |state, (key, value)| digest_files(state, key, value, folder))
        }
        _ => state,
    }
}

/// A file that can't be read is reported when the plan is checked.
fn digest_file(state: u64, path: &Path) -> u64 {
    digest(state, &path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default())
}
