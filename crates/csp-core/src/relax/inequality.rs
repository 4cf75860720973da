//! One linear inequality in exact arithmetic, with its propagation and its reasons.

use crate::{
    Atom, Builder, Conflict, Constraint, Context, Domains, Event, IntVar, Lazy, ModelError, Propagator,
    Status, Subscriptions, Why,
};

/// Something that has an integer value in each solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Int(IntVar),
    /// 1 if the atom holds, else 0.
    Indicator(Atom),
    /// 1 or 0, but no variable says which: for one, whether a table's row is the chosen one.
    Hidden,
}

impl Quantity {
    #[inline]
    pub(crate) fn bounds(self, domains: &Domains) -> (i64, i64) {
        match self {
            Self::Int(x) => (domains.min(x), domains.max(x)),
            Self::Indicator(atom) => (domains.holds(atom).into(), (!domains.holds(!atom)).into()),
            Self::Hidden => (0, 1),
        }
    }

    pub(crate) fn var(self) -> IntVar {
        match self {
            Self::Int(x) => x,
            Self::Indicator(atom) => atom.var(),
            Self::Hidden => IntVar::constant(0),
        }
    }

    /// The fact that it is at most `value`, as far as a variable can say so.
    pub(crate) fn at_most(self, value: i64) -> Atom {
        match self {
            Self::Int(x) => x.at_most(value),
            Self::Indicator(atom) if value == 0 => !atom,
            _ => (value >= 0).into(),
        }
    }
}

/// A lazy reason's position of a term, where the whole inequality has failed.
const FAILED: u32 = u32::MAX;

/// The sum of `coefficient * quantity` is at most `limit`. Every coefficient is positive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inequality {
    terms: Vec<(i128, Quantity)>,
    limit: i128,
}

impl Inequality {
    /// `None` if a number overflows.
    pub(crate) fn new(terms: impl IntoIterator<Item = (i128, Quantity)>, mut limit: i128) -> Option<Self> {
        let mut positive = Vec::new();
        for (coefficient, quantity) in terms {
            match quantity {
                _ if coefficient == 0 => {}
                Quantity::Hidden => limit = limit.checked_sub(coefficient.min(0))?,
                _ if coefficient > 0 => positive.push((coefficient, quantity)),
                Quantity::Int(x) => positive.push((-coefficient, Quantity::Int(-x))),
                Quantity::Indicator(atom) => {
                    limit = limit.checked_sub(coefficient)?;
                    positive.push((-coefficient, Quantity::Indicator(!atom)));
                }
            }
        }
        Some(Self { terms: positive, limit })
    }

    pub(crate) fn len(&self) -> usize {
        self.terms.len()
    }

    /// How far the sum may rise from its least value, unless that leaves nothing to prune or overflows.
    pub(crate) fn slack(&self, domains: &Domains) -> Option<i128> {
        let (mut slack, mut widest) = (self.limit, 0);
        for &(coefficient, quantity) in &self.terms {
            let (min, max) = quantity.bounds(domains);
            if min != 0 {
                slack = slack.checked_sub(coefficient.checked_mul(min.into())?)?;
            }
            widest = widest.max(if max - min > 1 {
                coefficient.saturating_mul((max - min).into())
            } else {
                coefficient * i128::from(max - min)
            });
        }
        (widest > slack).then_some(slack)
    }

    /// Prunes by its `slack`. Each lazy reason has `number` in its upper half, and the term's position in the lower.
    pub(crate) fn prune(&self, slack: i128, number: u32, cx: &mut impl Context) -> Result<(), Conflict> {
        let reason = |position: u32| Lazy(u64::from(number) << 32 | u64::from(position));
        if slack < 0 {
            return Err(cx.fail(reason(FAILED)));
        }
        // A variable may be behind several terms, so all the bounds are read before any changes.
        let cut = |(&(coefficient, quantity), position): (&(i128, Quantity), u32)| {
            let (min, max) = quantity.bounds(cx);
            let is_cut = min < max && coefficient.saturating_mul((max - min).into()) > slack;
            is_cut.then(|| {
                (
                    quantity
                        .at_most(min + if coefficient > slack { 0 } else { (slack / coefficient) as i64 }),
                    position,
                )
            })
        };
        let inferences: Vec<(Atom, u32)> = self.terms.iter().zip(0..).filter_map(cut).collect();
        inferences.into_iter().try_for_each(|(atom, position)| cx.infer(atom, reason(position)))
    }

    /// The other terms' lower bounds, weakened as far as the sum's excess allows, and the smallest dropped first.
    pub(crate) fn explain(&self, inferred: Atom, position: u32, why: &mut Why) {
        let (mut excess, mut raised) = (-1 - self.limit, Vec::new());
        for (&(coefficient, quantity), at) in self.terms.iter().zip(0..) {
            let (min, root) = match quantity {
                Quantity::Int(x) if at == position => (inferred.value_for(x) + 1, i64::MAX),
                _ if at == position => (1, 1),
                Quantity::Int(x) => (why.min(x), why.root_min(x)),
                Quantity::Indicator(atom) if why.holds(atom) => (1, why.held_at_root(atom).into()),
                _ => continue,
            };
            // No bound is lower than when the slack was worked out, so saturation can only understate the excess.
            excess = excess.saturating_add(coefficient.saturating_mul(min.into()));
            if min > root {
                raised.push((coefficient.saturating_mul((min - root).into()), at, min));
            }
        }
        why.charge(4 * self.terms.len() + 20 * raised.len());
        raised.sort_unstable();
        for (gain, at, min) in raised {
            match self.terms[at as usize] {
                _ if gain <= excess && gain < i128::MAX => excess -= gain,
                (coefficient, Quantity::Int(x)) => {
                    let steps = (excess.max(0) / coefficient).min((min - why.root_min(x)).into());
                    excess -= steps * coefficient;
                    why.push(x.at_least(min - steps as i64));
                }
                (_, quantity) => why.push(!quantity.at_most(0)),
            }
        }
    }
}

/// For one whose terms are all integers, and whose sum is far from overflowing.
impl Constraint for Inequality {
    fn scope(&self) -> Vec<IntVar> {
        self.terms.iter().map(|term| term.1.var()).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.terms.iter().zip(values).map(|(term, &value)| term.0 * i128::from(value)).sum::<i128>()
            <= self.limit
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for Inequality {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.scope(), Event::Min);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        cx.charge(2 * self.terms.len());
        if let Some(slack) = self.slack(cx) {
            self.prune(slack, 0, cx)?;
        }
        Ok(Status::Fixpoint)
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        Inequality::explain(self, atom, data as u32, why);
    }
}
