//! One budget for all of a run's speculation: the attempts that launch nothing may take a small
//! share of its time, and a part of what launches have gained.

/// Seconds that any run may lose.
const ALLOWANCE: f64 = 0.008;
const SHARE_OF_TIME: f64 = 0.02;
const SHARE_OF_GAINS: f64 = 0.1;
/// A loop that has long to go may use a larger share of that, whatever others have lost.
const SHARE_OF_PROSPECT: f64 = 0.04;
const LEAST_PROSPECT: f64 = 0.1;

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
}

impl Budget {
    pub fn allows(&self, elapsed: f64, claim: Claim) -> bool {
        let limit = ALLOWANCE + elapsed * SHARE_OF_TIME + self.gained * SHARE_OF_GAINS;
        self.lost <= limit
            || (claim.prospect >= LEAST_PROSPECT && claim.lost < claim.prospect * SHARE_OF_PROSPECT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
                prospect,
                lost: own,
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
