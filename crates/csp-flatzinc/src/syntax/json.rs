//! FlatZinc's JSON form. Parts are kept as slices of the text until they are needed, so each knows its place.

use std::borrow::Cow;

use csp_core::ValueSet;
use csp_problem::spelling::excerpt;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Call, DEEPEST_NESTING, FloatDomain, List, NO_SET_VARIABLES, Printed, Program, Value, strength_of,
};
use crate::Error;

type Raw<'a> = &'a RawValue;

/// A name as it is written, which gives its place, and as it reads once its escapes are resolved.
#[derive(Clone)]
struct Name<'a> {
    written: &'a str,
    meant: Cow<'a, str>,
}

impl<'a> Name<'a> {
    fn of(string: &'a str) -> Option<Self> {
        let written = string.strip_prefix('"')?.strip_suffix('"')?;
        let has_escapes = written.contains('\\');
        Some(Self {
            written,
            meant: if has_escapes { Cow::Owned(serde_json::from_str(string).ok()?) } else { written.into() },
        })
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Name<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::of(Raw::deserialize(from)?.get()).ok_or_else(|| serde::de::Error::custom("expected a name"))
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.meant == other.meant
    }
}

impl Eq for Name<'_> {}

impl std::hash::Hash for Name<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.meant.hash(state);
    }
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    variables: IndexMap<Name<'a>, Variable<'a>>,
    #[serde(default)]
    arrays: IndexMap<Name<'a>, Array<'a>>,
    #[serde(default)]
    constraints: Vec<Application<'a>>,
    #[serde(default)]
    output: Vec<Name<'a>>,
    solve: Solve<'a>,
}

#[derive(Deserialize)]
struct Variable<'a> {
    r#type: &'a str,
    domain: Option<Raw<'a>>,
    rhs: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Array<'a> {
    #[serde(borrow)]
    a: Vec<Raw<'a>>,
    #[serde(default)]
    ann: Vec<Raw<'a>>,
}

/// A constraint, an annotation with arguments, a set, or a string.
#[derive(Deserialize)]
struct Application<'a> {
    id: Option<&'a str>,
    set: Option<Raw<'a>>,
    #[serde(default)]
    args: Vec<Raw<'a>>,
    #[serde(default)]
    ann: Vec<Raw<'a>>,
}

#[derive(Deserialize)]
struct Solve<'a> {
    method: &'a str,
    objective: Option<Raw<'a>>,
    #[serde(default)]
    ann: Vec<Raw<'a>>,
}

struct Reader<'a> {
    program: Program<'a>,
    names: FxHashMap<Name<'a>, Value>,
}

pub(crate) fn parse(text: &str) -> Result<Program<'_>, Error> {
    let mut reader = Reader { program: Program { text, ..Program::default() }, names: FxHashMap::default() };
    let file: File = reader.decode(text)?;
    for (name, variable) in &file.variables {
        reader.variable(name, variable)?;
    }
    for (name, array) in &file.arrays {
        let elements = reader.list(&array.a, 0)?;
        reader.names.insert(name.clone(), Value::Array(elements));
    }
    for constraint in &file.constraints {
        let name = constraint.id.ok_or_else(|| {
            reader
                .program
                .error(constraint.args.first().map_or(text, |raw| raw.get()), "a constraint needs an \"id\"")
        })?;
        let strength = constraint.ann.iter().find_map(|raw| strength_of(raw.get().trim_matches('"')));
        let arguments = reader.list(&constraint.args, 0)?;
        reader.program.constraints.push((Call { name, arguments }, strength));
    }
    file.output.iter().try_for_each(|name| reader.output(name, &file))?;
    let search = reader.list(&file.solve.ann, 1)?;
    reader.program.search = reader.program.list(search).to_vec();
    let objective = file.solve.objective.map(|raw| reader.value(raw.get(), 0)).transpose()?;
    reader.program.objective = match (file.solve.method, objective) {
        ("satisfy", _) => None,
        (
            method @ ("minimize" | "maximize"),
            Some(value @ (Value::Int(_) | Value::Float(_) | Value::Var(_))),
        ) => Some((value, method == "maximize")),
        (method, _) => {
            return Err(reader
                .program
                .error(method, "expected \"satisfy\", or \"minimize\" or \"maximize\" with an objective"));
        }
    };
    Ok(reader.program)
}

