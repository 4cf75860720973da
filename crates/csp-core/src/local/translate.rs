//! From a model to its network. A defined variable becomes a view of the cell that computes it, and any other
//! constraint becomes bounds on a cell. Each step gives `None` if a number or the network is too large.

use super::network::{Addend, Cell, Census, Function, Network};
use super::tours::Tour;
use crate::model::{Definitions, KeyedTable};
use crate::state::Limits;
use crate::variable::Test;
use crate::{Atom, Comparison, ConstraintId, Form, IntVar, Model, ValueSet};

/// No cell's value is further from 0 than this, so that a few can be added.
const LARGEST: i128 = 1 << 59;
/// The network has at most this many cells and terms, and so many more for each unit of the model's size.
const ROOM: (u64, u64) = (1 << 21, 4);
/// Up to this many variables, an all-different compares each two. Over more, it has a cell for each value.
const MOST_COMPARED: usize = 3;
/// A count of different values is a sum over all that could occur, which each move may have to search.
const MOST_SUMMED_VALUES: u64 = 10_000;

pub(super) struct Translation {
    pub(super) network: Network,
    pub(super) tours: Vec<Tour>,
    /// By variable of the model: what stands for it.
    pub(super) views: Vec<IntVar>,
    /// Each free cell, with what it equals in the model.
    pub(super) sources: Vec<(usize, IntVar)>,
    /// Whether a constraint on many variables is known only to hold or not, which gives a walk no slope to follow.
    pub(super) is_blind: bool,
}

struct Translator<'a> {
    model: &'a Model,
    views: Vec<Option<IntVar>>,
    /// How many more cells and terms it may make.
    room: u64,
    result: Translation,
}

pub(super) fn translate(model: &Model, facts: &[Atom], limits: &Limits) -> Option<Translation> {
    let (network, tours, views, sources) = Default::default();
    let result = Translation { network, tours, views, sources, is_blind: false };
    let room = ROOM.0 + ROOM.1 * model.size();
    let mut this = Translator { model, views: vec![None; model.0.domains.len()], room, result };
    this.views[0] = Some(this.cell(Function::Free((0..=0).into()), (0, 0))?);
    let form = |id: ConstraintId| model.constraint(id).form();
    for id in model.constraints() {
        if let Form::Circuit(next) = form(id) {
            this.add_tour(next)?;
        }
    }
    let (definitions, mut is_done) = (Definitions::new(model), vec![false; model.constraints().len()]);
    let defining = definitions.order.iter().filter_map(|&var| Some((definitions.of(var)?, Some(var))));
    for (id, var) in defining.chain(model.constraints().map(|id| (id, None))) {
        if id.index() % 1024 == 0 {
            limits.check().ok()?;
        }
        if !std::mem::replace(&mut is_done[id.index()], true) {
            this.add_constraint(id, var)?;
        }
    }
    for &fact in facts {
        this.atom(fact).and_then(|atom| this.require(atom))?;
    }
    let views = (0..this.views.len()).map(|var| this.view(IntVar::at(var))).collect::<Option<_>>()?;
    this.result.network.connect();
    Some(Translation { views, ..this.result })
}

