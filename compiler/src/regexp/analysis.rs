//! What is known of terms before they run. It decides where a matcher need not backtrack.

use super::set::{CharSet, POINT_COUNT};
use super::tree::{Term, UNLIMITED};
use std::ops::{BitAnd, BitOr};
use std::sync::LazyLock;

/// A coarse set of what may come next in the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Next {
    ascii: u128,
    others: u8,
}

const OTHER_SPACE: u8 = 1;
const OTHER_NON_SPACE: u8 = 2;
const END_OF_TEXT: u8 = 4;

/// The characters beyond ASCII that `\s` matches, and those that it does not.
static OTHERS: LazyLock<[CharSet; 2]> = LazyLock::new(|| {
    let (others, spaces) = (CharSet::range(128, POINT_COUNT - 1), CharSet::spaces());
    [others.intersection(&spaces), others.without(&spaces)]
});

impl Next {
    pub const NOTHING: Self = Self::new(0, 0);
    pub const ANYTHING: Self = Self::new(u128::MAX, OTHER_SPACE | OTHER_NON_SPACE | END_OF_TEXT);

    const fn new(ascii: u128, others: u8) -> Self {
        Self { ascii, others }
    }

    fn of(set: &CharSet) -> Self {
        let mut next = Self::NOTHING;
        for range in set.ranges().take_while(|range| range.start < 128) {
            next.ascii |= u128::MAX >> (128 - (range.end.min(128) - range.start)) << range.start;
        }
        if set.overlaps(128..POINT_COUNT) {
            for (others, bit) in OTHERS.iter().zip([OTHER_SPACE, OTHER_NON_SPACE]) {
                next.others |= if set.is_disjoint(others) { 0 } else { bit };
            }
        }
        next
    }

    pub fn is_disjoint(self, other: Self) -> bool {
        self & other == Self::NOTHING
    }

    /// A set that has all its units, unless it allows the end of the text.
    pub fn units(self) -> Option<CharSet> {
        let ascii = (0..128).filter(|unit| self.ascii >> unit & 1 != 0);
        let others = (self.others != 0).then_some(128..=POINT_COUNT - 1);
        let ranges = ascii.map(|unit| unit..=unit).chain(others);
        (self.others & END_OF_TEXT == 0).then(|| ranges.collect())
    }
}

impl BitOr for Next {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.ascii | other.ascii, self.others | other.others)
    }
}

impl BitAnd for Next {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::new(self.ascii & other.ascii, self.others & other.others)
    }
}

/// What must come next in the text for terms to match forwards.
#[derive(Clone, Copy)]
pub struct Lead {
    /// For a match that moves on.
    pub consuming: Next,
    /// For an empty match.
    pub empty: Next,
}

impl Lead {
    pub const UNKNOWN: Self = Self::new(Next::ANYTHING, Next::ANYTHING);

    const fn new(consuming: Next, empty: Next) -> Self {
        Self { consuming, empty }
    }

    /// What must come next for the terms to match, and then something that needs `next`.
    pub fn before(self, next: Next) -> Next {
        self.consuming | self.empty & next
    }

    pub fn of(terms: &[Term]) -> Self {
        let mut lead = Self::new(Next::NOTHING, Next::ANYTHING);
        for term in terms {
            let own = Self::of_term(term);
            lead = Self::new(lead.before(own.consuming), lead.empty & own.empty);
            if lead.empty == Next::NOTHING {
                break;
            }
        }
        lead
    }

    fn of_term(term: &Term) -> Self {
        let assertion = |next| Self::new(Next::NOTHING, next);
        let end = Next::new(0, END_OF_TEXT);
        match term {
            Term::Unit(set) | Term::Point(set) => Self::new(Next::of(set), Next::NOTHING),
            Term::Choice(alternatives) => {
                let leads = alternatives.iter().map(|terms| Self::of(terms));
                leads.fold(assertion(Next::NOTHING), |all, one| {
                    Self::new(all.consuming | one.consuming, all.empty | one.empty)
                })
            }
            Term::Group(_, body) => Self::of(body),
            Term::Repeat(repeat) if repeat.least > 0 => Self::of(&repeat.body),
            Term::Repeat(repeat) => Self::new(Self::of(&repeat.body).consuming, Next::ANYTHING),
            Term::Look(look) if !look.is_behind && !look.is_negated => {
                assertion(Self::of(&look.body).before(Next::ANYTHING))
            }
            Term::End { is_multiline } => assertion(match is_multiline {
                true => end | Next::of(&CharSet::line_ends()),
                false => end,
            }),
            Term::Look(_) | Term::Start { .. } | Term::WordBoundary { .. } => {
                assertion(Next::ANYTHING)
            }
            Term::Backreference { .. } => Self::UNKNOWN,
        }
    }
}

/// The fewest and the most units that the terms can match.
pub fn widths(terms: &[Term]) -> (u32, u32) {
    let each = terms.iter().map(|term| match term {
        Term::Unit(_) => (1, 1),
        Term::Point(_) => (1, 2),
        Term::Choice(alternatives) => {
            let each = alternatives.iter().map(|terms| widths(terms));
            each.fold((UNLIMITED, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)))
        }
        Term::Group(_, body) => widths(body),
        Term::Repeat(repeat) => {
            let (least, most) = widths(&repeat.body);
            let least = least.saturating_mul(repeat.least);
            (least, most.saturating_mul(repeat.most))
        }
        Term::Backreference { .. } => (0, UNLIMITED),
        _ => (0, 0),
    });
    each.fold((0, 0), |a, b| {
        (a.0.saturating_add(b.0), a.1.saturating_add(b.1))
    })
}

/// Whether it surely matches, wherever it is tried.
pub fn never_fails(term: &Term) -> bool {
    match term {
        Term::Choice(alternatives) => alternatives.iter().any(|it| it.iter().all(never_fails)),
        Term::Group(_, body) => body.iter().all(never_fails),
        Term::Repeat(repeat) => repeat.least == 0,
        _ => false,
    }
}

/// Whether each match has `anchor` as the term that `edge` picks, which is the first or the last.
pub fn is_anchored(terms: &[Term], edge: fn(&[Term]) -> Option<&Term>, anchor: &Term) -> bool {
    match edge(terms) {
        Some(Term::Choice(all)) => all.iter().all(|terms| is_anchored(terms, edge, anchor)),
        Some(Term::Group(_, body)) => is_anchored(body, edge, anchor),
        term => term == Some(anchor),
    }
}

/// The numbers of the groups in the terms.
pub fn groups_in(terms: &[Term]) -> Vec<u32> {
    let mut groups = Vec::new();
    for term in terms {
        match term {
            Term::Choice(all) => groups.extend(all.iter().flat_map(|terms| groups_in(terms))),
            Term::Group(group, body) => groups.extend(groups_in(body).into_iter().chain([*group])),
            Term::Repeat(repeat) => groups.extend(groups_in(&repeat.body)),
            Term::Look(look) => groups.extend(groups_in(&look.body)),
            _ => {}
        }
    }
    groups
}
