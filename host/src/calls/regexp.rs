//! Matching regular expressions. Every call starts with the pattern's text and its flag bits, and
//! each thread keeps the patterns that it has compiled.

mod backtrack;
mod case;
mod characters;
mod steps;

use super::{Arguments, HostCall, Reply};
use backtrack::Backtracker;
use characters::{compile_between, pattern_points, splits_pair};
use lateral_vm_shader::value::Value;
use regress::{Flags, Match, Regex};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("regExpProblem", problem),
    HostCall::pure("regExpMatch", match_one),
    HostCall::pure("regExpMatchAll", match_all),
];

// The bits of `REGEXP_FLAG_LETTERS` in the built-ins.
const IGNORE_CASE: u8 = 4;
const MULTILINE: u8 = 8;
const DOT_ALL: u8 = 16;
const UNICODE: u8 = 32;
const UNICODE_SETS: u8 = 64;
const STICKY: u8 = 128;

/// A script can make any number of patterns, so a full cache is emptied.
const CACHED_SOURCES: usize = 2048;

thread_local! {
    /// For each source, one pattern for each set of flags.
    static CACHE: RefCell<FxHashMap<Box<[u16]>, Vec<Pattern>>> = RefCell::default();
}

struct Pattern {
    flags: u8,
    regex: Regex,
    /// `regress` can only search. For a sticky pattern this is `(?=pattern)|[^]`, which gives an
    /// answer at the first place it tries: an empty match if the pattern matches there.
    gate: Option<Regex>,
    /// If present, it matches in place of `regex`.
    backtracker: Option<Backtracker>,
    /// With their groups' numbers, which `regress` mixes up inside a lookbehind.
    names: Vec<(String, usize)>,
}

impl Pattern {
    fn compile(source: &[u16], flags: u8) -> Result<Self, regress::Error> {
        let by_code_point = flags & (UNICODE | UNICODE_SETS) != 0;
        let mut options = Flags {
            icase: flags & IGNORE_CASE != 0,
            multiline: flags & MULTILINE != 0,
            dot_all: flags & DOT_ALL != 0,
            unicode: by_code_point,
            unicode_sets: flags & UNICODE_SETS != 0,
            no_opt: false,
        };
        let mut points = pattern_points(source, by_code_point);
        let mut regex = compile_between("", &points, "", options)?;
        let backtracker = Backtracker::new(&points, options);
        let reading = backtracker.as_ref().map(|it| &it.reading);
        let names = reading.map(|reading| reading.names.clone());
        if let Some(reading) = reading.filter(|_| options.icase) {
            points.clone_from(&reading.respelled);
            options.icase = by_code_point;
            regex = compile_between("", &points, "", options)?;
        }
        Ok(Self {
            flags,
            regex,
            gate: (flags & STICKY != 0)
                .then(|| compile_between("(?=", &points, ")|[^]", options))
                .transpose()?,
            backtracker: backtracker.filter(|it| it.reading.misleads_library),
            names: names.unwrap_or_default(),
        })
    }

    fn by_code_point(&self) -> bool {
        self.flags & (UNICODE | UNICODE_SETS) != 0
    }

    /// Whether `index` is inside what the pattern takes to be one character.
    fn splits_character(&self, text: &[u16], index: usize) -> bool {
        self.by_code_point() && splits_pair(text, index)
    }

    fn find(&self, text: &[u16], start: usize) -> Option<Match> {
        if start > text.len() {
            return None;
        }
        let start = start - usize::from(self.splits_character(text, start));
        if let Some(backtracker) = &self.backtracker {
            let is_sticky = self.flags & STICKY != 0;
            let last_start = if is_sticky { start } else { text.len() };
            return backtracker.find(text, start..last_start + 1);
        }
        let run = |regex: &Regex| match self.by_code_point() {
            true => regex.find_from_utf16(text, start).next(),
            false => regex.find_from_ucs2(text, start).next(),
        };
        match &self.gate {
            Some(gate) if !run(gate)?.range.is_empty() => None,
            _ => run(&self.regex),
        }
    }

    fn find_all(&self, text: &[u16]) -> Reply {
        if self.gate.is_some() || self.backtracker.is_some() {
            self.describe(std::iter::successors(self.find(text, 0), |last| {
                let next = last.end() + usize::from(last.range.is_empty());
                self.find(text, next + usize::from(self.splits_character(text, next)))
            }))
        } else if self.by_code_point() {
            self.describe(self.regex.find_from_utf16(text, 0))
        } else {
            self.describe(self.regex.find_from_ucs2(text, 0))
        }
    }

