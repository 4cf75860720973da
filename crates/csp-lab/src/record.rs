//! The stored result of one run.

use serde::{Deserialize, Serialize};

use crate::Moment;

/// The version of the stored form. Format 1 is the same, without the fields that came later.
const FORMAT: u64 = 2;

/// The value that a varied key has in one run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Varied {
    /// Such as `search.variable_order`.
    pub key: String,
    /// In TOML, but a string has no quotes.
    pub value: String,
    /// Whether it changes the way of solving, and so not the answer.
    pub is_setting: bool,
}

/// What identifies a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunKey {
    /// The problem's file, as the experiment names it.
    pub problem: String,
    /// A digest of the problem's files and of the limits.
    pub digest: String,
    /// The seed of the search.
    pub seed: u64,
    /// In the order of the experiment's file.
    pub varied: Vec<Varied>,
    /// The name of its table `[settings.NAME]`, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub named: Option<String>,
}

impl RunKey {
    /// The run without its settings. Runs of one instance are paired, and must agree.
    pub(crate) fn instance(&self) -> String {
        format!("{}, seed {}", self.unseeded(), self.seed)
    }

    /// The instance without its seed.
    pub(crate) fn unseeded(&self) -> String {
        let varied = self.varied.iter().filter(|varied| !varied.is_setting);
        let varied: String = varied.map(|varied| format!(", {} = {}", varied.key, varied.value)).collect();
        format!("{}{varied}", self.problem)
    }

    /// The name of its settings, but for the key `except`.
    pub(crate) fn setting(&self, except: &str) -> String {
        let name = |varied: &Varied| match varied.value.as_str() {
            value if matches!(value, "true" | "false" | "none") || value.parse::<f64>().is_ok() => {
                format!("{} = {value}", varied.key.trim_start_matches("search."))
            }
            value => value.to_owned(),
        };
        let settings = self.varied.iter().filter(|varied| varied.is_setting && varied.key != except);
        // An outside solver has no value for a key that its command does not use.
        let settings = settings.filter(|varied| self.named.is_none() || !varied.value.is_empty());
        let names: Vec<String> = self.named.iter().cloned().chain(settings.map(name)).collect();
        if names.is_empty() { "default".to_owned() } else { names.join(", ") }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// It answered the question.
    Solved,
    /// The time limit came first.
    Timeout,
    /// The node limit came first.
    NodeLimit,
    /// It needed more memory than it could have.
    OutOfMemory,
    /// It panicked, or was killed.
    #[default]
    Crashed,
    /// Its input or its settings were refused, or its answer could not be read.
    Error,
    /// An outside solver gave a solution that the model rejects.
    Wrong,
}

impl Ending {
    /// Its word in `runs.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Timeout => "timeout",
            Self::NodeLimit => "node-limit",
            Self::OutOfMemory => "out-of-memory",
            Self::Crashed => "crashed",
            Self::Error => "error",
            Self::Wrong => "wrong",
        }
    }
}

/// What a run reported. The fields are those of `csp solve --format json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual defines each")]
pub struct Measured {
    pub outcome: Ending,
    pub goal: String,
    pub status: String,
    pub complete: bool,
    pub count: Option<u128>,
    pub objective: Option<i64>,
    /// The objective as its user writes it, where `objective` is an integer that stands for decimals or ranked goals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<i64>,
    /// The bound, likewise as its user writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_bound: Option<String>,
    /// How the objective and the bound went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub progress: Vec<Moment>,
    /// Which way the objective is optimised, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_maximized: Option<bool>,
    pub nodes: Option<u64>,
    pub failures: Option<u64>,
    pub checks: Option<u64>,
    pub propagations: Option<u64>,
    pub restarts: Option<u64>,
    pub seconds: f64,
    pub engine: String,
    /// Why it failed, if it did.
    pub message: String,
    /// What was odd in the input or the results.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Whether the problem itself is drawn from the seed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_drawn: bool,
}

