//! The constraints that rules can call, under MiniZinc's names and with its order of arguments.

use std::sync::Arc;

use csp_constraints::{
    Automaton, all_different, circuit, count, cumulative, diffn, disjunctive, disjunctive_strict, element,
    global_cardinality, inverse, lex_less, lex_less_equal, maximum, minimum, table,
};
use csp_core::{Builder, Constraint, IntVar, ModelError};
use csp_problem::spelling::same_name;

use crate::{Arguments, Error};

type Maker = dyn Fn(&mut Arguments) -> Result<Arc<dyn Constraint>, Error> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Entry {
    name: String,
    arity: usize,
    pub(crate) usage: String,
    summary: String,
    pub(crate) make: Arc<Maker>,
}

/// The constraints that rules can call by name.
///
/// ```
/// use csp_core::Predicate;
///
/// let mut library = csp_lang::Library::standard();
/// library.add("coprime(a, b)", "No number but 1 divides both", |args| {
///     Ok(Predicate::new([args.var(0)?, args.var(1)?], |v| (2..=v[0]).all(|d| v[0] % d != 0 || v[1] % d != 0)))
/// });
/// # assert!(library.lines().any(|(usage, _)| usage == "coprime(a, b)"));
/// ```
#[derive(Clone, Default)]
pub struct Library {
    entries: Vec<Entry>,
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.lines().map(|(usage, _)| usage)).finish()
    }
}

impl Library {
    /// Adds a constraint. `usage` gives its name and its arguments, as in `table(x, rows)`. It replaces any other with
    /// that name and as many arguments.
    pub fn add<C: Constraint>(
        &mut self,
        usage: &str,
        summary: &str,
        make: impl Fn(&mut Arguments) -> Result<C, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        let (name, arguments) = usage.split_once('(').unwrap_or((usage, ""));
        let arity = arguments.split([',', ')']).filter(|argument| !argument.trim().is_empty()).count();
        let (name, usage, summary) = (name.trim().to_owned(), usage.to_owned(), summary.to_owned());
        self.entries.retain(|entry| (&entry.name, entry.arity) != (&name, arity));
        self.entries.push(Entry {
            name,
            arity,
            usage,
            summary,
            make: Arc::new(move |args| Ok(Arc::new(make(args)?))),
        });
        self
    }

