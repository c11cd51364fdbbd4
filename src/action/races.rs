//! How long a run waits before it tries again to move the data branch.

use std::time::{Duration, Instant};

use super::publishing::NotPublished;

const MOST_LOSSES: u32 = 40;
const MOST_STALE_READS: u32 = 4;
/// Jobs spread their next tries over at most this many times the length of one try.
const WIDEST_SPREAD: u32 = 24;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Races {
    try_started: Instant,
    losses: u32,
    stale_reads: u32,
}

impl Races {
    pub fn new() -> Self {
        Self {
            try_started: Instant::now(),
            losses: 0,
            stale_reads: 0,
        }
    }

    /// Two tries collide when they overlap, so the wait is in proportion to the length of a try.
    pub async fn wait_after_a_loss(&mut self) -> Result<(), NotPublished> {
        self.losses += 1;
        if self.losses > MOST_LOSSES {
            return Err(NotPublished::Outrun(MOST_LOSSES));
        }
        let spread = self.try_started.elapsed() * (3 * self.losses).min(WIDEST_SPREAD);
        self.sleep(spread.min(LONGEST_WAIT).mul_f64(fastrand::f64()))
            .await;
        Ok(())
    }

    /// False once it has waited so often that lag cannot be the cause.
    pub async fn wait_for_a_fresh_read(&mut self) -> bool {
        if self.stale_reads == MOST_STALE_READS {
            return false;
        }
        self.sleep(Duration::from_millis(500 << self.stale_reads))
            .await;
        self.stale_reads += 1;
        true
    }

    async fn sleep(&mut self, time: Duration) {
        tokio::time::sleep(time).await;
        self.try_started = Instant::now();
    }
}