impl Translator<'_> {
    fn cell(&mut self, function: Function, (low, high): (i128, i128)) -> Option<IntVar> {
        self.room = self
            .room
            .checked_sub(1 + if let Function::Sum(terms) = &function { terms.len() as u64 } else { 0 })?;
        let network = &mut self.result.network;
        (-LARGEST <= low && low <= high && high <= LARGEST).then(|| {
            network.cells.push(Cell::new(0, (low as i64, high as i64)));
            network.functions.push(function);
            IntVar::at(network.cells.len() - 1)
        })
    }

    fn bounds(&self, x: IntVar) -> (i128, i128) {
        let (low, high) = self.result.network.bounds(x);
        (low.into(), high.into())
    }

    /// A variable that nothing stands for yet becomes a free cell, which starts as near 0 as it can.
    fn view(&mut self, x: IntVar) -> Option<IntVar> {
        let plain = x.parts().1;
        if self.views[x.index()].is_none() {
            let values = self.model.domain(plain);
            let (low, high) = values.bounds()?;
            let first = values.range_from(0).map_or(high, |range| 0.max(*range.start()));
            self.views[x.index()] = Some(if low == high {
                IntVar::constant(low)
            } else {
                let cell = self.cell(Function::Free(values), (low.into(), high.into()))?;
                self.result.network.cells[cell.index()].value = first;
                self.result.sources.push((cell.index(), plain));
                cell
            });
        }
        let view = x.restated_for(self.views[x.index()]?);
        (i128::from(view.offset).abs() <= LARGEST).then_some(view)
    }

    fn views(&mut self, vars: &[IntVar]) -> Option<Vec<IntVar>> {
        vars.iter().map(|&x| self.view(x)).collect()
    }

    fn atom(&mut self, atom: Atom) -> Option<Atom> {
        Some(atom.restated_for(self.view(atom.var())?))
    }

    fn sum(&mut self, terms: impl IntoIterator<Item = (i128, Addend)>) -> Option<IntVar> {
        let (mut kept, mut range, mut reach) = (Vec::new(), (0i128, 0i128), 0i128);
        for (by, addend) in terms {
            let (low, high) = match addend {
                Addend::Value(x) => self.bounds(x),
                Addend::Truth(_) => (0, 1),
            };
            kept.push((i64::try_from(by).ok()?, addend));
            let (low, high) = ((by * low).min(by * high), (by * low).max(by * high));
            reach = Some(reach + low.abs().max(high.abs())).filter(|&reach| reach <= LARGEST)?;
            range = (range.0 + low, range.1 + high);
        }
        self.cell(Function::Sum(kept.into()), range)
    }

    fn linear(&mut self, terms: impl Iterator<Item = (i128, IntVar)>) -> Option<IntVar> {
        let terms: Option<Vec<_>> = terms.map(|(by, x)| Some((by, Addend::Value(self.view(x)?)))).collect();
        self.sum(terms?)
    }

    fn weigh(&mut self, atoms: impl Iterator<Item = (i64, Atom)>) -> Option<IntVar> {
        let terms: Option<Vec<_>> =
            atoms.map(|(by, atom)| Some((by.into(), Addend::Truth(self.atom(atom)?)))).collect();
        self.sum(terms?)
    }

    fn count(&mut self, atoms: impl IntoIterator<Item = Atom>) -> Option<IntVar> {
        self.weigh(atoms.into_iter().map(|atom| (1, atom)))
    }

    fn truth(&mut self, atom: Atom) -> Option<IntVar> {
        self.sum([(1, Addend::Truth(atom))])
    }

    fn equality(&mut self, x: IntVar, y: IntVar) -> Option<Atom> {
        Some(match (x.index(), y.index()) {
            (_, 0) => x.equals(y.offset),
            _ => self.sum([(1, Addend::Value(x)), (-1, Addend::Value(y))])?.equals(0),
        })
    }

    fn require(&mut self, atom: Atom) -> Option<()> {
        let (low, high) = self.result.network.bounds(atom.var());
        let range = match atom.test {
            Test::AtLeast if atom.side.is_negated() => (low, high.min(atom.value())),
            Test::AtLeast => (low.max(atom.value), high),
            Test::Equal => (low.max(atom.value), high.min(atom.value)),
            Test::NotEqual => return self.truth(atom).and_then(|holds| self.require(holds.at_least(1))),
        };
        let cell = &mut self.result.network.cells[atom.side.var()];
        (range.0 <= range.1).then(|| (cell.low, cell.high) = range)
    }

    /// Makes `x` of the model equal to `value`. If nothing stands for `x` yet, `value` does from now on.
    fn equate(&mut self, x: IntVar, value: IntVar) -> Option<()> {
        if self.views[x.index()].is_some() {
            let view = self.view(x)?;
            return self.equality(value, view).and_then(|atom| self.require(atom));
        }
        let ((sign, _, offset), allowed) = (x.parts(), self.model.domain(x));
        self.views[x.index()] = Some(if sign > 0 { value - offset } else { offset - value });
        let (low, high) = allowed.bounds()?;
        self.require(value.at_least(low))?;
        self.require(value.at_most(high))?;
        let is_covered = match &self.result.network.functions[value.index()] {
            Function::Lookup { entries, ranked, .. } => {
                let allows = |entry: i64| allowed.contains(value.side.orient(entry) + value.offset);
                ranked.iter().all(|&at| allows(entries[at as usize]))
            }
            Function::Keyed(..) => true,
            &Function::Successor { node, .. } => allowed.gaps().all(|gap| gap == (node as i64..=node as i64)),
            _ => allowed.gaps().next().is_none(),
        };
        if is_covered {
            Some(())
        } else {
            self.membership(value, allowed).and_then(|atom| self.require(atom))
        }
    }

    fn membership(&mut self, x: IntVar, values: ValueSet) -> Option<Atom> {
        Some(self.cell(Function::Outside(x, values), (0, 1))?.at_most(0))
    }

    /// Makes `condition` of the model hold exactly when `test` does.
    fn equate_truth(&mut self, condition: Atom, test: Atom) -> Option<()> {
        let (min, max) = self.model.bounds(condition.var()).into_inner();
        let is_max = self.truth(if condition.accepts(max) { test } else { !test })?;
        self.equate(condition.var(), is_max + min)
    }

    /// The tour starts in the order of its nodes.
    fn add_tour(&mut self, next: &[IntVar]) -> Option<()> {
        let (tour, first, count) = (self.result.tours.len(), self.result.network.cells.len(), next.len());
        for (node, &x) in next.iter().enumerate() {
            let cell = self.cell(Function::Successor { tour, node }, (0, count as i128 - 1))?;
            self.result.network.cells[cell.index()].value = ((node + 1) % count) as i64;
            self.result.sources.push((cell.index(), x));
        }
        self.result.tours.push(Tour::new(first, count));
        next.iter()
            .zip(first..)
            .try_for_each(|(&x, cell)| self.equate(x, IntVar::at(cell)))
            .filter(|()| count != 1)
    }

    /// The cells that count each value among `vars`, which may occur `most` times.
    fn add_census(&mut self, vars: &[IntVar], most: usize) -> Option<std::ops::Range<usize>> {
        let members = self.views(vars)?;
        let ends = members.iter().map(|&x| self.result.network.bounds(x));
        let (least, greatest) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        if greatest.abs_diff(least) > self.room {
            return None;
        }
        let (census, first) = (self.result.network.censuses.len(), self.result.network.cells.len());
        self.result.network.censuses.push(Census { members, first, least });
        (least..=greatest)
            .try_for_each(|_| self.cell(Function::Tally { census }, (0, most as i128)).map(drop))?;
        Some(first..self.result.network.cells.len())
    }

    /// Starts the free members of the last census on different values, as far as taking them in turn does that.
    fn spread_out(&mut self) {
        let Network { censuses, cells, functions, .. } = &mut self.result.network;
        let mut next = i64::MIN;
        for x in
            censuses.last().into_iter().flat_map(|census| &census.members).filter(|x| !x.side.is_negated())
        {
            if let Function::Free(values) = &functions[x.index()]
                && let Some(range) = values.range_from(next.saturating_sub(x.offset))
            {
                cells[x.index()].value = next.saturating_sub(x.offset).max(*range.start());
                next = cells[x.index()].value + x.offset + 1;
            }
        }
    }

    fn add_all_different(&mut self, vars: &[IntVar]) -> Option<()> {
        if vars.len() > MOST_COMPARED {
            return self.add_census(vars, 1).map(|_| self.spread_out());
        }
        let members = self.views(vars)?;
        let mut pairs = (0..members.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        pairs
            .try_for_each(|(a, b)| self.equality(members[a], members[b]).and_then(|same| self.require(!same)))
    }

    /// `defined` is the variable that the constraint defines, or one of them.
    fn add_constraint(&mut self, id: ConstraintId, defined: Option<usize>) -> Option<()> {
        let model = self.model;
        match (model.constraint(id).form(), defined) {
            (Form::Circuit(_), _) => Some(()),
            (Form::AllDifferent(vars), _) => self.add_all_different(vars),
            (Form::Cardinality { vars, cover, counts }, _) => {
                cover.iter().zip(counts).try_for_each(|(&value, &total)| {
                    self.count(vars.iter().map(|x| x.equals(value)))
                        .and_then(|count| self.equate(total, count))
                })
            }
            (Form::Packing { loads, bins, sizes }, _) => {
                self.views(bins)?.into_iter().try_for_each(|bin| self.require_position(bin, loads.len()))?;
                (0..).zip(loads).try_for_each(|(number, &load)| {
                    let items = sizes.iter().zip(bins).map(|(&size, bin)| (size, bin.equals(number)));
                    self.weigh(items).and_then(|total| self.equate(load, total))
                })
            }
            (Form::Linear { terms, constant, .. }, Some(var)) => {
                let &(sign, x) = terms.iter().find(|term| term.1.index() == var)?;
                let others = terms.iter().filter(|term| term.1 != x).map(|&(by, y)| (-sign * by, y));
                self.linear(others.chain([(sign * constant, IntVar::constant(1))]))
                    .and_then(|sum| self.equate(x, sum))
            }
            (Form::Table { vars: vars @ &[ref keys @ .., last], cells }, Some(_)) => {
                let (table, keys) = (KeyedTable::new(vars, cells, model)?, self.views(keys)?);
                let (low, high) = model.bounds(last).into_inner();
                let cell =
                    self.cell(Function::Keyed(table.into(), keys.into()), (low.into(), high.into()))?;
                self.equate(last, cell)
            }
            (Form::Parity(&[ref others @ .., last]), Some(_)) => {
                self.is_odd(others).and_then(|is_odd| self.equate_truth(last, !is_odd))
            }
            (Form::Conditional { condition, is_equivalence, constraint }, _)
                if self.can_test(constraint.form()) =>
            {
                let test = self.test(constraint.form())?;
                if defined.is_some() {
                    return self.equate_truth(condition, test);
                }
                let condition = self.atom(condition)?;
                let ways = [(condition, test), (!condition, !test)];
                ways[..1 + usize::from(is_equivalence)].iter().try_for_each(|&(condition, test)| {
                    self.cell(Function::Guarded { condition, test }, (0, 0)).map(drop)
                })
            }
            (form, _) if self.can_test(form) => match form.result() {
                Some(result) => self.function(form).and_then(|value| self.equate(result, value)),
                None => self.test(form).and_then(|test| self.require(test)),
            },
            (form, _) => {
                let scope = self.views(model.scope(id))?;
                self.result.is_blind |= scope.len() > MOST_COMPARED
                    && !matches!(
                        form,
                        Form::Table { .. }
                            | Form::Regular { .. }
                            | Form::Lexicographic { .. }
                            | Form::FirstOccurrences { .. }
                    );
                self.cell(Function::Distance(model.constraint(id).clone(), scope.into()), (0, 0)).map(drop)
            }
        }
    }

    fn can_test(&self, form: Form) -> bool {
        match form {
            Form::Clause(_)
            | Form::AtMostOne(_)
            | Form::Parity(_)
            | Form::Member { .. }
            | Form::Linear { .. } => true,
            Form::Count { value, .. } => self.model.domain(value).len() == 1,
            Form::ValueCount { vars, .. } => {
                let ends = vars.iter().map(|&x| self.model.bounds(x).into_inner());
                let span = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
                span.is_none_or(|(least, greatest)| greatest.abs_diff(least) <= MOST_SUMMED_VALUES)
            }
            Form::Maximum { vars, .. } => !vars.is_empty(),
            Form::Element { array, index, .. } => {
                let (first, last) = self.model.bounds(index).into_inner();
                first >= 0 && last < array.len() as i64
            }
            Form::Quotient { divisor, .. } | Form::Remainder { divisor, .. } => {
                !self.model.domain(divisor).contains(0)
            }
            other => other.result().is_some(),
        }
    }

    /// An atom that holds exactly when `form` does.
    fn test(&mut self, form: Form) -> Option<Atom> {
        match form {
            Form::Clause(&[atom]) => self.atom(atom),
            Form::Clause(atoms) => Some(self.count(atoms.iter().copied())?.at_least(1)),
            Form::AtMostOne(atoms) => Some(self.count(atoms.iter().copied())?.at_most(1)),
            Form::Parity(atoms) => self.is_odd(atoms),
            Form::Member { x, values } => self.view(x).and_then(|x| self.membership(x, values.clone())),
            Form::Linear { terms, comparison, constant } => {
                let sum = match *terms {
                    [(1, x)] => self.view(x)?,
                    _ => self.linear(terms.iter().copied())?,
                };
                let constant = constant.clamp(-2 * LARGEST - 1, 2 * LARGEST + 1) as i64;
                Some(match comparison {
                    Comparison::AtMost => sum.at_most(constant),
                    Comparison::Equal => sum.equals(constant),
                    Comparison::NotEqual => sum.differs(constant),
                })
            }
            other => {
                let (value, result) = (self.function(other)?, self.view(other.result()?)?);
                self.equality(value, result)
            }
        }
    }

    fn is_odd(&mut self, atoms: &[Atom]) -> Option<Atom> {
        let count = self.count(atoms.iter().copied())?;
        Some(self.cell(Function::Remainder([count, IntVar::constant(2)]), (0, 1))?.at_least(1))
    }

    fn require_position(&mut self, index: IntVar, length: usize) -> Option<()> {
        self.require(index.at_least(0)).and_then(|()| self.require(index.at_most(length as i64 - 1)))
    }

    /// A cell for what `form` says that its result is.
    fn function(&mut self, form: Form) -> Option<IntVar> {
        match form {
            Form::CountTrue { atoms, .. } => self.count(atoms.iter().copied()),
            Form::Count { vars, value, .. } => {
                let value = *self.model.bounds(value).start();
                self.count(vars.iter().map(|x| x.equals(value)))
            }
            Form::ValueCount { vars, .. } => {
                let census = self.add_census(vars, vars.len())?;
                self.sum(census.map(|cell| (1, Addend::Truth(IntVar::at(cell).at_least(1)))))
            }
            Form::Maximum { vars, .. } => {
                let operands = self.views(vars)?;
                let range =
                    operands.iter().map(|&x| self.bounds(x)).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?;
                self.cell(Function::Maximum(operands.into()), range)
            }
            Form::Product { x, y, .. } => {
                let pair = [self.view(x)?, self.view(y)?];
                let [(a, b), (c, d)] = pair.map(|x| self.bounds(x));
                let corners = [a * c, a * d, b * c, b * d];
                self.cell(Function::Product(pair), (corners.into_iter().min()?, corners.into_iter().max()?))
            }
            Form::Quotient { dividend, divisor, .. } | Form::Remainder { dividend, divisor, .. } => {
                let pair = [self.view(dividend)?, self.view(divisor)?];
                let (low, high) = self.bounds(pair[0]);
                let (is_quotient, reach) = (matches!(form, Form::Quotient { .. }), high.max(-low));
                self.cell(
                    if is_quotient { Function::Quotient(pair) } else { Function::Remainder(pair) },
                    (-reach, reach),
                )
            }
            Form::Element { array, index: stated, .. } => {
                let (index, array) = (self.view(stated)?, self.views(array)?);
                let range =
                    array.iter().map(|&x| self.bounds(x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
                if array.iter().any(|x| x.index() != 0) {
                    return self.cell(Function::Element { index, array: array.into() }, range);
                }
                let entries: Box<[i64]> = array.iter().map(|x| x.offset).collect();
                let mut ranked: Box<[u32]> = self.model.domain(stated).values().map(|at| at as u32).collect();
                ranked.sort_unstable_by_key(|&at| (entries[at as usize], at));
                self.cell(Function::Lookup { index, entries, ranked }, range)
            }
            _ => None,
        }
    }
}
