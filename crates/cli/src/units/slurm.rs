//! A Slurm job array that runs units, after the manual pages of `sbatch` and `slurm.conf`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::folder::LOGS;
use super::{Folder, list};
use crate::Error;
use crate::stored::cant_write;

/// What Slurm allows if its configuration does not say.
const USUAL_ARRAY_LIMIT: usize = 1000;

pub(crate) struct Array {
    program: String,
    folder: String,
    /// The units of each task.
    tasks: Vec<Vec<usize>>,
    at_once: Option<usize>,
    /// If the cluster has turned arrays off, its one task is a plain job.
    is_allowed: bool,
}

/// The most tasks of one array, from the output of `scontrol show config`.
fn array_limit(config: &str) -> Option<usize> {
    // Slurm ignores case, and shows the options as they were typed.
    let config = config.to_lowercase();
    let entries = config.lines().filter_map(|line| line.split_once('='));
    let limits = entries.filter_map(|(key, value)| match key.trim() {
        "maxarraysize" => value.trim().parse().ok(),
        // Each task counts as a job, and the queue is everyone's.
        "maxjobcount" => value.trim().parse().ok().map(|jobs: usize| (jobs / 2).max(1)),
        "schedulerparameters" => {
            value.split(',').find_map(|option| option.trim().strip_prefix("max_array_tasks=")?.parse().ok())
        }
        _ => None,
    });
    limits.min()
}

/// The letters of a short option of `sbatch`, from the first that takes a value.
fn short_option(word: &str) -> Option<&str> {
    word.strip_prefix('-').map(|letters| letters.trim_start_matches(|c| "HOQsvW".contains(c)))
}

/// The clusters that `sbatch` will choose from, with commas between, unless it is the local one.
fn clusters(options: &[String]) -> Option<String> {
    let named_at = |(at, word): (usize, &String)| {
        let attached = match word.split_once('=').unwrap_or((word, "")) {
            ("--clusters" | "--cluster", value) => value,
            _ => short_option(word)?.strip_prefix('M')?,
        };
        if attached.is_empty() { options.get(at + 1).cloned() } else { Some(attached.to_owned()) }
    };
    let inherited = || ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].iter().find_map(|name| std::env::var(name).ok());
    options.iter().enumerate().rev().find_map(named_at).or_else(inherited).filter(|names| !names.is_empty())
}

/// The most tasks of an array that every cluster which may get it allows.
fn allowed_tasks(options: &[String]) -> usize {
    let ask = |cluster: Option<&str>| {
        let mut scontrol = Command::new("scontrol");
        scontrol.args(cluster.iter().flat_map(|&name| ["-M", name])).env_remove("SLURM_CLUSTERS");
        let config = scontrol.args(["show", "config"]).stdin(Stdio::null()).output().ok();
        config
            .and_then(|config| array_limit(&String::from_utf8_lossy(&config.stdout)))
            .unwrap_or(USUAL_ARRAY_LIMIT)
    };
    clusters(options).and_then(|names| names.split(',').map(Some).map(ask).min()).unwrap_or_else(|| ask(None))
}

fn absolute(path: &Path) -> Result<String, Error> {
    let whole =
        std::path::absolute(path).map_err(|error| Error::input(format!("{}: {error}", path.display())))?;
    whole.into_os_string().into_string().map_err(|_| {
        Error::input(format!("a script can't name {}, which is not UTF-8", path.display())).hint("rename it")
    })
}

/// One word of an `#SBATCH` line, which is not read by a shell, and can't hold a line break.
fn directive_word(word: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=.,:/%@+".contains(c);
    match word {
        _ if word.is_empty() || word.contains(char::is_control) => None,
        _ if word.chars().all(is_plain) => Some(word.to_owned()),
        _ => Some(format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\""))),
    }
}

impl Array {
    /// Spreads `units` over at most `most_tasks` tasks, and no more than the cluster allows.
    pub(crate) fn new(
        folder: &Folder,
        units: &[usize],
        program: &Path,
        most_tasks: Option<usize>,
        at_once: Option<usize>,
        options: &[String],
    ) -> Result<Self, Error> {
        let limit = allowed_tasks(options);
        let count = units.len().min(limit.max(1)).min(most_tasks.unwrap_or(usize::MAX));
        let edge = |task: usize| task * units.len() / count;
        let tasks = (0..count).map(|task| units[edge(task)..edge(task + 1)].to_vec()).collect();
        // A bare name is for the nodes to look up.
        let bare = program.to_str().filter(|name| !name.contains('/')).map(str::to_owned);
        Ok(Self {
            program: bare.map_or_else(|| absolute(program), Ok)?,
            folder: absolute(&folder.path)?,
            tasks,
            at_once,
            is_allowed: limit > 0,
        })
    }

