//! The text inside an element: lists of numbers, variables, ranges, tuples and expressions.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use csp_core::{IntVar, MAX_VALUE, ValueSet};
use csp_problem::spelling::excerpt;

use crate::DEEPEST;
use crate::expression::Operator;
use crate::fault::{Fault, Result, check_length, ensure, refuse};
use crate::variables::Variables;

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Int(i64),
    Var(IntVar),
    Range(i64, i64),
    /// `{1,2}`
    Set(Rc<[Item]>),
    /// `(le,x)`, or a row of a matrix.
    Tuple(Rc<[Item]>),
    /// An operator on its own, as in a condition.
    Operator(Operator),
    Call(Operator, Rc<[Item]>),
}

impl Item {
    pub(crate) fn int(&self) -> Result<i64> {
        if let Self::Int(value) = *self { Ok(value) } else { refuse("a whole number is expected here") }
    }

    pub(crate) fn range(&self) -> Result<RangeInclusive<i64>> {
        if let Self::Range(low, high) = *self {
            Ok(low..=high)
        } else {
            self.int().map(|value| value..=value)
        }
    }

    /// The number of its leaves.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Set(items) | Self::Tuple(items) | Self::Call(_, items) => {
                items.iter().map(Self::size).sum()
            }
            _ => 1,
        }
    }
}

pub(crate) fn value_set(items: &[Item]) -> Result<ValueSet> {
    Ok(ValueSet::from_ranges(items.iter().map(Item::range).collect::<Result<Vec<_>>>()?))
}

/// What `%0`, `%1`, ... stand for in a template. `%...` is those from `numbered` on.
#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) items: Vec<Item>,
    pub(crate) numbered: usize,
}

fn odd(word: &str, complaint: &str) -> Fault {
    Fault::new(format!("{:?} {complaint}", excerpt(word))).at(word)
}

pub(crate) fn integer(word: &str) -> Result<i64> {
    match word.parse::<i64>() {
        Ok(value) if (-MAX_VALUE..=MAX_VALUE).contains(&value) => Ok(value),
        _ if word.ends_with("infinity") => Err(odd(word, "is not supported; give finite bounds")),
        _ => Err(odd(word, "is not a whole number within 2^61 of 0")),
    }
}

/// A value, and how often it stands: `3x4` is 3, four times.
pub(crate) fn repeated(word: &str) -> Result<(&str, usize)> {
    let is_value = |value: &str| !value.starts_with(char::is_alphabetic);
    let Some((value, times)) = word.split_once('x').filter(|_| is_value(word)) else { return Ok((word, 1)) };
    let times = times.parse().map_err(|_| odd(word, "needs a count after the x"))?;
    check_length(times).map(|()| (value, times)).map_err(|fault| fault.at(word))
}

/// The name in a reference such as `x[2][][0..3]`, and what stands between each pair of its brackets.
pub(crate) fn split_reference(word: &str) -> Result<(&str, Vec<&str>)> {
    let Some((name, rest)) = word.split_once('[') else { return Ok((word, Vec::new())) };
    Ok((name, rest.strip_suffix(']').ok_or_else(|| odd(word, "lacks its last ]"))?.split("][").collect()))
}

/// Whether an index of a reference picks more than one place.
fn is_compact(index: &str) -> bool {
    index.is_empty() || index.contains("..")
}

/// The positions that `indices` pick in an array of this `shape`, with the last index running fastest.
pub(crate) fn positions(word: &str, indices: &[&str], shape: &[usize]) -> Result<Vec<usize>> {
    if indices.len() != shape.len() {
        return Err(odd(word, &format!("needs {} in brackets", shape.len())));
    }
    let mut positions = vec![0];
    for (index, &length) in indices.iter().zip(shape) {
        let range = index_range(index, length).ok_or_else(|| odd(word, "is outside its array"))?;
        positions =
            positions.iter().flat_map(|outer| range.clone().map(move |at| outer * length + at)).collect();
    }
    Ok(positions)
}

fn index_range(index: &str, length: usize) -> Option<Range<usize>> {
    if index.is_empty() {
        return Some(0..length);
    }
    let (first, last) = index.split_once("..").unwrap_or((index, index));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    (first <= last && last < length).then(|| first..last + 1)
}

/// What stands inside each of the tuples in `(1,2)(3,4)`.
pub(crate) fn tuples(text: &str) -> impl Iterator<Item = Result<&str>> {
    text.split_inclusive(')').map(str::trim).filter(|tuple| !tuple.is_empty()).map(|tuple| {
        let inside = tuple.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        inside.ok_or_else(|| odd(tuple, "is no tuple, such as (1,2)"))
    })
}

