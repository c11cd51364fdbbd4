//! Tests of the program as a whole that need its own types.

mod generated_files;
mod layers;
mod released_interface;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2823),
        failure_persistence: None,
        ..Config::default()
    }
}
