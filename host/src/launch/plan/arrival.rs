//! Decides whether a site that the spine has stopped at should attempt a launch now.

/// What is known of the site as the spine stops.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    /// Whether the turns that it was told to wait have passed.
    pub is_due: bool,
    /// Whether this run is much longer than one that was too short.
    pub has_grown: bool,
    /// Whether its last attempt was cut off, and what is at stake has since turned out to be larger.
    pub goes_on: bool,
    /// Whether lanes would clearly gain far more than it has lost.
    pub is_promising: bool,
    /// Whether its failures have not yet been made up for.
    pub is_resting: bool,
    /// Whether its runs take the spine less time than a launch would.
    pub is_brief: bool,
    /// Whether the budget has room for an attempt.
    pub is_affordable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Attempt,
    KeepWaiting,
    FindTooShort,
    Rest,
    AwaitBudget,
}

impl Arrival {
    pub fn step(self) -> Step {
        let is_eager = self.goes_on || self.has_grown || self.is_promising;
        if !(self.is_due || self.has_grown) {
            Step::KeepWaiting
        } else if self.is_due && self.is_brief {
            Step::FindTooShort
        } else if self.is_resting && !is_eager {
            Step::Rest
        } else if self.is_affordable || self.goes_on {
            Step::Attempt
        } else {
            Step::AwaitBudget
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_attempts_a_launch_only_when_it_is_due_rested_and_affordable_or_has_an_excuse() {
        for (facts, expected) in [
            ("affordable", Step::KeepWaiting),
            ("affordable going-on promising", Step::KeepWaiting),
            ("due affordable", Step::Attempt),
            ("due", Step::AwaitBudget),
            ("due promising", Step::AwaitBudget),
            ("due going-on resting", Step::Attempt),
            ("due affordable resting", Step::Rest),
            ("due affordable resting promising", Step::Attempt),
            ("due affordable resting brief", Step::FindTooShort),
            ("grown affordable resting brief", Step::Attempt),
            ("grown", Step::AwaitBudget),
        ] {
            let arrival = Arrival {
                is_due: facts.contains("due"),
                has_grown: facts.contains("grown"),
                goes_on: facts.contains("going-on"),
                is_promising: facts.contains("promising"),
                is_resting: facts.contains("resting"),
                is_brief: facts.contains("brief"),
                is_affordable: facts.contains("affordable"),
            };
            assert_eq!(arrival.step(), expected, "{facts}");
        }
    }
}