    /// The usage and the summary of each.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (&*entry.usage, &*entry.summary))
    }

    pub(crate) fn usages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (&*entry.name, &*entry.usage))
    }

    pub(crate) fn find(&self, name: &str, arity: usize) -> Option<&Entry> {
        let fitting = || self.entries.iter().filter(|entry| entry.arity == arity);
        fitting()
            .find(|entry| entry.name == name)
            .or_else(|| fitting().find(|entry| same_name(&entry.name, name)))
    }

    /// All that comes with csp.
    pub fn standard() -> Self {
        let mut library = Self::default();
        library
            .add("all_different(x)", "No two items are equal", |a| Ok(all_different(compared(a)?)))
            .add("all_different_except(x, values)", "No two items are equal, but for those values", |a| {
                a.alike(&[0, 1])?;
                let except = if a.is_list(1) { a.constants(1)? } else { vec![a.constant(1)?] };
                Ok(csp_constraints::all_different_except(a.vars(0)?, except))
            })
            .add("nvalue(n, x)", "x has n different values", |a| {
                Ok(csp_constraints::nvalue(a.var(0)?, a.vars(1)?))
            })
            .add("value_precede_chain(values, x)", "Each value first occurs after the one before", |a| {
                a.alike(&[0, 1])?;
                Ok(csp_constraints::value_precede_chain(a.constants(0)?, a.vars(1)?))
            })
            .add("bin_packing_load(loads, bins, sizes)", "Each bin's load is the size of its items", |a| {
                a.indexes(1, 0)?;
                Ok(csp_constraints::bin_packing_load(a.vars(0)?, a.vars(1)?, a.constants(2)?))
            })
            .add("connected(grid)", "The true cells are joined through their sides", |a| {
                let (height, width) = a.grid_size(0)?;
                Ok(csp_constraints::connected(a.vars(0)?, csp_constraints::grid_edges(height, width)))
            })
            .add("connected(nodes, edges)", "The true nodes are joined through the edges", connected_graph)
            .add("subcircuit(next)", "Those with next[i] != i form one cycle", |a| {
                a.indexes(0, 0)?;
                Ok(csp_constraints::subcircuit(a.vars(0)?))
            })
            .add(
                "cumulative(starts, durations, demands, capacity, present)",
                "Present tasks never need more than there is",
                |a| {
                    Ok(csp_constraints::optional_cumulative(
                        a.vars(0)?,
                        a.vars(1)?,
                        a.vars(2)?,
                        a.var(3)?,
                        a.vars(4)?,
                    ))
                },
            )
            .add("disjunctive(starts, durations, present)", "No two present tasks overlap", |a| {
                Ok(csp_constraints::optional_disjunctive(a.vars(0)?, a.vars(1)?, a.vars(2)?))
            })
            .add("all_equal(x)", "All items are equal", |a| Ok(Chain { vars: compared(a)?, gap: None }))
            .add("increasing(x)", "No item is less than the one before", |a| Ok(rising(compared(a)?, 0)))
            .add("strictly_increasing(x)", "Each item is greater than the one before", |a| {
                Ok(rising(compared(a)?, 1))
            })
            .add("decreasing(x)", "No item is greater than the one before", |a| Ok(falling(compared(a)?, 0)))
            .add("strictly_decreasing(x)", "Each item is less than the one before", |a| {
                Ok(falling(compared(a)?, 1))
            })
            .add("table(x, rows)", "x equals one of the rows", rows_of_table)
            .add("regular(x, states, symbols, next, start, accepting)", "An automaton accepts x", regular)
            .add("circuit(next)", "next[i] follows i on one cycle through all", |a| {
                a.indexes(0, 0)?;
                Ok(circuit(a.vars(0)?))
            })
            .add("inverse(f, g)", "f[i] == j exactly when g[j] == i", |a| {
                a.indexes(0, 1).and(a.indexes(1, 0))?;
                Ok(inverse(a.vars(0)?, a.vars(1)?))
            })
            .add(
                "cumulative(starts, durations, demands, capacity)",
                "Tasks never need more than there is",
                |a| Ok(cumulative(a.vars(0)?, a.vars(1)?, a.vars(2)?, a.var(3)?)),
            )
            .add("disjunctive(starts, durations)", "No two tasks overlap", |a| {
                Ok(disjunctive(a.vars(0)?, a.vars(1)?))
            })
            .add("disjunctive_strict(starts, durations)", "The same, even for tasks of no duration", |a| {
                Ok(disjunctive_strict(a.vars(0)?, a.vars(1)?))
            })
            .add("diffn(x, y, widths, heights)", "No two rectangles overlap", |a| {
                Ok(diffn(a.vars(0)?, a.vars(1)?, a.vars(2)?, a.vars(3)?))
            })
            .add("global_cardinality(x, values, counts)", "values[i] occurs counts[i] times", |a| {
                a.alike(&[0, 1])?;
                Ok(global_cardinality(a.vars(0)?, a.constants(1)?, a.vars(2)?))
            })
            .add("count(x, value, total)", "value occurs total times", |a| {
                a.alike(&[0, 1])?;
                Ok(count(a.vars(0)?, a.var(1)?, a.var(2)?))
            })
            .add("element(index, x, item)", "x[index] == item", |a| {
                a.indexes(0, 1).and(a.alike(&[1, 2]))?;
                Ok(element(a.vars(1)?, a.var(0)?, a.var(2)?))
            })
            .add("maximum(most, x)", "most == max(x)", |a| {
                a.alike(&[0, 1])?;
                Ok(maximum(a.vars(1)?, a.var(0)?))
            })
            .add("minimum(least, x)", "least == min(x)", |a| {
                a.alike(&[0, 1])?;
                Ok(minimum(a.vars(1)?, a.var(0)?))
            })
            .add("lex_less(x, y)", "x comes before y in dictionary order", |a| {
                words(a).map(|[x, y]| lex_less(x, y))
            })
            .add("lex_lesseq(x, y)", "x comes before y, or equals it", |a| {
                words(a).map(|[x, y]| lex_less_equal(x, y))
            })
            .add("lex_greater(x, y)", "x comes after y", |a| words(a).map(|[x, y]| lex_less(y, x)))
            .add("lex_greatereq(x, y)", "x comes after y, or equals it", |a| {
                words(a).map(|[x, y]| lex_less_equal(y, x))
            });
        library
    }
}

