//! From an experiment's file to the list of its runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use csp_files::Span;
use csp_lab::{RunKey, Setup, Varied};
use csp_problem::spelling::same_name;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::digest::{digest, digest_file, digest_files, digest_problem};
use super::outside::Outside;
use super::settings::Setting;
use crate::{Document, Error, Key, Registry};

const MOST_RUNS: usize = 1_000_000;

#[derive(Deserialize)]
#[allow(dead_code, reason = "each is read on its own")]
struct Tables {
    experiment: IgnoredAny,
    vary: Option<IgnoredAny>,
    settings: Option<IgnoredAny>,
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
    /// What its record says of it. The units of the first release have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) setup: Option<Setup>,
    /// The other solver that runs in csp's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) outside: Option<Outside>,
}

impl Trial {
    /// The same run, on a `copy` of its problem that already has the keys which make the instance.
    pub(crate) fn on_copy(&self, copy: &str, registry: &Registry) -> Self {
        let settings = self.settings.iter().filter(|(key, _)| registry.is_setting(key)).cloned().collect();
        Self { copy: Some(copy.to_owned()), kind: None, settings, ..self.clone() }
    }

    /// The same run, with only the keys that make the instance.
    pub(crate) fn without_settings(&self, registry: &Registry) -> Self {
        let settings = self.settings.iter().filter(|(key, _)| !registry.is_setting(key)).cloned().collect();
        Self { settings, ..self.clone() }
    }

    /// How many threads it uses.
    pub(super) fn threads(&self) -> usize {
        let named = self.settings.iter().find(|(key, _)| is_key(key, "search.threads"));
        named.and_then(|(_, count)| count.parse().ok()).unwrap_or(1)
    }

    pub(super) fn is_cpu_timed(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.is_cpu_timed)
    }

    /// The problem as this run has it, with paths relative to `folder`.
    pub(crate) fn document(&self, registry: &Registry, folder: &Path) -> Result<Document, Error> {
        let mut document = registry
            .open(&folder.join(self.copy.as_ref().unwrap_or(&self.key.problem)), self.kind.as_deref())?;
        document.working_folder = folder.to_owned();
        let seed = self.key.seed.to_string();
        let fixed = [("search.seed", &*seed), ("search.threads", "1"), ("output.format", "jsonl")];
        for (key, value) in
            fixed.into_iter().chain(self.settings.iter().map(|(key, value)| (&**key, &**value)))
        {
            document.set_from(&format!("{key} = {value}"), key, value)?;
        }
        Ok(document)
    }
}

/// Every run of an experiment: by problem, then by setting, then by varied values, then by seed.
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
        let named = Setting::read_all(file, |key| axes.iter().any(|axis| is_key(&axis.0, key)))?;
        let sizes = axes.iter().map(|axis| axis.1.len()).chain([
            problems.len(),
            named.len(),
            seeds.as_ref().map_or(1, Vec::len),
        ]);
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

        let whole = std::path::absolute(&folder).map_err(Error::input)?;
        let shared =
            Shared { registry, file, folder: &whole, kind: keys.kind, limits, memory_limit, seeds, axes };
        let mut trials = Vec::new();
        for problem in problems {
            let original = registry.open(&folder.join(&problem), shared.kind.as_deref())?;
            let base =
                digest(0, format!("{:?} {memory_limit:?} {:?}", shared.limits, shared.kind).as_bytes());
            let base = digest_problem(base, &folder.join(&problem));
            for setting in &named {
                for choice in shared.choices(setting)? {
                    trials.extend(shared.trials((&problem, &original, base), setting, &choice)?);
                }
            }
        }
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { title, folder, trials })
    }
}

/// What all the runs of a plan have in common.
struct Shared<'a> {
    registry: &'a Registry,
    file: &'a Document,
    folder: &'a Path,
    kind: Option<String>,
    limits: Vec<(String, String)>,
    memory_limit: Option<u64>,
    seeds: Option<Vec<u64>>,
    axes: Vec<Axis>,
}

/// A value for each varied key that applies to a setting.
type Choice<'a> = Vec<(&'a str, &'a Value)>;

