//! Reads any `Deserialize` type from a TOML value. Unlike the reader of the `toml` crate, it lets built-in names
//! ignore case, `-` and `_`, suggests the nearest name, and keeps the key at fault.

use std::fmt;

use csp_problem::spelling::{excerpt, same_name};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};
use toml::Value;

use super::Key;
use super::document::Part;
use super::key::Step;
use crate::Error;

#[derive(Debug)]
enum Fault {
    /// What was expected, and what was found.
    Form(String, String),
    Missing(&'static str),
    Name(Error),
    Value(Error),
}

#[derive(Debug)]
pub(super) struct Mismatch {
    fault: Box<Fault>,
    /// From the fault outwards.
    pub(super) steps: Vec<Step>,
}

impl From<Fault> for Mismatch {
    fn from(fault: Fault) -> Self {
        Self { fault: Box::new(fault), steps: Vec::new() }
    }
}

impl Mismatch {
    fn under(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) fn describe(self, key: &Key) -> (Error, Part) {
        match *self.fault {
            Fault::Form(expected, found) => {
                (Error::input(format!("{key} must be {expected}, not {found}")), Part::Value)
            }
            Fault::Missing(name) => {
                (Error::input(format!("the key {} is missing", key.child(name))), Part::Value)
            }
            Fault::Name(error) => (error, Part::Name),
            Fault::Value(error) => (error, Part::Value),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.fault)
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Fault::Value(Error::input(message)).into()
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("the string {:?}", excerpt(text)),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Float(number) => format!("{number:?}"),
            Unexpected::Bool(truth) => truth.to_string(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a table".to_owned(),
            other => other.to_string(),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "i64" => "a whole number",
            "u64" | "usize" => "a whole number from 0 up",
            "a nonzero u64" | "a nonzero usize" => "a whole number from 1 up",
            "u32" => "a whole number from 0 to 4294967295",
            "f64" => "a number",
            "a boolean" => "true or false",
            "a sequence" => "a list",
            table if table == "a map" || table.starts_with("struct ") => "a table",
            other => other,
        };
        Fault::Form(expected.to_owned(), found).into()
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn missing_field(name: &'static str) -> Self {
        Fault::Missing(name).into()
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::custom(format!("the key {name} is given twice"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) value: &'a Value,
    /// Keys of this table that are read elsewhere.
    pub(super) others: &'a [&'a str],
}

impl<'a> Reader<'a> {
    fn new(value: &'a Value) -> Self {
        Self { value, others: &[] }
    }

    fn refuse<T>(self, expected: &str) -> Result<T, Mismatch> {
        let length;
        let found = match self.value {
            Value::String(text) => Unexpected::Str(text),
            Value::Integer(number) => Unexpected::Signed(*number),
            Value::Float(number) => Unexpected::Float(*number),
            Value::Boolean(truth) => Unexpected::Bool(*truth),
            Value::Datetime(_) => Unexpected::Other("a date"),
            Value::Table(_) => Unexpected::Map,
            Value::Array(items) => {
                length = format!("a list of {}", items.len());
                Unexpected::Other(&length)
            }
        };
        Err(de::Error::invalid_type(found, &expected))
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Datetime(_) => Err(de::Error::invalid_type(Unexpected::Other("a date"), &visitor)),
            Value::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Table(table) => visitor.visit_map(Entries {
                rest: table.iter(),
                fields: None,
                others: self.others,
                current: None,
            }),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Array(items) if items.len() == length => self.deserialize_any(visitor),
            _ => self.refuse(&format!("a list of {length}")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let Value::Table(table) = self.value else { return self.refuse("a table") };
        visitor.visit_map(Entries {
            rest: table.iter(),
            fields: Some(fields),
            others: self.others,
            current: None,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        noun: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let Value::String(typed) = self.value else {
            return self.refuse(&format!("one of {}", names.join(", ")));
        };
        match names.iter().find(|name| same_name(name, typed)) {
            Some(name) => visitor.visit_enum(StrDeserializer::new(name)),
            None => Err(Fault::Value(Error::unknown(&noun.to_lowercase(), typed, names)).into()),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq
        tuple_struct map identifier
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Mismatch> {
        let read =
            |(at, item)| seed.deserialize(Reader::new(item)).map_err(|error| error.under(Step::Index(at)));
        self.0.next().map(read).transpose()
    }
}

struct Entries<'a> {
    rest: toml::map::Iter<'a, String, Value>,
    /// The keys allowed, unless any is.
    fields: Option<&'static [&'static str]>,
    others: &'a [&'a str],
    current: Option<(&'a String, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        self.current = self.rest.find(|(typed, _)| !self.others.iter().any(|other| same_name(other, typed)));
        let Some((typed, _)) = self.current else { return Ok(None) };
        let name = match self.fields {
            None => typed.as_str(),
            Some(fields) => fields.iter().find(|field| same_name(field, typed)).ok_or_else(|| {
                let error = Error::unknown("key", typed, &[fields, self.others].concat());
                Mismatch::from(Fault::Name(error)).under(Step::Name(typed.clone()))
            })?,
        };
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let (typed, value) =
            self.current.take().ok_or_else(|| <Mismatch as de::Error>::custom("a value has no key"))?;
        seed.deserialize(Reader::new(value)).map_err(|error| error.under(Step::Name(typed.clone())))
    }
}
