//! Shares a learner's effort among ways of making decisions. They all feed one set of clauses.

/// A way of making decisions, from one restart to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tactic {
    /// The model's stages, or the heuristics that the user named.
    Stages,
    /// The most active literal.
    Activity,
    /// Activity, around part of the best solution.
    Neighborhood,
}

#[derive(Clone, Copy, Debug)]
struct Account {
    tactic: Tactic,
    /// Work done, divided by the share that the tactic had when it did it.
    charged: f64,
    base_share: f64,
    /// Recent success in finding better solutions, from 0 to 1.
    success: f64,
    /// The recent average glue of its clauses.
    glue: f64,
}

#[derive(Debug)]
pub(super) struct Tactics {
    accounts: Vec<Account>,
    current: usize,
    work_at_start: u64,
}

impl Tactics {
    pub(super) fn new(shares: &[(Tactic, f64)]) -> Self {
        let account =
            |&(tactic, base_share)| Account { tactic, charged: 0.0, base_share, success: 0.0, glue: 0.0 };
        Self { accounts: shares.iter().map(account).collect(), current: 0, work_at_start: 0 }
    }

    #[inline]
    pub(super) fn current(&self) -> Tactic {
        self.accounts[self.current].tactic
    }

    pub(super) fn has_choice(&self) -> bool {
        self.accounts.len() > 1
    }

    pub(super) fn note_clause(&mut self, glue: u32) {
        let average = &mut self.accounts[self.current].glue;
        *average += (f64::from(glue) - *average) * if *average == 0.0 { 1.0 } else { 0.002 };
    }

    /// Closes the current tactic's turn, and gives the next to whichever is furthest behind its share.
    pub(super) fn rotate(&mut self, work: u64, has_improved: bool, has_incumbent: bool) {
        let provers = self
            .accounts
            .iter()
            .filter(|account| account.tactic != Tactic::Neighborhood && account.glue > 0.0);
        let best_glue = provers.map(|account| account.glue).fold(f64::INFINITY, f64::min);
        let account = &mut self.accounts[self.current];
        account.success +=
            (f64::from(has_improved) - account.success) * if has_improved { 0.3 } else { 0.05 };
        // Clauses over fewer levels prune more, so the tactic that learns them is closer to a proof.
        let merit = if account.tactic == Tactic::Neighborhood {
            1.0
        } else {
            (best_glue / account.glue).clamp(0.5, 1.0).powi(2)
        };
        let share = account.base_share * merit + 2.0 * account.success;
        account.charged += (work - std::mem::replace(&mut self.work_at_start, work)) as f64 / share;

        let is_ready = |account: &Account| has_incumbent || account.tactic != Tactic::Neighborhood;
        let ready = self.accounts.iter().enumerate().filter(|(_, account)| is_ready(account));
        let (next, least) = ready.fold((0, f64::INFINITY), |best, (at, account)| {
            if account.charged < best.1 { (at, account.charged) } else { best }
        });
        // Waiting for a first solution earns no credit.
        self.accounts.iter_mut().for_each(|account| account.charged = account.charged.max(least));
        self.current = next;
    }
}
