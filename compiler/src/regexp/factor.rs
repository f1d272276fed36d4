//! Turns alternatives into a trie, so that a list of words is not tried word by word.

use super::set::CharSet;
use super::tree::Term;

/// Each level of a trie nests one choice in another, and the later passes recurse. So tries have few
/// levels, and are made only inside few groups.
const MAX_DEPTH: u32 = 12;

/// Terms that match the first of the alternatives that fits. They are inside `depth` groups.
pub fn choice(alternatives: Vec<Vec<Term>>, depth: u32, is_backward: bool) -> Vec<Term> {
    let is_plain = is_backward || depth > MAX_DEPTH;
    factored(alternatives, if is_plain { 0 } else { MAX_DEPTH })
}

fn factored(mut alternatives: Vec<Vec<Term>>, depth: u32) -> Vec<Term> {
    if depth > 0 && alternatives.len() > 1 {
        let families = by_first_unit(alternatives).into_iter();
        alternatives = families.map(|family| joined(family, depth)).collect();
    }
    alternatives.dedup_by(|next, kept| match (&mut kept[..], &next[..]) {
        ([Term::Unit(set)], [Term::Unit(other)]) | ([Term::Point(set)], [Term::Point(other)]) => {
            *set = set.union(other);
            true
        }
        _ => false,
    });
    match alternatives.len() {
        1 => alternatives.remove(0),
        _ => vec![Term::Choice(alternatives)],
    }
}

/// Gathers those that start alike. One may only overtake others that cannot match where it does.
fn by_first_unit(alternatives: Vec<Vec<Term>>) -> Vec<Vec<Vec<Term>>> {
    let mut families: Vec<Vec<Vec<Term>>> = Vec::new();
    // The families from `first_open` on start with disjoint sets, whose union is `taken`.
    let (mut first_open, mut taken) = (0, CharSet::default());
    for terms in alternatives {
        let Some(Term::Unit(set)) = terms.first() else {
            families.push(vec![terms]);
            (first_open, taken) = (families.len(), CharSet::default());
            continue;
        };
        if taken.is_disjoint(set) {
            taken = taken.union(set);
        } else {
            let mut open = families[first_open..].iter_mut().rev();
            if let Some(family) = open.find(|family| family[0][0] == terms[0]) {
                family.push(terms);
                continue;
            }
            (first_open, taken) = (families.len(), set.clone());
        }
        families.push(vec![terms]);
    }
    families
}

/// The units with which they all start, and then a choice among the rest.
fn joined(mut family: Vec<Vec<Term>>, depth: u32) -> Vec<Term> {
    if family.len() == 1 {
        return family.remove(0);
    }
    let is_shared = |&(at, term): &(usize, &Term)| {
        matches!(term, Term::Unit(_)) && family.iter().all(|it| it.get(at) == Some(term))
    };
    let length = family[0].iter().enumerate().take_while(is_shared).count();
    let rests = family.iter_mut().map(|it| it.split_off(length)).collect();
    let mut terms = family.swap_remove(0);
    terms.extend(factored(rests, depth - 1));
    terms
}
