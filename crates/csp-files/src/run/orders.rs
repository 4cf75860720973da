//! The forms of `variable_order`: a name, a formula, a list that breaks ties, or a wrapper around any of those.

use std::num::NonZeroUsize;

use csp_core::{DomWdeg, VariableOrder};
use csp_heuristics::{ConflictOrdering, Formula, LastConflict, TieBreak};
use csp_problem::spelling::same_name;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::input::Part;
use crate::{Catalog, Document, Error, Key};

type Order = Box<dyn VariableOrder>;
/// Takes the inner order, and how many variables to remember.
type Wrap = fn(Order, usize) -> Order;

pub(crate) const WRAPPERS: [(&str, &str, Wrap); 2] = [
    (
        "last-conflict",
        "The variable that failed last, or count = 1 of them, until it has a value; else order = \"dom-wdeg\"",
        |order, count| LastConflict::new(order).remembering(count).into(),
    ),
    (
        "conflict-ordering",
        "Of the variables that have failed, the latest; else order = \"dom-wdeg\"",
        |order, _| ConflictOrdering::new(order).into(),
    ),
];

#[derive(Deserialize)]
struct Written {
    minimize: Option<String>,
    maximize: Option<String>,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct Memory {
    count: Option<NonZeroUsize>,
}

/// The order at `key`, if there is one.
pub(super) fn read(catalog: &Catalog<Order>, document: &Document, key: &Key) -> Result<Option<Order>, Error> {
    if let Ok(items) = document.get::<Vec<IgnoredAny>>(key) {
        if items.is_empty() {
            return Err(document.blame(key, Error::input("the list of orders is empty; name at least one")));
        }
        let orders = (0..items.len()).filter_map(|at| read(catalog, document, &key.index(at)).transpose());
        return Ok(Some(TieBreak::new(orders.collect::<Result<Vec<_>, _>>()?).into()));
    }
    if !document.has(key.child("name")) && document.has(key) && document.get::<toml::Table>(key).is_ok() {
        return formula(document, key).map(|formula| Some(formula.into()));
    }
    let name = document.get::<String>(key.child("name")).unwrap_or_default();
    match WRAPPERS.iter().find(|wrapper| same_name(wrapper.0, &name)) {
        Some(&(name, _, wrap)) => {
            let count = match name {
                "last-conflict" => document.get_except::<Memory>(key, &["name", "order"])?.count,
                _ => document.get_except::<Nothing>(key, &["name", "order"]).map(|_| None)?,
            };
            let inner = read(catalog, document, &key.child("order"))?;
            Ok(Some(wrap(inner.unwrap_or_else(|| DomWdeg::default().into()), count.map_or(1, usize::from))))
        }
        None => catalog.chosen(document, key),
    }
}

fn formula(document: &Document, key: &Key) -> Result<Formula, Error> {
    let (sense, formula) = match document.get_except(key, &["name"])? {
        Written { minimize: Some(text), maximize: None } => ("minimize", Formula::minimize(&text)),
        Written { minimize: None, maximize: Some(text) } => ("maximize", Formula::maximize(&text)),
        _ => return Err(document.blame(key, Error::input("give one of `name`, `minimize` and `maximize`"))),
    };
    formula.map_err(|fault| {
        document.point(Error::input(fault.message), &key.child(sense), Part::Inside(fault.span))
    })
}
