//! Whether devices should share a launch, and how many iterations each takes at a time.

/// A shorter launch is over before sharing has paid for itself.
const LEAST_SECONDS: f64 = 0.05;
const WORTHWHILE_SHARE: f64 = 0.85;
/// A GPU takes this part of its due at a time, since iterations may differ, and for at most this long.
const CAUTION: f64 = 0.75;
const SLICE_SECONDS: f64 = 0.25;
/// A slice should keep each lane at work for this many iterations, since its end leaves many idle.
const WAVES: f64 = 4.0;

/// The seconds that a launch would take.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// On CPU lanes alone, or infinity if they may not take part.
    pub cpu: f64,
    pub gpu: f64,
    /// The part of that which even one iteration would take.
    pub latency: f64,
    /// For moving the data that sharing needs.
    pub transfers: f64,
}

impl Times {
    /// With CPU lanes and this many GPUs, if that is clearly less than any device would take alone.
    pub fn when_shared(self, gpus: usize) -> Option<f64> {
        let gpu_rate = gpus as f64 / (self.gpu - self.latency).max(f64::MIN_POSITIVE);
        let working = (1.0 + self.latency * gpu_rate) / (gpu_rate + 1.0 / self.cpu);
        let (shared, alone) = (
            working.max(self.latency) + self.transfers,
            self.cpu.min(self.gpu),
        );
        (alone >= LEAST_SECONDS && shared < alone * WORTHWHILE_SHARE).then_some(shared)
    }
}

/// What a GPU knows as it asks for iterations. Rates are iterations a second.
#[derive(Clone, Copy, Debug)]
pub struct Appetite {
    pub left: u32,
    pub lanes: u32,
    pub own_rate: f64,
    /// That of all the devices that are still at work, together.
    pub others_rate: f64,
}

impl Appetite {
    /// 0 if the others would be done before even one wave of its lanes.
    pub fn slice(self) -> u32 {
        let (left, lanes) = (f64::from(self.left), f64::from(self.lanes));
        let due = left * self.own_rate / (self.own_rate + self.others_rate);
        let count = if self.others_rate == 0.0 {
            left
        } else if due < lanes {
            left - self.others_rate * lanes / self.own_rate
        } else {
            let cautious = (due * CAUTION).min(self.own_rate * SLICE_SECONDS);
            cautious.max(WAVES * lanes).min(due)
        };
        count as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_launch_on_devices_of_like_speed_is_shared() {
        let never = f64::INFINITY;
        for (cpu, gpu, latency, transfers, gpus, expected) in [
            (1.0, 1.0, 0.0, 0.0, 1, Some(0.5)),
            (1.0, 1.0, 0.0, 0.0, 3, Some(0.25)),
            (never, 1.0, 0.5, 0.0, 2, Some(0.75)),
            (never, 1.0, 0.0, 0.0, 1, None),
            (20.0, 1.0, 0.0, 0.0, 1, None),
            (1.0, 1.0, 0.0, 0.4, 1, None),
            (1.0, 1.0, 1.0, 0.0, 1, None),
            (0.01, 0.01, 0.0, 0.0, 1, None),
        ] {
            let times = Times {
                cpu,
                gpu,
                latency,
                transfers,
            };
            assert_eq!(times.when_shared(gpus), expected, "{times:?} with {gpus}");
        }
    }

    #[test]
    fn a_gpu_takes_what_lets_all_devices_finish_together() {
        for (left, own_rate, others_rate, expected) in [
            (1_000_000, 1e6, 0.0, 1_000_000),
            (1_000_000, 1e6, 1e6, 250_000),
            (100_000, 1e6, 1e6, 37_500),
            (6000, 1e6, 1e6, 3000),
            (1500, 1e6, 1e6, 500),
            (1500, 1e3, 1e6, 0),
        ] {
            let appetite = Appetite {
                left,
                lanes: 1000,
                own_rate,
                others_rate,
            };
            assert_eq!(appetite.slice(), expected, "{appetite:?}");
        }
    }
}
