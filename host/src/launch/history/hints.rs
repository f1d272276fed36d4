//! What a script's earlier runs have learnt, kept in the cache. A hint only steers what is tried and
//! where. Every launch is checked all the same, so a stale one costs time and nothing else.

use super::corrections::Corrections;
use super::precedent::LastingPlan;
use super::profiles::Profiles;
use crate::gpu::DiskCache;
use crate::launch::execute::room::Room;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, Hash};

const KIND: &str = "hints";
/// A script keeps those of this many different lists of arguments.
const MAX_RUNS: usize = 8;
/// What did not pay is tried again after this many runs, or after one that takes this many times longer.
const LIFETIME: u32 = 16;
const GROWTH_FACTOR: f64 = 1.5;
/// A score stays within this distance of zero.
const FULL_SCORE: i8 = 2;

/// How a site has fared in one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Untried,
    /// Lanes ran most of it, and the spine was no quicker.
    Split,
    /// It stayed on the spine for a reason that depends on timing.
    Lost,
    /// It failed its rehearsals, or was too short.
    Refused,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SiteHint {
    /// It rises with each run that splits the loop, and falls with each that tries in vain.
    score: i8,
    /// The largest gap between its counter and its bound.
    pub longest_gap: u32,
    /// What its launches took when it was last split.
    pub split_seconds: f64,
    pub has_used_gpu: bool,
    pub corrections: Corrections,
    pub room: Room,
    pub strays: bool,
    pub needs_functions: bool,
    /// Of its first launch.
    pub plan: Option<LastingPlan>,
    pub profiles: Profiles,
}

/// When `--device auto` should open the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opening {
    #[default]
    WhenWanted,
    AtStart,
    /// It saved less than it cost, even from the start.
    Never,
}

/// What a run with certain arguments leaves for the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lessons {
    pub sites: FxHashMap<u64, SiteHint>,
    pub opening: Opening,
    /// The sizes that the GPU's buffers have reached.
    pub buffer_bytes: Vec<u64>,
    /// How many pages came back from the GPU.
    pub fetched_pages: u32,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct Run {
    arguments: u64,
    age: u32,
    lessons: Lessons,
}

pub struct Hints {
    cache: DiskCache,
    key: u64,
    /// This run first, with what it started from, and then the others from the latest.
    runs: Vec<Run>,
}

impl SiteHint {
    pub fn has_split(&self) -> bool {
        self.score > 0
    }

    pub fn is_hopeless(&self) -> bool {
        self.score == -FULL_SCORE
    }

    pub fn note(&mut self, fate: Fate) {
        self.score = match fate {
            Fate::Untried => self.score,
            Fate::Split => FULL_SCORE,
            Fate::Lost => self.score - 1,
            Fate::Refused => self.score - FULL_SCORE,
        }
        .max(-FULL_SCORE);
    }
}

impl Lessons {
    /// Drops all that would keep something from being tried.
    fn forgive(&mut self) {
        for site in self.sites.values_mut() {
            (site.score, site.room, site.strays) = (site.score.max(0), Room::default(), false);
            site.needs_functions = false;
            if !site.has_used_gpu {
                site.corrections.gpu = Default::default();
            }
        }
        if self.opening == Opening::Never {
            self.opening = Opening::WhenWanted;
        }
    }

    /// Keeps only what does not depend on the size of the work.
    fn for_other_arguments(&self) -> Self {
        let keep = |(&id, site): (&u64, &SiteHint)| {
            let hint = SiteHint {
                needs_functions: site.needs_functions,
                ..SiteHint::default()
            };
            (id, hint)
        };
        Self {
            sites: self.sites.iter().map(keep).collect(),
            ..Self::default()
        }
    }
}

impl Hints {
    /// `key` holds the script, and all the settings that change how it runs.
    pub fn load(key: impl Hash, arguments: &[String]) -> Self {
        let cache = DiskCache::for_user(env!("LATERAL_BUILD"));
        let key = FxBuildHasher.hash_one(key);
        let stored = cache.load(KIND, key);
        let runs = stored.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let runs = start_run(runs.unwrap_or_default(), FxBuildHasher.hash_one(arguments));
        Self { cache, key, runs }
    }

    pub fn earlier(&self) -> &Lessons {
        &self.runs[0].lessons
    }

    pub fn store(mut self, lessons: Lessons) {
        self.runs[0].end(lessons);
        if let Ok(bytes) = postcard::to_stdvec(&self.runs) {
            self.cache.store(KIND, self.key, &bytes);
        }
    }
}

fn start_run(mut runs: Vec<Run>, arguments: u64) -> Vec<Run> {
    let run = match runs.iter().position(|it| it.arguments == arguments) {
        Some(index) => runs.remove(index),
        None => Run {
            arguments,
            age: 0,
            lessons: (runs.first())
                .map_or_else(Lessons::default, |it| it.lessons.for_other_arguments()),
        },
    };
    runs.insert(0, run);
    runs.truncate(MAX_RUNS);
    runs
}

impl Run {
    fn end(&mut self, mut lessons: Lessons) {
        let has_grown = self.age > 0 && lessons.seconds > self.lessons.seconds * GROWTH_FACTOR;
        self.age += 1;
        if has_grown || self.age == LIFETIME {
            lessons.forgive();
            self.age = 0;
        }
        self.lessons = lessons;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Fate::*;

    fn after(fates: &[Fate]) -> SiteHint {
        let mut hint = SiteHint::default();
        fates.iter().for_each(|&fate| hint.note(fate));
        hint
    }

    fn hopeless(seconds: f64) -> Lessons {
        Lessons {
            sites: [(7, after(&[Refused]))].into_iter().collect(),
            opening: Opening::Never,
            seconds,
            ..Lessons::default()
        }
    }

    fn holds_back(run: &Run) -> bool {
        run.lessons.sites[&7].is_hopeless() || run.lessons.opening == Opening::Never
    }

    #[test]
    fn one_unlucky_run_does_not_condemn_a_site() {
        for (fates, has_split, is_hopeless) in [
            (&[Refused][..], false, true),
            (&[Lost], false, false),
            (&[Lost, Lost], false, true),
            (&[Lost, Split], true, false),
            (&[Split, Lost], true, false),
            (&[Split, Refused], false, false),
            (&[Refused, Untried, Lost], false, true),
        ] {
            let hint = after(fates);
            assert_eq!(
                (hint.has_split(), hint.is_hopeless()),
                (has_split, is_hopeless),
                "{fates:?}"
            );
        }
    }

    #[test]
    fn what_did_not_pay_is_tried_again_in_time() {
        let run = &mut start_run(Vec::new(), 1)[0];
        for number in 1..=LIFETIME {
            run.end(hopeless(1.0));
            assert_eq!(holds_back(run), number < LIFETIME);
        }
    }

    #[test]
    fn a_longer_run_or_other_arguments_give_it_another_chance() {
        let mut runs = start_run(Vec::new(), 1);
        runs[0].end(hopeless(1.0));
        let runs = start_run(runs, 2);
        assert!(!holds_back(&runs[0]));
        let run = &mut start_run(runs, 1)[0];
        assert!(holds_back(run));
        run.end(hopeless(2.0));
        assert!(!holds_back(run));
    }
}
