//! Constraints on tasks, boxes and bins.

use csp_constraints::{bin_packing_load, cumulative, diffn, disjunctive, disjunctive_strict};
use csp_core::{IntVar, MAX_VALUE};
use csp_expr::{Condition, Relation};

use super::{pairs, same_length, start_index};
use crate::expression::Test;
use crate::fault::{Result, ensure, refuse};
use crate::reader::Reader;
use crate::xml::Element;

impl Reader {
    /// A list of numbers, or of tuples: for each box, its number in each dimension.
    fn boxes(&mut self, element: &Element) -> Result<Vec<Vec<IntVar>>> {
        match element.text().starts_with('(') {
            true => self.matrix(element),
            false => Ok(self.vars(element)?.into_iter().map(|x| vec![x]).collect()),
        }
    }

    pub(super) fn no_overlap(&mut self, element: &Element) -> Result<()> {
        let (origins, lengths) =
            (self.boxes(element.needs("origins")?)?, self.boxes(element.needs("lengths")?)?);
        let is_zero_ignored = element.setting("zeroIgnored", true)?;
        same_length(&origins, &lengths, "lengths")?;
        let dimensions = origins.first().map_or(1, Vec::len);
        ensure(
            lengths.iter().all(|sides| sides.len() == dimensions),
            "each box needs a length for each dimension",
        )?;
        let shortest = lengths.iter().flatten().map(|&x| self.least(x)).min().unwrap_or(1);
        let axis = |boxes: &[Vec<IntVar>], at: usize| Vec::from_iter(boxes.iter().map(|numbers| numbers[at]));
        match (dimensions, shortest, is_zero_ignored) {
            (1, 0.., true) => return self.post(disjunctive(axis(&origins, 0), axis(&lengths, 0))),
            (1, 0.., false) => return self.post(disjunctive_strict(axis(&origins, 0), axis(&lengths, 0))),
            (2, 1.., _) | (2, 0, false) => {
                return self.post(diffn(
                    axis(&origins, 0),
                    axis(&origins, 1),
                    axis(&lengths, 0),
                    axis(&lengths, 1),
                ));
            }
            _ => self.spend_parts(origins.len().saturating_mul(origins.len()), dimensions)?,
        }
        for (a, b) in pairs(&Vec::from_iter(origins.iter().zip(&lengths))) {
            let sides = a.1.iter().chain(b.1).filter(|_| is_zero_ignored);
            let mut ways: Vec<Condition> =
                sides.map(|&side| self.encoder.member(side, &[0].into())).collect();
            for (first, second) in [(a, b), (b, a)] {
                for at in 0..dimensions {
                    let end = self.encoder.sum([(1, first.0[at].into()), (1, first.1[at].into())])?;
                    ways.push(self.encoder.compare(Relation::AtMost, &end, &second.0[at].into())?);
                }
            }
            self.require(Condition::any(ways))?;
        }
        Ok(())
    }

    pub(super) fn cumulative(&mut self, element: &Element) -> Result<()> {
        let origins = self.vars(element.needs("origins")?)?;
        let (lengths, heights) =
            (self.vars(element.needs("lengths")?)?, self.vars(element.needs("heights")?)?);
        same_length(&origins, &lengths, "lengths").and(same_length(&origins, &heights, "heights"))?;
        let are_natural = lengths.iter().chain(&heights).all(|&x| self.least(x) >= 0);
        ensure(are_natural, "lengths and heights that may be below 0 are not supported")?;
        if let Some(ends) = element.child("ends") {
            let ends = self.terms(ends)?;
            same_length(&origins, &ends, "ends")?;
            for ((&origin, &length), end) in origins.iter().zip(&lengths).zip(ends) {
                let own = self.encoder.sum([(1, origin.into()), (1, length.into())])?;
                self.require_passes(&own, &Test::Compare(Relation::Equal, end))?;
            }
        }
        let capacity = match self.test(element.needs("condition")?)? {
            Test::Compare(Relation::AtMost, limit) => self.encoder.var(&limit)?,
            Test::Compare(Relation::Less, limit) => self.encoder.var(&limit)? - 1,
            Test::Member(loads) if loads.ranges().count() == 1 && loads.contains(0) => {
                loads.bounds().map_or(0, |(_, most)| most.min(MAX_VALUE)).into()
            }
            _ => {
                return refuse(
                    "<cumulative> is supported only with an upper limit: le, lt, or in a range from 0",
                );
            }
        };
        self.post(cumulative(origins, lengths, heights, capacity))
    }

    pub(super) fn bin_packing(&mut self, element: &Element) -> Result<()> {
        let (bins, sizes) = (self.vars(element.needs("list")?)?, self.ints(element.needs("sizes")?)?);
        same_length(&bins, &sizes, "sizes")?;
        let (mut start, mut tests) = (0, None);
        for (name, relation) in [("limits", Relation::AtMost), ("loads", Relation::Equal)] {
            if let Some(list) = tests.is_none().then(|| element.child(name)).flatten() {
                tests = Some(Vec::from_iter(
                    self.terms(list)?.into_iter().map(|term| Test::Compare(relation, term)),
                ));
            }
        }
        if let Some(conditions) = tests.is_none().then(|| element.child("conditions")).flatten() {
            (start, tests) = (start_index(conditions, "startIndex")?, Some(self.tests(conditions)?));
        }
        let (mut first, mut last) = self.union(&bins).bounds().unwrap_or((start, start));
        if let Some(tests) = &tests {
            (first, last) = (first.min(start), last.max(start + tests.len() as i64 - 1));
        }
        let count = usize::try_from(last - first + 1).unwrap_or(usize::MAX);
        self.spend_parts(count, bins.len().max(1))?;
        let total = |pick: fn(i64, i64) -> i64| {
            let sum = sizes.iter().try_fold(0i64, |sum, &size| sum.checked_add(pick(size, 0)));
            sum.ok_or(csp_expr::Error::Overflow)
        };
        let loads = self.model().int_vars(count, total(i64::min)?..=total(i64::max)?);
        self.model().check()?;
        self.model().post(bin_packing_load(
            loads.clone(),
            Vec::from_iter(bins.iter().map(|&x| x - first)),
            sizes,
        ));
        if let Some(tests) = tests {
            let mut tested = loads[(start - first) as usize..].iter().zip(&tests);
            return tested.try_for_each(|(&load, test)| self.require_passes(&load.into(), test));
        }
        // One condition holds of each bin that is used.
        let test = self.test(element.needs("condition")?)?;
        let suits_an_empty_bin = match &test {
            Test::Compare(Relation::AtMost, limit) => {
                self.encoder.var(limit).is_ok_and(|x| self.least(x) >= 0)
            }
            _ => false,
        };
        for (bin, load) in (first..).zip(loads) {
            let passes = self.passes(&load.into(), &test)?;
            let is_empty = Condition::all(bins.iter().map(|x| x.differs(bin).into()));
            self.require(if suits_an_empty_bin { passes } else { Condition::any([is_empty, passes]) })?;
        }
        Ok(())
    }
}
