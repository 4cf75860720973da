//! The tables `[settings.NAME]`.

use csp_problem::spelling::same_name;
use indexmap::IndexMap;
use toml::{Table, Value};

use crate::{Document, Error, Key};

/// One way to solve: keys of `[search]`, or another solver.
#[derive(Default)]
pub(super) struct Setting {
    /// An experiment without such tables has one setting, with no name and no keys.
    pub(super) name: Option<String>,
    /// Dotted keys, with their values in TOML.
    pub(super) keys: Vec<(String, String)>,
    pub(super) command: Option<Vec<String>>,
}

impl Setting {
    /// The settings of `file`, which varies the keys for which `is_varied`.
    pub(super) fn read_all(file: &Document, is_varied: impl Fn(&str) -> bool) -> Result<Vec<Self>, Error> {
        if !file.has("settings") {
            return Ok(vec![Self::default()]);
        }
        let tables: IndexMap<String, Table> = file.get("settings")?;
        if tables.is_empty() {
            return Err(
                file.blame("settings", Error::input("there are no settings").hint("add [settings.default]"))
            );
        }
        tables.into_iter().map(|(name, table)| Self::read(file, name, &table, &is_varied)).collect()
    }

    fn read(
        file: &Document,
        name: String,
        table: &Table,
        is_varied: impl Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let at = Key::from("settings").child(&name);
        if name.trim().is_empty() || name == "virtual best" {
            return Err(file.blame(at, Error::input("a setting needs another name than this")));
        }
        let mut setting = Self { name: Some(name), ..Self::default() };
        for (key, value) in table {
            let (at, dotted) = (at.child(key), format!("search.{key}"));
            let fault = match value {
                _ if same_name(key, "seed") => "list the seeds as `seeds` under [experiment]",
                _ if is_varied(&dotted) => "this key is under [vary] too; keep one of the two",
                _ if !same_name(key, "command") => {
                    setting.keys.push((dotted, value.to_string()));
                    continue;
                }
                _ if table.len() > 1 => "a setting has a command, or keys of [search], but not both",
                Value::Array(words) if !words.is_empty() => {
                    setting.command = Some(file.get(&at)?);
                    continue;
                }
                _ => {
                    "a command is a list of words, such as [\"fzn-gecode\", \"-a\", \"{file}\"]; no shell reads it"
                }
            };
            return Err(file.blame(at, Error::input(fault)));
        }
        Ok(setting)
    }

    /// Whether its command has a place for `key`.
    pub(super) fn mentions(&self, key: &str) -> bool {
        self.command.iter().flatten().any(|word| word.contains(&format!("{{{key}}}")))
    }

    /// What it is, in TOML.
    pub(super) fn definition(&self) -> Vec<String> {
        let command = self.command.iter().map(|words| format!("command = {}", Value::from(words.clone())));
        self.keys.iter().map(|(key, value)| format!("{key} = {value}")).chain(command).collect()
    }
}
