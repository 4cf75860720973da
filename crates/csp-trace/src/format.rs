//! What the viewer reads. `web/src/viewer/format.ts` is the other side. Only a viewer of the same release ever reads it.

use std::collections::BTreeMap;

use csp_core::ValueSet;
use serde::{Serialize, Serializer};

/// A value. It is written as text where JavaScript's numbers would lose digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value(i64);

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.unsigned_abs() < 1 << 53 { to.serialize_i64(self.0) } else { to.collect_str(&self.0) }
    }
}

/// A name or a sentence, short enough for a viewer to show thousands of them.
pub(crate) fn clipped(text: &str) -> String {
    const LONGEST: usize = 400;
    text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The first and the last value of each range, end to end. A set of one value is that value alone.
pub(crate) fn ends(values: &ValueSet) -> impl Iterator<Item = Value> {
    let ends = values.ranges().flat_map(|range| [Value(*range.start()), Value(*range.end())]);
    ends.skip(usize::from(values.len() == 1))
}

/// What is searched. A variable's *place* is its position in `variables`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub(crate) arrays: Vec<Array>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) hidden_variables: usize,
    /// The side of the board, if the first variables are the columns of its pieces.
    pub(crate) board: Option<usize>,
    pub(crate) piece: Option<char>,
    /// `minimize` or `maximize`.
    pub(crate) objective: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Array {
    pub(crate) name: String,
    pub(crate) first: usize,
    pub(crate) count: usize,
    /// For each dimension, its length and the names of its first indices.
    pub(crate) axes: Vec<(usize, Vec<String>)>,
    /// The height and the width of the boxes of a Sudoku.
    pub(crate) boxes: Option<[usize; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Variable {
    pub(crate) name: String,
    /// The words for its values, if they are not numbers.
    pub(crate) words: BTreeMap<i64, String>,
    pub(crate) domain: Vec<Value>,
}

/// Some nodes, in the order of the search.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Batch {
    /// For each node, how far before it its parent is; 0 for a root.
    pub(crate) parents: Vec<u32>,
    /// For each node, an [`Outcome`].
    pub(crate) outcomes: String,
    /// For each node, a line of JSON, which the viewer parses only when it shows that node.
    pub(crate) details: String,
    /// The texts that are new. Nodes refer to them by their position among those of all batches.
    pub(crate) texts: Vec<String>,
    /// How many branches the search has taken since there was no more room.
    pub(crate) cut: u64,
}

impl Batch {
    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        self.parents.len()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Outcome {
    #[default]
    Open = b'.',
    Failure = b'x',
    Solution = b's',
    /// The best solution so far.
    Improvement = b'b',
    /// A solution that an earlier pass has found.
    Repeat = b'r',
}

/// How the search came to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    #[default]
    Root,
    Branch,
    Jump,
    Restart,
}

/// A variable's place, the text of the reason, the place of the variable whose value is to blame or -1, and the values.
#[derive(Debug)]
pub(crate) struct Removal {
    pub(crate) place: usize,
    pub(crate) reason: u32,
    pub(crate) witness: Option<usize>,
    pub(crate) values: ValueSet,
}

impl Serialize for Removal {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let start = [self.place as i64, self.reason.into(), self.witness.map_or(-1, |place| place as i64)];
        to.collect_seq(start.into_iter().map(Value).chain(ends(&self.values)))
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub(crate) reason: u32,
    /// The place of the variable that has no value left.
    pub(crate) emptied: Option<usize>,
    /// Or else, the places of a few whose values break the rule.
    pub(crate) clash: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Lesson {
    pub(crate) conflict: Vec<String>,
    pub(crate) clause: Vec<String>,
}

/// What few nodes have.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Extras {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) lesson: Option<Lesson>,
    /// The least and the greatest value that the objective can still take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) objective: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) best: Option<String>,
}

/// A node's line. It is a list, since the names of its fields would double the size of a trace.
#[derive(Debug, Default)]
pub(crate) struct Details {
    pub(crate) kind: Kind,
    /// The number of decisions in force.
    pub(crate) level: usize,
    /// What a branch or a jump makes true: the texts of its variable and of the rest, and the variable's place.
    pub(crate) atom: Option<(u32, u32, Option<usize>)>,
    pub(crate) removals: Vec<Removal>,
    pub(crate) extras: Extras,
}

impl Serialize for Details {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (self.kind as u8, self.level, self.atom, &self.removals, &self.extras).serialize(to)
    }
}
