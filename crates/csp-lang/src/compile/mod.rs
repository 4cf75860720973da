//! From trees to constraints.
//!
//! This is the language's own part: names, lists, definitions and types. Numbers and conditions are those of
//! [`csp_expr`], which says how they become variables and constraints.

mod arguments;
mod comprehension;
mod decimals;
mod declare;
mod encode;
mod evaluate;
mod functions;
mod goals;
mod index;
mod logic;
mod operands;
mod rule;
mod scope;
mod tables;
mod types;
mod value;

use std::rc::Rc;
use std::sync::Arc;

pub use arguments::Arguments;
use csp_expr::Encoder;
use csp_problem::{Notation, Problem};
pub use declare::Data;
use encode::Rules;
pub use operands::{Operand, Operation};
pub use rule::Rule;
use rustc_hash::FxHashMap;
use scope::Meaning;
pub use tables::Table;
use value::{Tag, Value};

use crate::error::{Result, Span};
use crate::{Error, Library, MAX_CONSTRAINTS, MAX_EXPANSION};

/// Adds declarations and rules to a [`Problem`]. Each method fails on a fault in the text that it is given, or past a
/// limit of the language; the problem is then of no use.
///
/// ```
/// use csp_lang::{Compiler, Data, Library};
/// use csp_problem::Problem;
///
/// let (library, mut problem) = (Library::standard(), Problem::default());
/// let mut compiler = Compiler::new(&library, &mut problem);
/// compiler.parameter(&"n".into(), &Data::Number(8))?;
/// compiler.variable(&"q".into(), &["n".into()], &"0..n-1".into())?;
/// compiler.rule(None, &"all_different(q)".into())?;
/// compiler.rule(None, &"all([abs(q[i] - q[j]) != j - i for i in 0..n-1 for j in i+1..n-1])".into())?;
/// assert_eq!(problem.solver().count()?.count, 92);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Compiler<'a> {
    library: &'a Library,
    encoder: Encoder<Rules<'a>>,
    globals: FxHashMap<Rc<str>, Meaning>,
    /// The names that each definition uses.
    uses: FxHashMap<Rc<str>, Vec<Rc<str>>>,
    /// The name and the members of each set of names.
    name_sets: Vec<(String, Arc<[String]>)>,
    tables: tables::Tables,
    /// What each soft rule so far adds to the cost.
    costs: Vec<Value>,
    depth: usize,
    expansion: u64,
}

impl<'a> Compiler<'a> {
    /// A compiler that knows the arrays and constants that `problem` has so far.
    pub fn new(library: &'a Library, problem: &'a mut Problem) -> Self {
        let arrays = problem.arrays.iter().map(|array| {
            let item = |x: csp_core::IntVar| match array.notation {
                Notation::Decimal(scale) => Value::Fraction(x.into(), scale),
                Notation::Character => Value::Term(x.into(), Tag::Character),
                _ => Value::Term(x.into(), Tag::Number),
            };
            let axes: Vec<_> = array.shape.iter().map(|&length| (length, Tag::Number)).collect();
            (&*array.name, declare::nest(&axes, &array.vars, &item))
        });
        let constants = problem.constants().map(|(name, value)| (name, Value::number(value)));
        Self {
            globals: arrays
                .chain(constants)
                .map(|(name, value)| (name.into(), Meaning::Value(value)))
                .collect(),
            library,
            encoder: Rules::encoder(problem),
            uses: FxHashMap::default(),
            name_sets: Vec::new(),
            tables: tables::Tables::default(),
            costs: Vec::new(),
            depth: 0,
            expansion: 0,
        }
    }

    /// Gives up, with an error that [is a stop](Error::is_stop), soon after `should_stop` returns true.
    #[must_use]
    pub fn stop_when(mut self, should_stop: &'a dyn Fn() -> bool) -> Self {
        self.encoder.target.should_stop = should_stop;
        self
    }

    fn problem(&self) -> &Problem {
        self.encoder.target.problem
    }

    fn problem_mut(&mut self) -> &mut Problem {
        self.encoder.target.problem
    }

    fn notation(&self, tag: Tag) -> Notation {
        match tag {
            Tag::Number | Tag::Keys(_) => Notation::Number,
            Tag::Boolean => Notation::Boolean,
            Tag::Character | Tag::Text => Notation::Character,
            Tag::Name(set) => Notation::Names(self.name_sets[set as usize].1.clone()),
        }
    }

    /// Fails if `items` more would pass the limit.
    fn check_room(&self, items: u64, at: Span) -> Result<()> {
        if self.expansion.saturating_add(items) > MAX_EXPANSION {
            return Err(
                at.error(format!("this expands the model past the limit of {MAX_EXPANSION} list items"))
            );
        }
        Ok(())
    }

    /// Counts `items` that are about to be made.
    fn expand(&mut self, items: u64, at: Span) -> Result<()> {
        self.check_room(items, at)?;
        self.expansion += items;
        Ok(())
    }

    fn step(&mut self, at: Span) -> Result<()> {
        if !self.encoder.target.is_look_due() {
            return Ok(());
        }
        if (self.encoder.target.should_stop)() { Err(Error::stop(at)) } else { self.check_model(at) }
    }

    fn check_constraints(&self, count: usize, at: Span) -> Result<()> {
        if count > MAX_CONSTRAINTS {
            return Err(
                at.error(format!("this expands the model past the limit of {MAX_CONSTRAINTS} constraints"))
            );
        }
        Ok(())
    }

    fn check_model(&self, at: Span) -> Result<()> {
        self.check_constraints(self.problem().model.constraints().len(), at)?;
        self.problem().model.check().map_err(|error| at.error(error))
    }
}
