//! A solution, as an `<instantiation>`.

use std::fmt::{Display, Write};

use csp_core::IntVar;
use csp_problem::spelling::excerpt;
use csp_problem::{Array, Notation, ReadError};
use rustc_hash::FxHashMap;

use crate::fault::{Fault, Result, ensure};
use crate::syntax::{integer, positions, repeated, split_reference};
use crate::xml::Stream;

/// The `<instantiation>` that gives each array its values, on one line. An array's hole gets a `*`.
pub fn write_solution<'a>(
    arrays: impl Iterator<Item = (&'a Array, &'a [i64])>,
    cost: Option<impl Display>,
) -> String {
    let (mut list, mut words) = (String::new(), String::new());
    let escape = |text: &str| quick_xml::escape::escape(text.replace(char::is_whitespace, "_")).into_owned();
    for (array, values) in arrays {
        _ = write!(list, " {}{}", escape(&array.name), "[]".repeat(array.shape.len()));
        for (at, &value) in values.iter().enumerate() {
            _ = match array.notation.word(value) {
                _ if array.holes.binary_search(&at).is_ok() => write!(words, " *"),
                Some(word) => write!(words, " {}", escape(&word)),
                None if matches!(array.notation, Notation::Decimal(_)) => {
                    write!(words, " {}", array.notation.show(value))
                }
                None => write!(words, " {value}"),
            };
        }
    }
    let cost = cost.map(|cost| format!(" cost=\"{cost}\"")).unwrap_or_default();
    format!(
        "<instantiation type=\"solution\"{cost}> <list>{list} </list> <values>{words} </values> </instantiation>"
    )
}

/// A solution that some solver has printed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instantiation {
    /// The variables that it gives a value, each with that value.
    pub values: Vec<(IntVar, i64)>,
    /// The objective that it claims.
    pub cost: Option<i64>,
}

impl Instantiation {
    /// Reads an `<instantiation>` of variables among `arrays`.
    ///
    /// # Errors
    /// If it is none, or does not fit them.
    pub fn read(text: &str, arrays: &[Array]) -> std::result::Result<Self, ReadError> {
        read(text, arrays).map_err(|fault| fault.in_text(text))
    }
}

fn read(text: &str, arrays: &[Array]) -> Result<Instantiation> {
    let element = Stream::new(text).next()?.filter(|element| element.name == "instantiation");
    let element = element.ok_or_else(|| Fault::new("an <instantiation> is expected"))?;
    let by_name: FxHashMap<&str, &Array> = arrays.iter().map(|array| (&*array.name, array)).collect();
    let mut words = element.needs("values")?.text().split_whitespace();
    let (mut values, mut current) = (Vec::new(), ("", 0));
    for reference in element.needs("list")?.text().split_whitespace() {
        let (name, indices) = split_reference(reference)?;
        let array =
            by_name.get(name).ok_or_else(|| Fault::new(format!("there is no variable {}", excerpt(name))))?;
        for at in positions(reference, &indices, &array.shape)? {
            while current.1 == 0 {
                current = repeated(words.next().ok_or_else(|| Fault::new("there are too few values"))?)?;
            }
            current.1 -= 1;
            let symbol = match &array.notation {
                Notation::Names(names) => names.iter().position(|name| name == current.0),
                _ => None,
            };
            if current.0 != "*" {
                values.push((array.vars[at], symbol.map_or_else(|| integer(current.0), |at| Ok(at as i64))?));
            }
        }
    }
    ensure(current.1 == 0 && words.next().is_none(), "there are too many values")?;
    let cost = element.attribute("cost").and_then(|cost| cost.split_whitespace().next()?.parse().ok());
    Ok(Instantiation { values, cost })
}