    /// The block that `regexp/find.js` describes, or `null` for no matches.
    fn describe(&self, mut matches: impl Iterator<Item = Match>) -> Reply {
        let Some(first) = matches.next() else {
            return Reply::NULL;
        };
        let stride = 2 * (first.captures.len() + 1);
        let mut words = Vec::with_capacity(2 + stride);
        words.extend([int(stride), self.group_names()]);
        for found in std::iter::once(first).chain(matches) {
            for group in found.groups() {
                words.extend(group.map_or([NOT_FOUND; 2], |span| [int(span.start), int(span.end)]));
            }
        }
        Reply::List(words)
    }

    /// Each name followed by the number of its group, or `undefined` if there are no names.
    fn group_names(&self) -> Reply {
        if self.names.is_empty() {
            return Reply::UNDEFINED;
        }
        let names = self.names.iter();
        let words = names.flat_map(|(name, group)| [Reply::string(name), int(*group)]);
        Reply::List(words.collect())
    }
}

fn with_pattern(
    arguments: &dyn Arguments,
    run: impl FnOnce(&Pattern) -> Reply,
) -> Result<Reply, regress::Error> {
    let (source, flags) = (arguments.text(0), arguments.number(1) as u8);
    CACHE.with_borrow_mut(|cache| {
        let variants = cache.get(source).map_or(&[][..], Vec::as_slice);
        if let Some(pattern) = variants.iter().find(|pattern| pattern.flags == flags) {
            return Ok(run(pattern));
        }
        let pattern = Pattern::compile(source, flags)?;
        let reply = run(&pattern);
        if cache.len() >= CACHED_SOURCES {
            cache.clear();
        }
        cache.entry(source.into()).or_default().push(pattern);
        Ok(reply)
    })
}

/// Runs a pattern that the parser or `regExpProblem` has accepted.
fn run_checked(arguments: &dyn Arguments, run: impl FnOnce(&Pattern) -> Reply) -> Reply {
    with_pattern(arguments, run).unwrap_or(Reply::NULL)
}

fn int(value: usize) -> Reply {
    Reply::Value(Value::int(value as i32))
}

const NOT_FOUND: Reply = Reply::Value(Value::int(-1));

/// `(source, flags)`: why the pattern is invalid, or `undefined`.
fn problem(arguments: &dyn Arguments) -> Reply {
    with_pattern(arguments, |_| Reply::UNDEFINED)
        .unwrap_or_else(|error| Reply::string(node_wording(&error.text)))
}

/// `(source, flags, text, start)`: the first match from `start` on.
fn match_one(arguments: &dyn Arguments) -> Reply {
    let start = arguments.number(3) as usize;
    run_checked(arguments, |pattern| {
        pattern.describe(pattern.find(arguments.text(2), start).into_iter())
    })
}

/// `(source, flags, text)`: the matches that a global search finds.
fn match_all(arguments: &dyn Arguments) -> Reply {
    run_checked(arguments, |pattern| pattern.find_all(arguments.text(2)))
}

/// What node calls the same mistake.
fn node_wording(problem: &str) -> &str {
    const WORDINGS: &[(&str, &str)] = &[
        ("Unbalanced parenthesis", "Unterminated group"),
        ("Unbalanced bracket", "Unterminated character class"),
        ("Invalid atom character", "Nothing to repeat"),
        ("Quantifier not allowed here", "Nothing to repeat"),
        ("Invalid braced quantifier", "Nothing to repeat"),
        (
            "Invalid quantifier",
            "numbers out of order in {} quantifier",
        ),
        (
            "Range values reversed",
            "Range out of order in character class",
        ),
        ("Invalid character range", "Invalid character class"),
        ("Incomplete escape", "\\ at end of pattern"),
        ("Invalid character escape", "Invalid escape"),
        ("Invalid unicode escape", "Invalid Unicode escape"),
        ("Invalid group modifier", "Invalid group"),
        (
            "Invalid token at named capture",
            "Invalid capture group name",
        ),
        (
            "Backreference to invalid named",
            "Invalid named capture referenced",
        ),
    ];
    let known = WORDINGS
        .iter()
        .find(|(start, _)| problem.starts_with(start));
    known.map_or(problem, |&(_, wording)| wording)
}