impl Shared<'_> {
    /// A command is multiplied only by the keys that it has a place for: with any other, it would do the same again.
    fn choices(&self, setting: &Setting) -> Result<Vec<Choice<'_>>, Error> {
        let applies = |axis: &&Axis| setting.command.is_none() || setting.mentions(&axis.0);
        if let Some((key, _)) =
            self.axes.iter().find(|axis| !applies(axis) && !self.registry.is_setting(&axis.0))
        {
            let error = Error::input(format!(
                "varying {key} changes the problem, but not what this command is given"
            ));
            let at =
                Key::from("settings").child(setting.name.as_deref().unwrap_or_default()).child("command");
            return Err(self
                .file
                .blame(at, error.hint(format!("use {{{key}}} in it, or list each problem as a file"))));
        }
        Ok(combinations(self.axes.iter().filter(applies)))
    }

    /// A run for each seed. The problem comes as its name, its file and the digest of that.
    fn trials(
        &self,
        (problem, original, base): (&str, &Document, u64),
        setting: &Setting,
        choice: &Choice,
    ) -> Result<Vec<Trial>, Error> {
        let is_csps = |key: &str| setting.command.is_none() || !self.registry.is_setting(key);
        let set = choice
            .iter()
            .filter(|(key, _)| is_csps(key))
            .map(|(key, value)| ((*key).to_owned(), value.to_string()));
        let settings: Vec<_> = self.limits.iter().chain(&setting.keys).cloned().chain(set).collect();
        let mut document = original.clone();
        settings
            .iter()
            .try_for_each(|(key, value)| document.set_from(&format!("{key} = {value}"), key, value))?;
        let time_limit = document.get_if_given::<Span>("search.time_limit")?.map(|span| span.0.as_secs_f64());
        let own_seed = document.get_if_given("search.seed")?.unwrap_or(0);
        let setup = Setup {
            node_limit: document.get_if_given("search.node_limit")?,
            memory_limit: self.memory_limit,
            keys: setting.definition(),
            is_outside: setting.command.is_some(),
            is_cpu_timed: setting.name.is_some(),
        };
        let state =
            choice.iter().fold(base, |state, (key, value)| digest_files(state, key, value, self.folder));
        let state = setup.keys.iter().fold(state, |state, line| digest(state, line.as_bytes()));
        let varied = |(key, _): &Axis| Varied {
            key: key.clone(),
            value: choice.iter().find(|own| own.0 == key).map(|own| label(own.1)).unwrap_or_default(),
            is_setting: self.registry.is_setting(key),
        };
        let varied: Vec<_> = self.axes.iter().map(varied).collect();
        let trial = |&seed: &u64| {
            let outside = setting.command.as_ref().map(|words| {
                let mut places = vec![
                    ("seed", Some(seed.to_string())),
                    ("seconds", time_limit.map(|limit| limit.ceil().to_string())),
                    ("milliseconds", time_limit.map(|limit| (1000.0 * limit).round().to_string())),
                    ("nodes", setup.node_limit.map(|limit| limit.to_string())),
                    ("megabytes", self.memory_limit.map(|bytes| (bytes >> 20).to_string())),
                ];
                if let Some((name, _)) =
                    places.iter().find(|place| place.1.is_none() && setting.mentions(place.0))
                {
                    let error = Error::input(format!(
                        "a command has the place {{{name}}}, but there is no such limit"
                    ));
                    return Err(self.file.blame("experiment", error));
                }
                places.extend(choice.iter().map(|(key, value)| (*key, Some(label(value)))));
                Ok(Outside::new(words, self.folder, problem, places))
            });
            let outside = outside.transpose()?;
            let state =
                outside.iter().flat_map(Outside::twins).fold(state, |state, twin| digest_file(state, &twin));
            let (problem, digest, named) =
                (problem.to_owned(), format!("{state:016x}"), setting.name.clone());
            Ok(Trial {
                key: RunKey { problem, digest, seed, varied: varied.clone(), named },
                copy: None,
                kind: self.kind.clone(),
                settings: settings.clone(),
                time_limit,
                memory_limit: self.memory_limit,
                setup: Some(setup.clone()),
                outside,
            })
        };
        self.seeds.as_deref().unwrap_or(&[own_seed]).iter().map(trial).collect()
    }
}

fn is_key(dotted: &str, wanted: &str) -> bool {
    dotted.split('.').count() == wanted.split('.').count()
        && dotted.split('.').zip(wanted.split('.')).all(|(a, b)| same_name(a.trim(), b))
}

fn label(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn combinations<'a>(axes: impl Iterator<Item = &'a Axis>) -> Vec<Choice<'a>> {
    axes.fold(vec![Vec::new()], |starts, (key, values)| {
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
            _ if is_key(&key, "search.threads") => "give the threads in a table [settings.NAME]",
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
