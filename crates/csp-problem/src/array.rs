//! Named variables.

use std::borrow::Cow;
use std::sync::Arc;

use csp_core::IntVar;

use crate::Fraction;

/// How the values of a variable are written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// `3`
    #[default]
    Number,
    /// `true` for 1 and `false` for 0.
    Boolean,
    /// The character with that code.
    Character,
    /// The name at that index.
    Names(Arc<[String]>),
    /// The value divided by this positive number: with 100, 350 is `3.5`.
    Decimal(i64),
}

impl Notation {
    /// The name or character that `value` stands for, if it does.
    pub fn word(&self, value: i64) -> Option<Cow<'_, str>> {
        match self {
            Self::Number | Self::Boolean | Self::Decimal(_) => None,
            Self::Character => Some(char::from_u32(value.try_into().ok()?)?.to_string().into()),
            Self::Names(names) => Some(names.get(usize::try_from(value).ok()?)?.into()),
        }
    }

    /// `value` as people read it.
    pub fn show(&self, value: i64) -> Cow<'_, str> {
        match self {
            Self::Boolean => if value == 0 { "false" } else { "true" }.into(),
            &Self::Decimal(scale) => {
                Fraction::new(value.into(), scale.into()).unwrap_or(value.into()).to_string().into()
            }
            _ => self.word(value).unwrap_or_else(|| value.to_string().into()),
        }
    }
}

/// A named variable, or a named array of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Array {
    /// Its name in rules and in results.
    pub name: String,
    /// The length of each dimension; none for a single variable.
    pub shape: Vec<usize>,
    /// The variables, with the last index running fastest.
    pub vars: Vec<IntVar>,
    /// How its values are written.
    pub notation: Notation,
    /// How the indices of each dimension are written.
    pub axes: Vec<Notation>,
    /// Whether it is part of a solution.
    pub is_output: bool,
    /// The positions, in order, at which it has no variable. The constant 0 stands there.
    pub holes: Vec<usize>,
}

impl Array {
    /// An array of numbers that is part of a solution.
    ///
    /// # Panics
    /// If the shape does not hold exactly these variables.
    pub fn new(name: &str, shape: &[usize], vars: Vec<IntVar>) -> Self {
        assert_eq!(size_of_shape(shape), vars.len(), "the shape of {name} must fit its variables");
        let (name, axes) = (name.to_owned(), vec![Notation::Number; shape.len()]);
        Self {
            name,
            shape: shape.to_vec(),
            vars,
            notation: Notation::Number,
            axes,
            is_output: true,
            holes: Vec::new(),
        }
    }

    /// The name of the part at `position` among those that `depth` indices pick: `shift[mon][2]`.
    pub fn name_at(&self, depth: usize, mut position: usize) -> String {
        let mut indices = Vec::new();
        for (&length, axis) in self.shape.iter().zip(&self.axes).take(depth).rev() {
            indices.push(format!("[{}]", axis.show((position % length) as i64)));
            position /= length;
        }
        indices.iter().rfold(self.name.clone(), |name, index| name + index)
    }

    /// The name of `x`, if it is in the array.
    pub fn name_of(&self, x: IntVar) -> Option<String> {
        // An array's variables are nearly always made in a row.
        let guess =
            x.index().checked_sub(self.vars.first()?.index()).filter(|&at| self.vars.get(at) == Some(&x));
        Some(self.name_at(self.shape.len(), guess.or_else(|| self.vars.iter().position(|&y| y == x))?))
    }

    /// The same array with its values written another way.
    #[must_use]
    pub fn written_as(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }
}

pub(crate) fn size_of_shape(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &length| count.saturating_mul(length))
}
