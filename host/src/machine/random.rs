//! The keys of `Math.random`'s streams.

use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::word;

/// The key of one stream, from which those of the following ones count.
#[derive(Clone, Copy, Default)]
pub struct StreamKey(u64);

impl StreamKey {
    /// Different loops have different `owner`s.
    pub fn new(seed: u64, owner: u64) -> Self {
        let hashed = |number| fastrand::Rng::with_seed(number).u64(..);
        Self(hashed(hashed(seed) ^ owner))
    }

    pub fn after(self, streams: u64) -> Self {
        Self(
            self.0
                .wrapping_add(streams.wrapping_mul(word(RANDOM_STEP_HIGH, RANDOM_STEP_LOW))),
        )
    }

    pub fn set_in(self, parameters: Parameters) -> Parameters {
        Parameters {
            random_key_high: (self.0 >> 32) as u32,
            random_key_low: self.0 as u32,
            ..parameters
        }
    }
}

impl super::thread::Thread {
    /// Makes the spine draw from the stream that the turn counter at this address counts to.
    pub fn follow_streams(&mut self, key: StreamKey, counter: u32) {
        self.set_parameters(&Parameters {
            random_counter: counter,
            ..key.set_in(self.parameters)
        });
        self.set_row(ROW_STREAM_PART, NO_STREAM);
    }
}
