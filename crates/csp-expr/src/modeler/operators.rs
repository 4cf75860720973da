//! Numbers and truth values, and their operators.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Sub};

use csp_core::{Atom, BoolVar, IntVar, ModelError, ValueSet};

use super::Modeler;
use super::graph::Id;
use crate::{Condition, Encoder, Error, Relation, Term};

/// A number in a [`Modeler`]: a variable, or an expression. It takes `+`, `-`, `*`, `/` and `%`, and division
/// truncates. Rust's `==` and `<` can give only a `bool`, so comparisons are methods.
#[derive(Clone, Copy)]
#[must_use]
pub struct Int<'m> {
    pub(super) modeler: &'m Modeler,
    pub(super) id: Id,
}

/// A truth value in a [`Modeler`]. It takes `&`, `|`, `^` and `!`, and is 1 or 0 wherever a number is wanted.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until it is required"]
pub struct Bool<'m>(pub(super) Int<'m>);

impl std::fmt::Debug for Int<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "expression {}", self.id)
    }
}

/// Anything that can be a number: an [`Int`], a [`Bool`], an `i64`, or a variable of the model.
pub trait IntoInt<'m> {
    /// It as a number of `modeler`.
    fn into_int(self, modeler: &'m Modeler) -> Int<'m>;
}

/// Anything that can be a truth value: a [`Bool`], a `bool`, or an atom or Boolean variable of the model.
pub trait IntoBool<'m> {
    /// It as a truth value of `modeler`.
    fn into_bool(self, modeler: &'m Modeler) -> Bool<'m>;
}

impl<'m> IntoInt<'m> for Int<'m> {
    fn into_int(self, modeler: &'m Modeler) -> Self {
        if std::ptr::eq(self.modeler, modeler) {
            return self;
        }
        modeler.graph().mistake.get_or_insert(ModelError::ForeignVariable);
        0.into_int(modeler)
    }
}

impl<'m> IntoInt<'m> for Bool<'m> {
    fn into_int(self, modeler: &'m Modeler) -> Int<'m> {
        self.0.into_int(modeler)
    }
}

impl<'m> IntoInt<'m> for i64 {
    fn into_int(self, modeler: &'m Modeler) -> Int<'m> {
        modeler.function(&[], |_, _| Ok(self.into()))
    }
}

impl<'m> IntoInt<'m> for IntVar {
    fn into_int(self, modeler: &'m Modeler) -> Int<'m> {
        modeler.function(&[], |_, _| Ok(self.into()))
    }
}

impl<'m, T: IntoInt<'m> + Copy> IntoInt<'m> for &T {
    fn into_int(self, modeler: &'m Modeler) -> Int<'m> {
        (*self).into_int(modeler)
    }
}

impl<'m> IntoBool<'m> for Bool<'m> {
    fn into_bool(self, modeler: &'m Modeler) -> Self {
        Self(self.into_int(modeler))
    }
}

impl<'m> IntoBool<'m> for bool {
    fn into_bool(self, modeler: &'m Modeler) -> Bool<'m> {
        Bool(i64::from(self).into_int(modeler))
    }
}

impl<'m> IntoBool<'m> for Atom {
    fn into_bool(self, modeler: &'m Modeler) -> Bool<'m> {
        modeler.test(&[], |_, _| Ok(self.into()))
    }
}

impl<'m> IntoBool<'m> for BoolVar {
    fn into_bool(self, modeler: &'m Modeler) -> Bool<'m> {
        self.is_true().into_bool(modeler)
    }
}

impl<'m, T: IntoBool<'m> + Copy> IntoBool<'m> for &T {
    fn into_bool(self, modeler: &'m Modeler) -> Bool<'m> {
        (*self).into_bool(modeler)
    }
}

impl<'m> Int<'m> {
    fn with(self, other: impl IntoInt<'m>) -> [Id; 2] {
        [self.id, other.into_int(self.modeler).id]
    }

    fn apply(
        self,
        other: impl IntoInt<'m>,
        function: fn(&mut Encoder, &Term, &Term) -> Result<Term, Error>,
    ) -> Self {
        self.modeler.function(&self.with(other), |encoder, terms| function(encoder, &terms[0], &terms[1]))
    }

    fn weighted(self, parts: Vec<(i64, Id)>) -> Self {
        Self { id: self.modeler.graph().sum(parts), ..self }
    }

    fn compare(self, relation: Relation, other: impl IntoInt<'m>) -> Bool<'m> {
        self.modeler.test(&self.with(other), |encoder, terms| encoder.compare(relation, &terms[0], &terms[1]))
    }

    /// `self == other`
    pub fn equal_to(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::Equal, other)
    }

    /// `self != other`
    pub fn differs_from(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::NotEqual, other)
    }

    /// `self < other`
    pub fn less_than(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::Less, other)
    }

    /// `self <= other`
    pub fn no_more_than(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::AtMost, other)
    }

    /// `self > other`
    pub fn greater_than(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::Greater, other)
    }

    /// `self >= other`
    pub fn no_less_than(self, other: impl IntoInt<'m>) -> Bool<'m> {
        self.compare(Relation::AtLeast, other)
    }

    /// It is one of a range or a list of values.
    pub fn is_in(self, values: impl Into<ValueSet>) -> Bool<'m> {
        let values = values.into();
        self.modeler
            .test(&[self.id], |encoder, terms| encoder.var(&terms[0]).map(|x| encoder.member(x, &values)))
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        self.modeler.function(&[self.id], |encoder, terms| encoder.abs(&terms[0]))
    }

