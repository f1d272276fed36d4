//! Turns a seed into a program, by expanding the grammar's rule `program`.

use super::grammar::{Alternative, Grammar, Piece};
use fastrand::Rng;
use std::collections::HashMap;

/// The shares of a rule's alternatives that a program may leave out. A program with few features
/// combines them often, and is less likely to have one that keeps its loops in the interpreter.
const OMITTED_PERCENT: [u32; 4] = [0, 40, 65, 85];

type Locals<'a> = HashMap<&'a str, String>;

struct Expander<'a> {
    grammar: &'a Grammar,
    random: Rng,
    omitted_percent: u32,
    omitted: HashMap<(&'a str, usize), bool>,
    depths: HashMap<&'a str, u32>,
    /// Kinds and names, innermost last. `None` hides the earlier names of its kind.
    scope: Vec<(&'a str, Option<String>)>,
    names_made: u32,
}

pub fn program(grammar: &Grammar, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut expander = Expander {
        grammar,
        omitted_percent: random.choice(OMITTED_PERCENT).expect("there are shares"),
        random,
        omitted: HashMap::new(),
        depths: HashMap::new(),
        scope: Vec::new(),
        names_made: 0,
    };
    expander.expand("program") + "\n"
}

impl<'a> Expander<'a> {
    /// Innermost first.
    fn visible(&self, kind: &str) -> impl Iterator<Item = &String> {
        let of_kind = self.scope.iter().filter(move |entry| entry.0 == kind);
        of_kind.rev().map_while(|entry| entry.1.as_ref())
    }

    /// Favours inner names, so that what a statement computes is soon used.
    fn pick(&mut self, kind: &str) -> String {
        let mut names: Vec<String> = self.visible(kind).cloned().collect();
        assert!(!names.is_empty(), "no `{kind}` is in scope");
        let mut index = || self.random.usize(..names.len());
        let index = index().min(index());
        names.swap_remove(index)
    }

    fn weighted(&mut self, among: &[(usize, &Alternative)]) -> Option<usize> {
        let tickets: Vec<usize> = among
            .iter()
            .flat_map(|&(index, each)| std::iter::repeat_n(index, each.weight as usize))
            .collect();
        self.random.choice(tickets)
    }

    /// The first alternative keeps its share when others are left out, and so programs their size.
    fn choose(&mut self, name: &'a str) -> usize {
        let rule = self.grammar.rule(name);
        let alternatives = rule.alternatives.iter();
        let in_scope = |kind: &&str| self.visible(kind).next().is_some();
        let mut possible: Vec<_> = alternatives
            .enumerate()
            .filter(|(_, each)| each.needs().iter().all(in_scope))
            .collect();
        let chosen = self.weighted(&possible);
        let chosen = chosen.unwrap_or_else(|| panic!("no alternative of `{name}` fits its scope"));
        if chosen == 0 || rule.is_list {
            return chosen;
        }
        possible.retain(|&(index, _)| {
            let decide = || self.random.u32(..100) < self.omitted_percent;
            index > 0 && !*self.omitted.entry((name, index)).or_insert_with(decide)
        });
        self.weighted(&possible).unwrap_or(chosen)
    }

    fn expand(&mut self, name: &'a str) -> String {
        let rule = self.grammar.rule(name);
        let (outer_depths, outer_names) = (self.depths.clone(), self.scope.len());
        let is_too_deep = rule.depth.as_ref().is_some_and(|(group, limit)| {
            let depth = self.depths.entry(group).or_default();
            *depth += 1;
            *depth > *limit
        });
        let chosen = if is_too_deep { 0 } else { self.choose(name) };
        let mut locals = Locals::new();
        let mut lines = Vec::new();
        for pieces in &rule.alternatives[chosen].lines {
            let line = self.line(pieces, &mut locals);
            if !line.trim().is_empty() {
                lines.push(line);
            }
        }
        self.depths = outer_depths;
        if !rule.declares {
            self.scope.truncate(outer_names);
        }
        lines.join("\n")
    }

    fn line(&mut self, pieces: &'a [Piece], locals: &mut Locals<'a>) -> String {
        let mut line = String::new();
        for (index, piece) in pieces.iter().enumerate() {
            if let Piece::Each(kind) = piece {
                let rest = self.line(&pieces[index + 1..], locals);
                let copy = |name| format!("{line}{name}{rest}");
                return self.visible(kind).map(copy).collect::<Vec<_>>().join("\n");
            }
            let indent = line.len() - line.trim_start().len();
            let line_break = format!("\n{:indent$}", "");
            line += &self.piece(piece, locals).replace('\n', &line_break);
        }
        line
    }

    fn local(&mut self, local: &'a str, locals: &mut Locals<'a>) -> String {
        let fresh = || {
            self.names_made += 1;
            format!("{local}{}", self.names_made)
        };
        locals.entry(local).or_insert_with(fresh).clone()
    }

    fn piece(&mut self, piece: &'a Piece, locals: &mut Locals<'a>) -> String {
        match piece {
            Piece::Text(text) => return text.clone(),
            Piece::Rule(name) => return self.expand(name),
            Piece::Range(range) => return self.random.u32(range.clone()).to_string(),
            Piece::Local(local) => return self.local(local, locals),
            Piece::Pick(kind) => return self.pick(kind),
            Piece::Repeat(times, name) => {
                let times = self.random.u32(times.clone());
                let copies: Vec<String> = (0..times).map(|_| self.expand(name)).collect();
                return copies.join("\n");
            }
            Piece::Let { local, rule } => {
                locals.insert(local, self.expand(rule));
            }
            Piece::Add { local, kinds } => {
                let name = self.local(local, locals);
                let entries = kinds.iter().map(|kind| (kind.as_str(), Some(name.clone())));
                self.scope.extend(entries);
            }
            Piece::Hide(kinds) => {
                let entries = kinds.iter().map(|kind| (kind.as_str(), None));
                self.scope.extend(entries);
            }
            Piece::Need(_) | Piece::Each(_) => {}
        }
        String::new()
    }
}
