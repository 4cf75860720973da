//! Values whose form a problem file may choose.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// A value in one of the forms that the language's tables allow.
pub(super) enum Written {
    Number(i64),
    Decimal(f64),
    Truth(bool),
    Formula(String),
    List(Vec<Written>),
    /// It is read a second time, by its key, so that its own keys are checked like any others.
    Table,
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Written;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number, a string or a list")
            }

            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok(Written::Number(number))
            }

            fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
                Ok(Written::Decimal(number))
            }

            fn visit_bool<E>(self, truth: bool) -> Result<Self::Value, E> {
                Ok(Written::Truth(truth))
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Written::Formula(text.to_owned()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose())
                    .collect::<Result<_, _>>()
                    .map(Written::List)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
                Ok(Written::Table)
            }
        }
        from.deserialize_any(Visitor)
    }
}