    /// It to the power `exponent`.
    pub fn pow(self, exponent: impl IntoInt<'m>) -> Self {
        self.apply(exponent, Encoder::power)
    }

    /// The variable that has its value; `into()` does the same. From now on there is no solution where it is
    /// undefined. To read an expression from a solution, take its variable before [`Modeler::model`].
    pub fn var(self) -> IntVar {
        self.modeler.graph().var(self.id)
    }
}

impl<'m> Bool<'m> {
    /// If it holds, so does `other`.
    pub fn implies(self, other: impl IntoBool<'m>) -> Self {
        !self | other
    }

    /// It holds exactly when `other` does.
    pub fn iff(self, other: impl IntoBool<'m>) -> Self {
        self.0.equal_to(other.into_bool(self.0.modeler))
    }

    /// `then` where it holds, and else `otherwise`. Only the one that is chosen needs to be defined.
    pub fn if_else(self, then: impl IntoInt<'m>, otherwise: impl IntoInt<'m>) -> Int<'m> {
        let modeler = self.0.modeler;
        let (then, otherwise) = (then.into_int(modeler), otherwise.into_int(modeler));
        let is_defined = |x: Int<'m>| modeler.test(&[x.id], |_, _| Ok(Condition::Constant(true)));
        let proviso = self.implies(is_defined(then)) & (self | is_defined(otherwise));
        modeler.function(&[otherwise.id, then.id, self.0.id, proviso.0.id], |encoder, terms| {
            encoder.provisos = encoder.truth(terms[3].clone())?.into_iter().collect();
            encoder.element(&terms[..2], &terms[2])
        })
    }

    /// 1 where it holds, and else 0.
    pub fn as_int(self) -> Int<'m> {
        self.0
    }

    /// The atom that holds exactly when it does; `into()` does the same. To read an expression from a solution, take
    /// its atom before [`Modeler::model`].
    pub fn atom(self) -> Atom {
        self.0.modeler.graph().atom(self.0.id)
    }
}

impl From<Int<'_>> for IntVar {
    fn from(number: Int) -> Self {
        number.var()
    }
}

impl From<&Int<'_>> for IntVar {
    fn from(number: &Int) -> Self {
        number.var()
    }
}

impl From<Bool<'_>> for Atom {
    fn from(truth: Bool) -> Self {
        truth.atom()
    }
}

impl From<&Bool<'_>> for Atom {
    fn from(truth: &Bool) -> Self {
        truth.atom()
    }
}

impl<'m, T: IntoInt<'m>> Add<T> for Int<'m> {
    type Output = Self;
    fn add(self, other: T) -> Self {
        self.weighted(self.with(other).map(|id| (1, id)).to_vec())
    }
}

impl<'m, T: IntoInt<'m>> Sub<T> for Int<'m> {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.weighted([1, -1].into_iter().zip(self.with(other)).collect())
    }
}

impl<'m, T: IntoInt<'m>> Mul<T> for Int<'m> {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into_int(self.modeler);
        let factors = [self, other].map(|factor| self.modeler.graph().constant(factor.id));
        match factors {
            [Some(factor), _] => self.weighted(vec![(factor, other.id)]),
            [_, Some(factor)] => self.weighted(vec![(factor, self.id)]),
            _ => self.apply(other, Encoder::multiply),
        }
    }
}

impl<'m, T: IntoInt<'m>> Div<T> for Int<'m> {
    type Output = Self;
    fn div(self, other: T) -> Self {
        self.apply(other, Encoder::divide)
    }
}

impl<'m, T: IntoInt<'m>> Rem<T> for Int<'m> {
    type Output = Self;
    fn rem(self, other: T) -> Self {
        self.apply(other, Encoder::remainder)
    }
}

impl Neg for Int<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.weighted(vec![(-1, self.id)])
    }
}

macro_rules! with_other_left_sides {
    ($($operator:ident $method:ident),*) => {$(
        impl<'m> $operator<Int<'m>> for i64 {
            type Output = Int<'m>;
            fn $method(self, other: Int<'m>) -> Int<'m> {
                self.into_int(other.modeler).$method(other)
            }
        }

        impl<'m> $operator<Bool<'m>> for i64 {
            type Output = Int<'m>;
            fn $method(self, other: Bool<'m>) -> Int<'m> {
                $operator::$method(self, other.0)
            }
        }

        impl<'m, T: IntoInt<'m>> $operator<T> for Bool<'m> {
            type Output = Int<'m>;
            fn $method(self, other: T) -> Int<'m> {
                self.0.$method(other)
            }
        }
    )*};
}
with_other_left_sides!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl<'m, T: IntoBool<'m>> BitAnd<T> for Bool<'m> {
    type Output = Self;
    fn bitand(self, other: T) -> Self {
        self.0.modeler.all([self, other.into_bool(self.0.modeler)])
    }
}

impl<'m, T: IntoBool<'m>> BitOr<T> for Bool<'m> {
    type Output = Self;
    fn bitor(self, other: T) -> Self {
        self.0.modeler.any([self, other.into_bool(self.0.modeler)])
    }
}

impl<'m, T: IntoBool<'m>> BitXor<T> for Bool<'m> {
    type Output = Self;
    fn bitxor(self, other: T) -> Self {
        !self.iff(other)
    }
}

impl Not for Bool<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.0
            .modeler
            .test(&[self.0.id], |encoder, terms| Ok(!Condition::all(encoder.truth(terms[0].clone())?)))
    }
}
