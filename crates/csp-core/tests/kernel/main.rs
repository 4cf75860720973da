//! The kernel alone, against plain sets and brute force. These run in seconds, so they suit mutation testing.

mod api;
mod deductions;
mod domains;
mod interruption;
mod learning;
mod propagation;
mod rules;
mod search;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg as Random;

/// Runs `check` on that many seeds, and names the one that fails.
fn for_seeds(count: u64, check: fn(&mut Random)) {
    for seed in 0..count {
        let ran = std::panic::catch_unwind(|| check(&mut Random::seed_from_u64(seed)));
        assert!(ran.is_ok(), "seed {seed}");
    }
}
