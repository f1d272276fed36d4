//! Reads the `.grammar` files. `README.md` describes their notation.

use std::collections::HashMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

/// The columns before an alternative's text, which hold its weight.
const GUTTER: usize = 4;

pub enum Piece {
    Text(String),
    Rule(String),
    Range(RangeInclusive<u32>),
    Local(String),
    Pick(String),
    Each(String),
    Let { local: String, rule: String },
    Add { local: String, kinds: Vec<String> },
    Hide(Vec<String>),
    Need(String),
    Repeat(RangeInclusive<u32>, String),
}

pub struct Alternative {
    pub weight: u32,
    pub lines: Vec<Vec<Piece>>,
}

#[derive(Default)]
pub struct Rule {
    pub alternatives: Vec<Alternative>,
    /// A group of rules, and how deep they may nest before only the first alternative is taken.
    pub depth: Option<(String, u32)>,
    /// Whether the names that it adds stay in scope after it.
    pub declares: bool,
    /// Whether it is a list of words, of which no program leaves any out.
    pub is_list: bool,
}

pub struct Grammar(HashMap<String, Rule>);

impl Alternative {
    /// The kinds of name that must be in scope already.
    pub fn needs(&self) -> Vec<&str> {
        let (mut needed, mut added) = (Vec::new(), Vec::new());
        for piece in self.lines.iter().flatten() {
            match piece {
                Piece::Add { kinds, .. } => added.extend(kinds),
                Piece::Pick(kind) | Piece::Need(kind) if !added.contains(&kind) => {
                    needed.push(kind.as_str());
                }
                _ => {}
            }
        }
        needed
    }
}

impl Grammar {
    pub fn read(folder: &Path) -> Self {
        let mut grammar = Self(HashMap::new());
        for entry in fs::read_dir(folder).expect("the grammar's folder exists") {
            let path = entry.expect("the folder can be listed").path();
            if path.extension().is_some_and(|ending| ending == "grammar") {
                grammar.add_rules(&fs::read_to_string(path).expect("the grammar can be read"));
            }
        }
        grammar
    }

    pub fn rule(&self, name: &str) -> &Rule {
        let rule = self.0.get(name);
        rule.unwrap_or_else(|| panic!("the grammar has no rule `{name}`"))
    }

    fn add_rules(&mut self, text: &str) {
        let mut lines = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .peekable();
        while let Some(header) = lines.next() {
            let (name, mut rule) = parse_header(header);
            while let Some(line) = lines.next_if(|line| line.starts_with(' ')) {
                let (gutter, text) = line.split_at(GUTTER);
                if !gutter.trim().is_empty() {
                    rule.alternatives.push(Alternative {
                        weight: number(gutter.trim()),
                        lines: Vec::new(),
                    });
                }
                let current = rule.alternatives.last_mut().expect("a weight comes first");
                current.lines.push(parse_line(text));
            }
            let earlier = self.0.insert(name.to_owned(), rule);
            assert!(earlier.is_none(), "the grammar has two rules `{name}`");
        }
    }
}

fn parse_header(header: &str) -> (&str, Rule) {
    let words: Vec<&str> = header.split_whitespace().collect();
    let mut rule = Rule::default();
    match &words[1..] {
        [] => {}
        ["declares"] => rule.declares = true,
        ["depth", group, limit] => rule.depth = Some(((*group).to_owned(), number(limit))),
        ["=", choices @ ..] => {
            let alternative = |choice: &&str| Alternative {
                weight: 1,
                lines: vec![parse_line(choice)],
            };
            rule.is_list = true;
            rule.alternatives = choices.iter().map(alternative).collect();
        }
        _ => panic!("bad header of a rule: {header}"),
    }
    (words[0].trim_end_matches(':'), rule)
}

fn number(text: &str) -> u32 {
    text.parse()
        .unwrap_or_else(|_| panic!("`{text}` in the grammar is not a number"))
}

fn range(text: &str) -> RangeInclusive<u32> {
    let (low, high) = text.split_once("..").expect("a range has two ends");
    number(low)..=number(high)
}

fn parse_directive(text: &str) -> Piece {
    let owned = |words: &[&str]| words.iter().copied().map(str::to_owned).collect();
    match text.split(' ').collect::<Vec<_>>()[..] {
        ["let", local, rule] => Piece::Let {
            local: local.to_owned(),
            rule: rule.to_owned(),
        },
        ["add", local, ref kinds @ ..] => Piece::Add {
            local: local.to_owned(),
            kinds: owned(kinds),
        },
        ["hide", ref kinds @ ..] => Piece::Hide(owned(kinds)),
        ["need", kind] => Piece::Need(kind.to_owned()),
        [times, rule] => Piece::Repeat(range(times), rule.to_owned()),
        [ends] => Piece::Range(range(ends)),
        _ => panic!("bad directive in the grammar: {text}"),
    }
}

/// Takes a name from the start of `text`, and returns the rest too.
fn named(text: &str, piece: fn(String) -> Piece) -> (Piece, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphabetic() && c != '_');
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    (piece(name.to_owned()), rest)
}

fn parse_line(mut line: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while !line.is_empty() {
        let (piece, rest) = match line.as_bytes() {
            [b'@', b'{', ..] => {
                let (inside, rest) = line[2..].split_once('}').expect("a directive is closed");
                (parse_directive(inside), rest)
            }
            [b'@', b'?', ..] => named(&line[2..], Piece::Pick),
            [b'@', b'*', ..] => named(&line[2..], Piece::Each),
            [b'@', ..] => named(&line[1..], Piece::Rule),
            [b'$', b'a'..=b'z', ..] => named(&line[1..], Piece::Local),
            _ => {
                let mark = line.match_indices(['@', '$']).find(|&(at, _)| at > 0);
                let (text, rest) = line.split_at(mark.map_or(line.len(), |(at, _)| at));
                (Piece::Text(text.to_owned()), rest)
            }
        };
        pieces.push(piece);
        line = rest;
    }
    pieces
}