    pub(crate) fn tasks(&self) -> usize {
        self.tasks.len()
    }

    /// Refuses the options of `sbatch` that would replace the script or its array.
    pub(crate) fn check(options: &[String]) -> Result<(), Error> {
        if let Some(word) = options.first().filter(|word| !word.starts_with('-')) {
            return Err(Error::input(format!(
                "{word:?} is no option of sbatch, which would take it for a script"
            )));
        }
        let is_ours = |option: &&String| {
            let name = option.split('=').next().unwrap_or_default();
            // Long options may be cut short, and short ones may follow those that take no value.
            short_option(name).is_some_and(|letters| letters.starts_with('a'))
                || name.len() > 3 && ["--array", "--wrap"].iter().any(|ours| ours.starts_with(name))
        };
        options.iter().find(is_ours).map_or(Ok(()), |option| {
            Err(Error::input(format!("csp makes the array and its script, so it can't pass on {option:?}"))
                .hint("limit the array with --tasks N or --at-once N"))
        })
    }

    /// The batch script, with `options` among its own, over which they win.
    pub(crate) fn script(&self, options: &[String]) -> Result<String, Error> {
        let throttle = self.at_once.map(|most| format!("%{most}")).unwrap_or_default();
        let (array, log, task) = match self.is_allowed {
            true => (
                format!("#SBATCH --array=0-{}{throttle}\n", self.tasks.len() - 1),
                "%A_%a",
                "$SLURM_ARRAY_TASK_ID",
            ),
            false => (String::new(), "%j", "0"),
        };
        let mut script = format!(
            "#!/bin/sh\n#SBATCH --job-name=csp\n{array}#SBATCH --requeue\n#SBATCH --open-mode=append\n"
        );
        // A backslash turns off every pattern of a file's name; the logs then go where Slurm puts them.
        let logs = format!("--output={}/{LOGS}/{log}.log", self.folder.replace('%', "%%"));
        script.extend(
            directive_word(&logs).filter(|_| !logs.contains('\\')).map(|word| format!("#SBATCH {word}\n")),
        );
        if !options.is_empty() {
            let words = options.iter().map(|option| directive_word(option)).collect::<Option<Vec<_>>>();
            let words = words.ok_or_else(|| {
                Error::input("a script can't hold an option that is empty or has a line break")
            })?;
            script += &format!("#SBATCH {}\n", words.join(" "));
        }
        script += &format!("case {task} in\n");
        for (task, units) in self.tasks.iter().enumerate() {
            script += &format!("{task}) units={} ;;\n", list(units).join(","));
        }
        let command = shlex::try_join([&*self.program, "work", &self.folder]).map_err(Error::input)?;
        // A job that has a whole node, or several tasks' CPUs, has only the second.
        let threads = "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}";
        Ok(script + &format!("esac\nexec {command} --unit \"$units\" --threads \"{threads}\"\n"))
    }

    /// Hands the script to `sbatch`, and returns what that said.
    pub(crate) fn submit(&self, options: &[String]) -> Result<Output, Error> {
        let (script, logs) = (self.script(&[])?, Path::new(&self.folder).join(LOGS));
        std::fs::create_dir_all(&logs).map_err(cant_write(&logs))?;
        let mut sbatch = Command::new("sbatch");
        // The environment would win over the script.
        sbatch.args(options).env_remove("SBATCH_ARRAY_INX");
        let run = sbatch.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = run.and_then(|mut child| {
            // If it refuses an option it reads nothing, and says why below.
            child.stdin.take().into_iter().for_each(|mut pipe| _ = pipe.write_all(script.as_bytes()));
            child.wait_with_output()
        });
        let output = output.map_err(|error| {
            Error::failure(format!("can't run sbatch: {error}"))
                .hint("submit from a machine of the cluster, or run the units with `csp work`")
        })?;
        if output.status.success() {
            return Ok(output);
        }
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Err(Error::failure(format!("Slurm refused the job:\n{}", said.trim_end())))
    }
}
