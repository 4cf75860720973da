//! Where neighbourhood search goes when nothing better comes: first to equal solutions, and then to worse ones.

use rand::Rng;
use rand_pcg::Pcg64Mcg;

/// After this many visits without a better solution, equal ones are taken too; and after that many, worse ones.
const IDLE_BEFORE_LEVEL: u64 = 8;
const IDLE_BEFORE_WORSE: u64 = 150;
const SHARE_OF_WORSE: f64 = 0.2;
/// Each time that this many more have passed, it goes back to the best solution, and a new *stage* begins.
const IDLE_PER_STAGE: u64 = 400;
/// How far above the best cost each stage may go at first, in usual gains.
const HEATS: [f64; 5] = [2.0, 2.0, 5.0, 5.0, 15.0];
/// Some models need many small steps, and others a few large ones. So in every other stage, so many visits share the
/// conflicts of one, and count as one; and in the rest, visits get ever longer.
const SHORT_VISITS: u64 = 5;

#[derive(Default)]
pub(super) struct Wandering {
    /// The visits since the best solution, and the short ones that do not yet make a whole one.
    pub(super) idle_visits: u64,
    short_visits: u64,
    /// By how much a visit that pays has lately lowered the cost.
    usual_gain: f64,
}

impl Wandering {
    /// There is a new best solution.
    pub(super) fn reset(&mut self) {
        (self.idle_visits, self.short_visits) = (0, 0);
    }

    fn stage(&self) -> u64 {
        self.idle_visits / IDLE_PER_STAGE
    }

    fn has_short_visits(&self) -> bool {
        self.stage() % 2 == 1
    }

    pub(super) fn is_new_stage(&self) -> bool {
        self.idle_visits.is_multiple_of(IDLE_PER_STAGE) && self.short_visits == 0
    }

    /// The conflicts that the next visit may meet, if the first may meet `usual`.
    pub(super) fn conflicts(&self, usual: u64) -> u64 {
        if self.has_short_visits() {
            usual.div_ceil(SHORT_VISITS)
        } else {
            usual.saturating_mul(1 + self.stage() / 2)
        }
    }

    /// The highest cost that a visit accepts, if it starts at the cost `now`. Costs move by `step`.
    pub(super) fn ceiling(&self, now: i64, best: i64, step: i64, random: &mut Pcg64Mcg) -> i64 {
        let draw = random.random::<f64>();
        if self.idle_visits >= IDLE_BEFORE_WORSE && draw < SHARE_OF_WORSE {
            let heat = HEATS[self.stage() as usize % HEATS.len()];
            let left = 1.0 - (self.idle_visits % IDLE_PER_STAGE) as f64 / IDLE_PER_STAGE as f64;
            now.max(best.saturating_add((heat * left * self.usual_gain.max(step as f64)) as i64))
        } else if self.idle_visits >= IDLE_BEFORE_LEVEL && draw < 0.5 {
            now
        } else {
            now - step
        }
    }

    /// Counts a visit that lowered the cost by `gain`. Returns its success, from 0 to 1.
    pub(super) fn count_visit(&mut self, gain: f64) -> f64 {
        if gain > 0.0 && self.idle_visits == 0 {
            self.usual_gain += (gain - self.usual_gain) * if self.usual_gain == 0.0 { 1.0 } else { 0.2 };
        }
        self.short_visits = if self.has_short_visits() { (self.short_visits + 1) % SHORT_VISITS } else { 0 };
        self.idle_visits += u64::from(self.short_visits == 0);
        gain / (gain + self.usual_gain / 2.0).max(1.0)
    }
}
