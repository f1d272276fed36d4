//! A parsed pattern. The flags `i`, `m` and `s` are already spelled out in it.

use super::set::CharSet;
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// The most turns of a repeat that has no limit.
pub const UNLIMITED: u32 = u32::MAX;

pub struct Pattern {
    pub terms: Vec<Term>,
    /// The whole match is not counted.
    pub group_count: u32,
    /// The number of each named group.
    pub names: IndexMap<String, u32>,
    pub has_backreferences: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// One UTF-16 unit of the set.
    Unit(CharSet),
    /// One code point of the set, which may take two units.
    Point(CharSet),
    Choice(Vec<Vec<Term>>),
    Group(u32, Vec<Term>),
    Repeat(Repeat),
    Look(Look),
    Backreference {
        group: u32,
        ignores_case: bool,
    },
    Start {
        is_multiline: bool,
    },
    End {
        is_multiline: bool,
    },
    WordBoundary {
        is_negated: bool,
        is_folded: bool,
    },
}

impl Term {
    /// The unit, if it matches just that one.
    pub fn as_unit(&self) -> Option<u16> {
        match self {
            Self::Unit(set) => set.as_single()?.try_into().ok(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub body: Vec<Term>,
    pub least: u32,
    pub most: u32,
    pub is_lazy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    pub body: Vec<Term>,
    pub is_behind: bool,
    pub is_negated: bool,
}

/// What a class or an escape such as `\d` matches.
#[derive(Default)]
pub struct Class {
    pub set: CharSet,
    /// None of them has exactly one character.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Class {
    fn from(set: CharSet) -> Self {
        let strings = BTreeSet::new();
        Self { set, strings }
    }
}
