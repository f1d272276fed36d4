//! How a site's launches have compared with their estimates on each device. These factors, and not
//! the estimates' own figures, decide between devices once both have been tried.

use serde::{Deserialize, Serialize};

/// Launches that took less than this together say too little. All times are in seconds.
const LEAST_EVIDENCE: f64 = 0.004;
/// Earlier launches count half as much after this much more has been measured.
const HALF_LIFE: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Correction {
    measured: f64,
    estimated: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Corrections {
    pub cpu: Correction,
    pub gpu: Correction,
}

impl Correction {
    pub fn note(&mut self, measured: f64, estimated: f64) {
        let weight = (-measured / HALF_LIFE).exp2();
        self.measured = self.measured * weight + measured;
        self.estimated = self.estimated * weight + estimated;
    }

    pub fn is_known(self) -> bool {
        self.measured >= LEAST_EVIDENCE && self.estimated > 0.0
    }

    pub fn apply(self, estimate: f64) -> f64 {
        match self.is_known() {
            true => estimate * self.measured / self.estimated,
            false => estimate,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_follows_the_latest_measurements_once_there_are_enough() {
        for (launches, least, most) in [
            (&[(1, 0.001, 0.0001)][..], 1.0, 1.0),
            (&[(100, 0.001, 0.0001)], 9.9, 10.1),
            (&[(1, 1.0, 0.01)], 99.0, 101.0),
            (&[(1, 0.2, 0.02), (1, 1.0, 1.0)], 1.0, 1.01),
        ] {
            let mut correction = Correction::default();
            for &(times, measured, estimated) in launches {
                (0..times).for_each(|_| correction.note(measured, estimated));
            }
            let factor = correction.apply(1.0);
            assert!((least..=most).contains(&factor), "{launches:?}: {factor}");
        }
    }
}
