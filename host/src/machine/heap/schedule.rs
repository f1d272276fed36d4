//! When the collections of each generation are due. All sizes are in pages.

/// The nursery starts small enough to stay in a core's cache.
const MIN_NURSERY: u32 = 256;
const MAX_NURSERY: u32 = 8192;
/// It doubles when a collection visits more than this share of its size.
const GROW_SHARE: u32 = 16;
/// It halves when a collection visits less than this share.
const SHRINK_SHARE: u32 = 128;
/// The old generation grows by at least this much between full collections.
const MIN_GROWTH: u32 = 2048;
/// A full collection may need as much again for its copies, but large cells are never copied.
const MAX_IN_USE: u32 = 1 << 19;

pub struct Schedule {
    /// The size of the young generation at which a minor collection is due.
    pub nursery: u32,
    /// The size of the old generation at which a full collection is due.
    pub full_at: u32,
    pub max_in_use: u32,
    /// Whether a GPU has been opened, which needs every small cell again after a full collection.
    pub is_mirrored: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            nursery: MIN_NURSERY,
            full_at: MIN_GROWTH,
            max_in_use: MAX_IN_USE,
            is_mirrored: false,
        }
    }
}

impl Schedule {
    pub fn limit_to(&mut self, pages: u64) {
        self.max_in_use = pages.min(self.max_in_use.into()) as u32;
        self.full_at = self.full_at.min(self.max_in_use);
    }

    /// `visited` counts roots and survivors. A larger nursery makes both rarer for each cell made.
    pub fn after_minor(&mut self, visited: u32) {
        if visited > self.nursery / GROW_SHARE {
            self.nursery = (self.nursery * 2).min(MAX_NURSERY);
        } else if visited < self.nursery / SHRINK_SHARE {
            self.nursery = (self.nursery / 2).max(MIN_NURSERY);
        }
    }

    /// Lets the old generation double before the next full collection.
    pub fn after_full(&mut self, live: u32) {
        self.full_at = 0;
        self.expect_survivors(live);
    }

    /// Puts the next full collection no sooner than if one had just found this much alive.
    pub fn expect_survivors(&mut self, live: u32) {
        let least = MIN_GROWTH * if self.is_mirrored { 6 } else { 1 };
        let due = (live + live.max(least)).min(self.max_in_use);
        self.full_at = self.full_at.max(due);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nursery_follows_what_survives_within_its_bounds() {
        let mut schedule = Schedule::default();
        for (visited, settles_at) in [(MAX_NURSERY, MAX_NURSERY), (0, MIN_NURSERY), (40, 1024)] {
            (0..20).for_each(|_| schedule.after_minor(visited));
            assert_eq!(schedule.nursery, settles_at);
        }
    }

    #[test]
    fn survivors_put_off_a_full_collection_once_and_not_past_the_limit() {
        let mut schedule = Schedule::default();
        for _ in 0..2 {
            schedule.expect_survivors(2 * MIN_GROWTH);
            assert_eq!(schedule.full_at, 4 * MIN_GROWTH);
        }
        schedule.limit_to(100);
        schedule.expect_survivors(MIN_GROWTH);
        assert_eq!(schedule.full_at, 100);
    }
}