impl Measured {
    /// Whether a signal from outside ended the run, which then says nothing about its setting.
    pub fn was_killed(&self) -> bool {
        const SIGNALS: [&str; 7] = ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "XCPU"];
        // The message starts with the exit status, such as "signal: 15 (SIGTERM)".
        let signal = self.message.strip_prefix("signal: ").and_then(|rest| rest.split(['(', ')']).nth(1));
        let is_sent = signal.is_some_and(|name| SIGNALS.contains(&name.trim_start_matches("SIG")));
        self.outcome == Ending::Crashed && (is_sent || self.message.starts_with("killed"))
    }

    /// The objective, in its user's units.
    pub(crate) fn value(&self) -> Option<f64> {
        self.first_goal
            .as_ref()
            .and_then(|goal| goal.parse().ok())
            .or(self.objective.map(|value| value as f64))
    }

    /// The objective, as its user writes it.
    pub(crate) fn shown(&self) -> Option<String> {
        self.first_goal.clone().or(self.objective.map(|value| value.to_string()))
    }

    /// When it found its best solution, if it optimised and that is known.
    pub(crate) fn seconds_to_best(&self) -> Option<f64> {
        let best = self.progress.last()?.objective?;
        self.progress.iter().find(|moment| moment.objective == Some(best)).map(|moment| moment.seconds)
    }

    /// A run that left no answer.
    pub fn failed(outcome: Ending, seconds: f64, message: &str) -> Self {
        Self {
            outcome,
            seconds,
            status: "unknown".to_owned(),
            message: message.to_owned(),
            ..Self::default()
        }
    }
}

/// What it takes to repeat a run, beyond its key and its time limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The most nodes.
    pub node_limit: Option<u64>,
    /// The most bytes.
    pub memory_limit: Option<u64>,
    /// The keys that its setting sets, in TOML.
    pub keys: Vec<String>,
    /// Whether another solver ran.
    pub is_outside: bool,
    /// Whether its seconds are the CPU time of all its processes, rather than the time that the search took.
    pub is_cpu_timed: bool,
}

/// One run, complete in itself, so that records from several machines can be put together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    format: u64,
    /// Which run it was.
    pub key: RunKey,
    /// Its time limit in seconds, if it had one.
    pub time_limit: Option<f64>,
    /// How it was run. Format 1 does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
    /// What came of it.
    pub result: Measured,
    /// The version of csp.
    pub version: String,
    /// Where it ran.
    pub machine: String,
}

impl Record {
    /// A run by this version of csp.
    pub fn new(
        key: RunKey,
        time_limit: Option<f64>,
        setup: Option<Setup>,
        result: Measured,
        machine: &str,
    ) -> Self {
        let (version, machine) = (env!("CARGO_PKG_VERSION").to_owned(), machine.to_owned());
        Self { format: FORMAT, key, time_limit, setup, result, version, machine }
    }

    /// The stored form: one line of JSON, with its line break.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a record has only strings and numbers") + "\n"
    }

    /// Reads the stored form.
    ///
    /// # Errors
    /// If it is damaged, or of another format.
    pub fn from_line(line: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }
        let damaged = |error| format!("this result is damaged ({error})");
        match serde_json::from_str(line).map_err(damaged)? {
            Head { format: 1..=FORMAT } => serde_json::from_str(line).map_err(damaged),
            Head { format } => {
                Err(format!("this result has format {format}, and this csp reads up to format {FORMAT}"))
            }
        }
    }

    /// Whether `line` is the start of a stored form, without its end.
    pub fn is_cut_short(line: &[u8]) -> bool {
        // After a power cut, what was not written may read as zeros.
        let line = line.split(|&byte| byte == 0).next().unwrap_or_default();
        let fits = |start: String| line.iter().zip(start.as_bytes()).all(|(a, b)| a == b);
        let starts_well =
            (1..=FORMAT).any(|format| fits(format!(r#"{{"format":{format},"key":{{"problem":"#)));
        starts_well && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err()
    }

    pub(crate) fn is_outside(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.is_outside)
    }

    pub(crate) fn is_solved(&self) -> bool {
        self.result.outcome == Ending::Solved
    }
}