/// The one list, whose items are compared with each other.
fn compared(args: &mut Arguments) -> Result<Vec<IntVar>, Error> {
    args.alike(&[0])?;
    args.vars(0)
}

fn words(args: &mut Arguments) -> Result<[Vec<IntVar>; 2], Error> {
    args.alike_by_place(0, 1)?;
    Ok([args.vars(0)?, args.vars(1)?])
}

fn connected_graph(args: &mut Arguments) -> Result<impl Constraint + use<>, Error> {
    args.indexes(1, 0)?;
    let pair = |row: Vec<i64>| {
        <[i64; 2]>::try_from(row).ok().map(|pair| pair.map(|node| node.try_into().unwrap_or(usize::MAX)))
    };
    let edges = args.rows(1)?.into_iter().map(pair).collect::<Option<_>>();
    let edges = edges.ok_or_else(|| args.error(1, "each edge must be a pair of indices"))?;
    Ok(csp_constraints::connected(args.vars(0)?, edges))
}

fn rows_of_table(args: &mut Arguments) -> Result<impl Constraint + use<>, Error> {
    let (vars, rows) = (args.vars(0)?, args.rows(1)?);
    match rows.iter().position(|row| row.len() != vars.len()) {
        None => args.alike_by_place(0, 1).map(|()| table(vars, rows)),
        Some(at) => Err(args.error(
            1,
            format!("row {at} has {} items, but there are {} variables", rows[at].len(), vars.len()),
        )),
    }
}

/// `symbols` is their number, or a list of them. `next` has a row for each state and a column for each symbol.
fn regular(args: &mut Arguments) -> Result<impl Constraint + use<>, Error> {
    let (states, next) = (args.constant(1)?, args.constants(3)?);
    let listed = args.is_list(2).then(|| args.constants(2)).transpose()?;
    args.alike(if listed.is_some() { &[0, 2] } else { &[0] })?;
    let symbols = listed.as_ref().map_or_else(|| args.constant(2), |listed| Ok(listed.len() as i64))?;
    if states < 1 || states.checked_mul(symbols) != Some(next.len() as i64) {
        return Err(
            args.error(3, format!("this needs {states} rows of {symbols} states, one for each symbol"))
        );
    }
    let (start, accepting, vars) = (args.constant(4)?, args.constants(5)?, args.vars(0)?);
    let state = |argument: usize, state: i64| match (0..states).contains(&state) {
        true => Ok(state as usize),
        false => Err(args.error(
            argument,
            format!("there is no state {state}: states are 0..{}, and -1 rejects", states - 1),
        )),
    };
    let symbol = |column: i64| listed.as_ref().map_or(column, |listed| listed[column as usize]);
    let transition =
        |(at, &to): (i64, &i64)| Ok(((at / symbols) as usize, symbol(at % symbols), state(3, to)?));
    let transitions: Vec<_> =
        (0..).zip(&next).filter(|&(_, &to)| to != -1).map(transition).collect::<Result<_, Error>>()?;
    let accepting: Vec<_> =
        accepting.into_iter().map(|accepting| state(5, accepting)).collect::<Result<_, _>>()?;
    Ok(csp_constraints::regular(vars, Automaton::new(state(4, start)?, accepting, transitions)))
}

/// Each variable is at least `gap` above the one before, or with none, equal to it.
struct Chain {
    vars: Vec<IntVar>,
    gap: Option<i64>,
}

fn rising(vars: Vec<IntVar>, gap: i64) -> Chain {
    Chain { vars, gap: Some(gap) }
}

fn falling(vars: Vec<IntVar>, gap: i64) -> Chain {
    rising(vars.into_iter().rev().collect(), gap)
}

impl Constraint for Chain {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values.is_sorted_by(|&a, &b| self.gap.map_or(a == b, |gap| a + gap <= b))
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        !self.is_satisfied(&values.iter().flatten().copied().collect::<Vec<_>>())
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        use csp_constraints::Compare;
        self.vars.windows(2).try_for_each(|pair| match self.gap {
            Some(gap) => to.post((pair[1] - pair[0]).no_less_than(gap)),
            None => to.post(pair[0].equal_to(pair[1])),
        })
    }
}