impl<'a> Reader<'a> {
    fn decode<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Error> {
        serde_json::from_str(part).map_err(|error| {
            let line_start: usize =
                part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = (self.program.span(part).start + line_start + error.column().saturating_sub(1))
                .min(self.program.text.trim_end().len());
            let text = error.to_string();
            let cause: String =
                text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).chars().take(200).collect();
            Error {
                message: if error.is_eof() {
                    "the file ends too soon; it may have been cut off".to_owned()
                } else {
                    cause
                },
                span: at..at,
            }
        })
    }

    fn variable(&mut self, key: &Name<'a>, variable: &Variable<'a>) -> Result<(), Error> {
        let name = key.written;
        let domain = match variable.r#type {
            "bool" => Some((0..=1).into()),
            "int" => variable.domain.map(|raw| self.set(raw)).transpose()?,
            "float" => None,
            other => {
                let message = match other {
                    "set of int" => NO_SET_VARIABLES,
                    _ => "expected the type \"int\", \"bool\" or \"float\"",
                };
                return Err(self.program.error(other, message));
            }
        };
        let same_as = variable.rhs.map(|raw| self.value(raw.get(), 0)).transpose()?;
        let value = if variable.r#type == "float" {
            let domain = variable.domain.map(|raw| self.float_set(raw)).transpose()?;
            self.program.declare_float(name, domain.as_ref(), same_as)
        } else {
            self.program.declare(name, domain.as_ref(), same_as)
        };
        self.names.insert(
            key.clone(),
            value.ok_or_else(|| {
                self.program.error(name, format!("the value of {} does not fit its type", excerpt(name)))
            })?,
        );
        Ok(())
    }

    fn output(&mut self, name: &Name<'a>, file: &File<'a>) -> Result<(), Error> {
        let value = self.look_up(name, 0)?;
        let is_boolean =
            |name: &Name<'a>| file.variables.get(name).is_some_and(|variable| variable.r#type == "bool");
        let mut printed = Printed {
            name: name.written,
            label: name.meant.clone(),
            value,
            index_sets: None,
            is_boolean: is_boolean(name),
            scale: None,
        };
        if let Some(array) = file.arrays.get(name) {
            printed.is_boolean = array.a.first().is_some_and(|raw| {
                Name::of(raw.get()).map_or(matches!(raw.get(), "true" | "false"), |name| is_boolean(&name))
            });
            let annotations = self.list(&array.ann, 1)?;
            let calls = self.program.list(annotations).iter().filter_map(|value| {
                if let Value::Call(call) = *value { Some(self.program.calls[call as usize]) } else { None }
            });
            printed.index_sets = calls
                .filter(|call| call.name == "output_array")
                .find_map(|call| self.program.list(call.arguments).first().copied());
        }
        self.program.outputs.push(printed);
        Ok(())
    }

    fn set(&self, raw: Raw<'a>) -> Result<ValueSet, Error> {
        Ok(ValueSet::from_ranges(
            self.decode::<Vec<[i64; 2]>>(raw.get())?.into_iter().map(|[low, high]| low..=high),
        ))
    }

    fn float_set(&self, raw: Raw<'a>) -> Result<FloatDomain, Error> {
        Ok(self.decode::<Vec<[f64; 2]>>(raw.get())?.into_iter().map(|[low, high]| low..=high).collect())
    }

    fn look_up(&mut self, key: &Name<'a>, depth: usize) -> Result<Value, Error> {
        let name = key.written;
        match self.names.get(key) {
            Some(&value) => Ok(value),
            None if depth > 0 => Ok(self.program.add_call(name, List::default())),
            None => Err(self.program.error(name, format!("{} is not declared", excerpt(name)))),
        }
    }

    fn list(&mut self, raws: &[Raw<'a>], depth: usize) -> Result<List, Error> {
        let values = raws.iter().map(|raw| self.value(raw.get(), depth)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.program.add_list(values))
    }

    /// `depth` counts from 1 inside an annotation, and is 0 elsewhere.
    fn value(&mut self, part: &'a str, depth: usize) -> Result<Value, Error> {
        let (deeper, is_nested) = (depth + usize::from(depth > 0), |raw: &Raw| raw.get().starts_with('['));
        match part.as_bytes().first() {
            _ if depth > DEEPEST_NESTING => {
                Err(self.program.error(part, format!("annotations may nest at most {DEEPEST_NESTING} deep")))
            }
            Some(b'"') => match Name::of(part) {
                Some(name) => self.look_up(&name, depth),
                None => Err(self.program.error(part, "this name has an escape that stands for no character")),
            },
            Some(b't' | b'f') => Ok(Value::Int((part == "true").into())),
            Some(b'[') => match self.decode::<Vec<Raw>>(part)? {
                elements if depth == 0 && elements.iter().any(is_nested) => {
                    Err(self.program.error(part, "an array can't hold arrays"))
                }
                elements => self.list(&elements, deeper).map(Value::Array),
            },
            Some(b'{') => match self.decode::<Application>(part)? {
                Application { set: Some(set), .. } if depth > 0 && set.get().contains('.') => Ok(Value::Text),
                Application { set: Some(set), .. } => self.set(set).map(|set| self.program.add_set(set)),
                _ if depth == 0 => {
                    Err(self.program.error(part, "expected a number, a name, an array or a set"))
                }
                Application { id: Some(name), args, .. } => {
                    self.list(&args, deeper).map(|arguments| self.program.add_call(name, arguments))
                }
                _ => Ok(Value::Text),
            },
            _ if !part.contains(['.', 'e', 'E']) => self.decode(part).map(Value::Int),
            _ => {
                self.program.has_floats |= depth == 0;
                self.decode(part).map(Value::Float)
            }
        }
    }
}
