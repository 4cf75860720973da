//! The choices that steer a search, each behind a small trait. The built-in ones use nothing that yours can't.
//!
//! A heuristic must be `Clone`: each thread works with its own copy.

mod branching;
mod classic;
mod degrees;
mod node;
mod policy;
mod ranking;
mod restart;
mod step;
mod value_order;
mod variable_order;

pub use branching::{Binary, Branching, DWay, Split};
pub use classic::{
    LargestDegree, LargestDomain, LargestValue, MaxRegret, MedianValue, MostConstrained, SmallestValue,
};
pub use degrees::Degrees;
pub(crate) use node::Notes;
pub use node::{Changes, Node, Observer, SearchEvent};
pub use policy::{Propagation, PropagationPolicy};
pub use ranking::Ranking;
pub use restart::{Geometric, Luby, NoRestarts, QualityDriven, RestartPolicy, Setback};
pub use step::Step;
pub use value_order::{MaxValue, MiddleValue, MinValue, RandomValue, ValueOrder};
pub use variable_order::{DomWdeg, InputOrder, RandomOrder, SmallestDomain, VariableOrder};
