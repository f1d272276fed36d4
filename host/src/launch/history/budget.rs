//! One budget for all of a run's speculation: the attempts that launch nothing may take a small
//! share of its time, and a part of what launches have gained.

/// Seconds that any run may lose.
const ALLOWANCE: f64 = 0.008;
const SHARE_OF_TIME: f64 = 0.02;
const SHARE_OF_GAINS: f64 = 0.1;
/// A loop that has long to go may use a larger share of that, whatever others have lost.
const SHARE_OF_PROSPECT: f64 = 0.04;
const LEAST_PROSPECT: f64 = 0.1;

/// An attempt may always fail this often. It then goes on while its losses are within this share of
/// what it may gain.
const FREE_FAILURES: f64 = 3.0;
const SHARE_OF_STAKE: f64 = 0.1;
/// A failure that loses fewer seconds counts as that part of one.
const WHOLE_FAILURE: f64 = 0.02;

/// On any device, an attempt's launches may meet this often, and once more for each so many iterations that they keep.
/// A loop that is shorter than that is over before its retries cost much.
const FREE_CONFLICTS: u32 = 12;
const ITERATIONS_A_CONFLICT: u32 = 4096;

/// What the launches of one attempt have lost, in seconds.
#[derive(Default)]
pub struct Losses {
    is_long: bool,
    pub conflicts: u32,
    /// Whether they have ended it.
    pub are_too_high: bool,
    failures: f64,
    lost: f64,
}

impl Losses {
    pub fn for_loop(trips: u32) -> Self {
        Self {
            is_long: trips > ITERATIONS_A_CONFLICT,
            ..Self::default()
        }
    }

    /// Takes in a launch that failed, and what the spine would have taken for the iterations that it kept.
    pub fn note(&mut self, took: f64, kept: f64) {
        self.failures += ((took - kept) / WHOLE_FAILURE).clamp(0.0, 1.0);
        self.lost += took - kept;
    }

    /// Whether they are less than the seconds that the spine would have taken for what was kept.
    pub fn are_covered_by(&self, on_spine: f64) -> bool {
        self.lost <= on_spine
    }

    /// Whether iterations meet so often that no more remedies would end it.
    pub fn is_riddled(&self, kept: u32) -> bool {
        self.is_long && self.conflicts > FREE_CONFLICTS + kept / ITERATIONS_A_CONFLICT
    }

    /// Whether the attempt may go on. Its own losses stand in for the claim's.
    pub fn allow_retry(&mut self, claim: Claim, cores: u32) -> bool {
        let lost = self.lost;
        self.are_too_high =
            self.failures >= FREE_FAILURES && !Claim { lost, ..claim }.is_worth_going_on(cores);
        !self.are_too_high
    }
}

/// In seconds.
#[derive(Default)]
pub struct Budget {
    pub lost: f64,
    pub gained: f64,
}

/// What is known of the site that asks.
#[derive(Clone, Copy, Default)]
pub struct Claim {
    /// The seconds that its loop is likely to take on the spine from now on, if that is known.
    pub prospect: f64,
    /// What its own attempts have lost.
    pub lost: f64,
    /// What it may lose in any case.
    pub earned: f64,
}

/// The seconds that lanes might save of these on the spine. Each is about half as quick.
pub fn stake(prospect: f64, cores: u32) -> f64 {
    prospect * (1.0 - 2.0 / f64::from(cores)).max(0.25)
}

impl Claim {
    /// Whether it may try again, whatever others have lost.
    pub fn is_promising(self) -> bool {
        self.lost < self.earned
            || (self.prospect >= LEAST_PROSPECT && self.lost < self.prospect * SHARE_OF_PROSPECT)
    }

    /// For a site whose launches have been failing in ways that can be mended.
    pub fn is_worth_going_on(self, cores: u32) -> bool {
        self.lost
            < self
                .earned
                .max(ALLOWANCE + stake(self.prospect, cores) * SHARE_OF_STAKE)
    }
}

impl Budget {
    pub fn allows(&self, elapsed: f64, claim: Claim) -> bool {
        let limit = ALLOWANCE + elapsed * SHARE_OF_TIME + self.gained * SHARE_OF_GAINS;
        self.lost <= limit || claim.is_promising()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_prospect(prospect: f64) -> Claim {
        Claim {
            prospect,
            ..Claim::default()
        }
    }

    #[test]
    fn an_attempt_that_keeps_failing_stops_unless_much_is_at_stake() {
        for (failures, kept, prospect, cores, goes_on) in [
            (2, 0.0, 0.1, 2, true),
            (3, 0.0, 1.0, 2, false),
            (3, 0.0, 1.0, 16, true),
            (9, 0.0, 1.0, 16, false),
            (9, 0.03, 0.1, 2, true),
        ] {
            let mut losses = Losses::default();
            (0..failures).for_each(|_| losses.note(0.02, kept));
            assert_eq!(
                losses.allow_retry(with_prospect(prospect), cores),
                goes_on,
                "{failures} on {cores}"
            );
        }
    }

    #[test]
    fn brief_failures_do_not_use_up_an_attempt() {
        let mut losses = Losses::default();
        for took in [0.0003, 0.1, 0.0002, 0.008] {
            losses.note(took, 0.0);
        }
        assert!(losses.allow_retry(with_prospect(0.1), 16));
    }

    #[test]
    fn a_site_that_an_earlier_run_has_split_may_lose_what_its_launches_took() {
        let spent = Budget {
            lost: 1.0,
            gained: 0.0,
        };
        for (lost, is_allowed) in [(0.2, true), (0.4, false)] {
            let claim = Claim {
                prospect: 0.0,
                lost,
                earned: 0.3,
            };
            assert_eq!(claim.is_worth_going_on(16), is_allowed);
            assert_eq!(spent.allows(1.0, claim), is_allowed);
        }
    }

    #[test]
    fn conflicts_end_an_attempt_unless_they_are_far_apart() {
        for (trips, conflicts, kept, is_riddled) in [
            (1 << 20, 12, 0, false),
            (1 << 20, 13, 0, true),
            (1 << 20, 20, 10_000, true),
            (1 << 20, 20, 1_000_000, false),
            (3000, 20, 0, false),
        ] {
            let losses = Losses {
                conflicts,
                ..Losses::for_loop(trips)
            };
            assert_eq!(losses.is_riddled(kept), is_riddled, "{conflicts} {kept}");
        }
    }

    #[test]
    fn losses_stop_all_but_the_loops_that_have_long_to_go() {
        for (lost, gained, elapsed, prospect, own, is_allowed) in [
            (0.0, 0.0, 0.0, 0.0, 0.0, true),
            (0.05, 0.0, 1.0, 0.0, 0.0, false),
            (0.05, 0.0, 3.0, 0.0, 0.0, true),
            (0.05, 1.0, 1.0, 0.0, 0.0, true),
            (0.05, 0.0, 1.0, 0.05, 0.0, false),
            (0.05, 0.0, 1.0, 2.0, 0.0, true),
            (0.5, 0.0, 1.0, 2.0, 0.1, false),
        ] {
            let claim = Claim {
                lost: own,
                ..with_prospect(prospect)
            };
            let budget = Budget { lost, gained };
            assert_eq!(
                budget.allows(elapsed, claim),
                is_allowed,
                "{lost} {prospect}"
            );
        }
    }
}
