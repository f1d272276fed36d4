//! Times how long a thread runs compiled code, for the report.

use crate::platform::clock::Instant;
use std::time::Duration;

#[derive(Default)]
pub struct Stopwatch {
    /// Reading the clock at each change of tier has a cost, so it is off unless a report is wanted.
    pub is_on: bool,
    pub total: Duration,
    running_since: Option<Instant>,
}

impl Stopwatch {
    /// Says whether what follows is compiled. Gives the same of what came before.
    #[inline]
    pub fn switch(&mut self, is_compiled: bool) -> bool {
        let was_compiled = self.running_since.is_some();
        if self.is_on && is_compiled != was_compiled {
            let now = Instant::now();
            self.total += self
                .running_since
                .map_or(Duration::ZERO, |since| now - since);
            self.running_since = is_compiled.then_some(now);
        }
        was_compiled
    }
}