pub(crate) struct Parser<'a> {
    rest: &'a str,
    variables: &'a Variables,
    arguments: &'a Arguments,
    /// The leaves so far, with each argument written out.
    pub(crate) size: usize,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a str, variables: &'a Variables, arguments: &'a Arguments) -> Self {
        Self { rest: text, variables, arguments, size: 0 }
    }

    pub(crate) fn list(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !self.rest.trim_start().is_empty() {
            self.item(0, &mut items)?;
        }
        Ok(items)
    }

    /// A list of tuples, or one reference with two compact indices.
    pub(crate) fn matrix(&mut self) -> Result<Vec<Vec<Item>>> {
        let (text, items) = (self.rest, self.list()?);
        let rows: Vec<Vec<Item>> = if text.starts_with('(') {
            let row = |item| {
                if let Item::Tuple(row) = item { Ok(row.to_vec()) } else { refuse("a row is expected") }
            };
            items.into_iter().map(row).collect::<Result<_>>()?
        } else {
            let (name, indices) = split_reference(text)?;
            let shape = self.variables.array(name).map_or(&[][..], |array| &array.shape);
            let open = indices.iter().zip(shape).filter(|(index, _)| is_compact(index));
            let lengths: Vec<_> =
                open.filter_map(|(index, &length)| Some(index_range(index, length)?.len())).collect();
            match lengths[..] {
                [height, width] if height * width == items.len() => {
                    items.chunks(width).map(<[_]>::to_vec).collect()
                }
                _ => return Err(odd(text, "is no matrix, such as x[][] or (a,b)(c,d)")),
            }
        };
        let is_even = rows.first().is_some_and(|first| rows.iter().all(|row| row.len() == first.len()));
        ensure(is_even, "a matrix needs rows, all of one length").map(|()| rows)
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn here(&self, message: String) -> Fault {
        Fault::new(message).at(&self.rest[..0])
    }

    fn inside(&mut self, closing: char, depth: usize) -> Result<Rc<[Item]>> {
        if depth >= DEEPEST {
            return Err(self.here(format!("expressions may nest only {DEEPEST} deep")));
        }
        let (mut items, mut is_first) = (Vec::new(), true);
        while !self.eat(closing) {
            if !std::mem::take(&mut is_first) && !self.eat(',') {
                return Err(self.here(format!("a comma or {closing} is expected here")));
            }
            self.item(depth + 1, &mut items)?;
        }
        Ok(items.into())
    }

    /// Appends the next item, or all that it stands for.
    fn item(&mut self, depth: usize, items: &mut Vec<Item>) -> Result<()> {
        if self.eat('(') {
            return self.inside(')', depth).map(|inner| items.push(Item::Tuple(inner)));
        } else if self.eat('{') {
            return self.inside('}', depth).map(|inner| items.push(Item::Set(inner)));
        }
        let is_end = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '{' | '}' | ',');
        let (word, rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.here("a number, a variable or an expression is expected here".to_owned()));
        }
        self.rest = rest;
        if word.starts_with(char::is_alphabetic) && self.eat('(') {
            let operator = (word != "set")
                .then(|| Operator::named(word).ok_or_else(|| odd(word, "is no operator of XCSP3-core")))
                .transpose()?;
            let operands = self.inside(')', depth)?;
            operator
                .map_or(Ok(()), |operator| operator.check(operands.len()))
                .map_err(|fault| fault.at(word))?;
            items.push(
                operator.map_or_else(|| Item::Set(operands.clone()), |own| Item::Call(own, operands.clone())),
            );
            return Ok(());
        }
        let before = items.len();
        self.word(word, items)?;
        self.size += items[before..].iter().map(Item::size).sum::<usize>();
        check_length(self.size).map_err(|fault| fault.at(word))
    }

    fn word(&self, word: &str, items: &mut Vec<Item>) -> Result<()> {
        if let Some(number) = word.strip_prefix('%') {
            let Arguments { items: given, numbered } = self.arguments;
            let picked = match number {
                "..." => given.get(*numbered..).filter(|_| !given.is_empty()),
                _ => number.parse().ok().and_then(|at: usize| given.get(at..)?.get(..1)),
            };
            // The fault is in the arguments, and their place is added further out.
            let missing = || Fault::new(format!("there is no argument for {}", excerpt(word)));
            items.extend_from_slice(picked.ok_or_else(missing)?);
        } else if word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            let (name, indices) = split_reference(word)?;
            if let Some(array) = self.variables.array(name) {
                for at in positions(word, &indices, &array.shape)? {
                    if array.holes.binary_search(&at).is_err() {
                        items.push(Item::Var(array.vars[at]));
                    } else if !indices.iter().any(|index| is_compact(index)) {
                        return Err(odd(word, "was given no domain, so it is no variable"));
                    }
                }
            } else {
                let other =
                    self.variables.symbol(word).map(Item::Int).or(Operator::named(word).map(Item::Operator));
                items.push(other.ok_or_else(|| odd(word, "is not declared in <variables>"))?);
            }
        } else if let Some((low, high)) = word.split_once("..") {
            items.push(Item::Range(integer(low)?, integer(high)?));
        } else {
            let (value, times) = repeated(word)?;
            items.extend(std::iter::repeat_n(Item::Int(integer(value)?), times));
        }
        Ok(())
    }
}
