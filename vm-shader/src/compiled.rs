//! Completes the specialiser's segments to a module, with the parts of the kernel that they use.

use crate::kernel::{Processor, Variant};
use crate::lane::{FIRST_SEGMENT, FOLD_ADD_LOOSE};
use crate::numbers::{NumberForms, Operation};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// The entry point of a compiled module.
pub const ENTRY_POINT: &str = "compiled";

/// What the library needs to know about the segments.
pub struct Facts {
    pub segments: u32,
    /// The most stack slots that a frame and those inlined in it take.
    pub extent: u32,
    /// The most words that an exit allocates.
    pub exit_words: u32,
    pub allocates: bool,
    pub has_odd_nans: bool,
    pub is_inner: bool,
    /// The accumulator and the `FOLD_*` of each partial result. A loose sum has its register instead.
    pub partials: Vec<(u32, u32)>,
}

macro_rules! files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../kernel/compiled/", $name, ".wgsl"))),*) };
}

/// The kernel's top-level declarations, and where each is by its name.
struct Library {
    items: Vec<String>,
    by_name: HashMap<String, usize>,
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}

/// The operations on `Real`, which is the device's own double wherever it has one.
fn reals(forms: NumberForms) -> String {
    let (ty, from_bits, to_bits) = match forms {
        NumberForms::SOFT => ("u64", "bits", "double"),
        _ => ("f64", "bitcast<f64>(bits)", "bitcast<u64>(double)"),
    };
    let is_native = Operation::ALL[..Operation::FromI32 as usize]
        .iter()
        .all(|&it| forms.is_native(it));
    let mut text = format!(
        "alias Real = {ty};\nconst IS_ARITHMETIC_NATIVE = {is_native};\n\
         fn real(bits: u64) -> Real {{ return {from_bits}; }}\n\
         fn bits_of(double: Real) -> u64 {{ return {to_bits}; }}\n"
    );
    let (one, two) = (
        ("a: Real", "bits_of(a)"),
        ("a: Real, b: Real", "bits_of(a), bits_of(b)"),
    );
    for (names, (parameters, arguments), result, convert) in [
        ("add sub mul div", two, "Real", "real"),
        ("sqrt floor", one, "Real", "real"),
        ("less less_equal equal", two, "bool", ""),
    ] {
        for name in names.split(' ') {
            let _ = writeln!(
                text,
                "fn real_{name}({parameters}) -> {result} {{ return {convert}(float_{name}({arguments})); }}"
            );
        }
    }
    text
}

impl Library {
    fn new(variant: Variant) -> Self {
        let device = if variant.processor == Processor::Cpu {
            files!("cpu")
        } else {
            files!("gpu")
        };
        let text = variant.plain_source()
            + &reals(variant.numbers)
            + device
            + files!(
                "run",
                "iterations",
                "folds",
                "memory",
                "claims",
                "values",
                "fast"
            );
        let mut library = Self {
            items: vec![String::new()],
            by_name: HashMap::new(),
        };
        let mut attributes = String::new();
        for line in text
            .lines()
            .filter(|line| !line.is_empty() && !line.trim_start().starts_with("//"))
        {
            let name = match line.split([' ', '<', '(']).next() {
                Some("fn" | "const" | "struct" | "alias") => identifiers(line).nth(1),
                Some("var" | "@group") => line
                    .split_once('>')
                    .and_then(|(_, rest)| identifiers(rest).next()),
                Some("@compute") => {
                    attributes = format!("{line}\n");
                    continue;
                }
                _ => None,
            };
            if let Some(name) = name {
                library.by_name.insert(name.to_owned(), library.items.len());
                library.items.push(std::mem::take(&mut attributes));
            }
            if let Some(item) = library.items.last_mut() {
                *item += line;
                *item += "\n";
            }
        }
        library
    }

    fn of(variant: Variant) -> Arc<Self> {
        static MADE: Mutex<Vec<(Variant, Arc<Library>)>> = Mutex::new(Vec::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if made.iter().all(|(it, _)| *it != variant) {
            made.push((variant, Arc::new(Self::new(variant))));
        }
        let found = made.iter().find(|(it, _)| *it == variant);
        Arc::clone(&found.expect("it has just been made").1)
    }

    /// The directives, and all that the entry point and the code lead to.
    fn needed_by(&self, code: &str) -> String {
        let mut needed = BTreeSet::from([0]);
        let mut work = vec![code, ENTRY_POINT];
        while let Some(text) = work.pop() {
            let is_temporary =
                |word: &&str| word.as_bytes()[1..].iter().all(u8::is_ascii_digit) && word.len() > 1;
            for name in identifiers(text).filter(|word| !is_temporary(word)) {
                if let Some(&item) = self.by_name.get(name).filter(|&&item| needed.insert(item)) {
                    work.push(&self.items[item]);
                }
            }
        }
        needed
            .into_iter()
            .map(|item| self.items[item].as_str())
            .collect()
    }
}

/// GPU drivers turn a switch into tests anyway, and Mesa's chain of them nests too deeply.
fn search_among(segments: Range<u32>) -> String {
    if segments.len() == 1 {
        return format!("next = segment_{}();", segments.start);
    }
    let middle = segments.start.midpoint(segments.end);
    let (lower, upper) = (
        search_among(segments.start..middle),
        search_among(middle..segments.end),
    );
    format!(
        "if segment < {}u {{ {lower} }} else {{ {upper} }}",
        FIRST_SEGMENT + middle
    )
}

fn dispatch(variant: Variant, segments: u32) -> String {
    let case = |index| {
        format!(
            "case {}u: {{ next = segment_{index}(); }}\n",
            FIRST_SEGMENT + index
        )
    };
    let body = match variant.processor {
        Processor::Cpu if segments > 1 => {
            let cases: String = (1..segments).map(case).collect();
            format!("switch segment {{\n{cases}default: {{ next = segment_0(); }}\n}}")
        }
        _ => search_among(0..segments),
    };
    format!("fn run_segment(segment: u32) -> u32 {{\nvar next: u32;\n{body}\nreturn next;\n}}\n")
}

/// An iteration's terms wait until it is over, since it may yet be handed to the interpreter.
fn partials(partials: &[(u32, u32)]) -> String {
    let [mut text, mut exact, mut loose, mut keep, mut flush] = [const { String::new() }; 5];
    for (n, &(owner, fold)) in partials.iter().enumerate() {
        let _ = writeln!(
            text,
            "var<private> turn_{n}: Partial;\nvar<private> kept_{n}: Partial;"
        );
        let (terms, term, merge, hand_in) = match fold {
            FOLD_ADD_LOOSE => (
                &mut loose,
                "Partial(term, 0lu, true)".to_owned(),
                "merged_loosely(".to_owned(),
                "hand_in_loosely(".to_owned(),
            ),
            _ => (
                &mut exact,
                format!("partial_of({fold}u, term)"),
                format!("merged({fold}u, "),
                format!("hand_in({fold}u, "),
            ),
        };
        let _ = writeln!(
            terms,
            "if index == {n}u {{ turn_{n} = {merge}turn_{n}, {term}); }}"
        );
        let _ = writeln!(
            keep,
            "kept_{n} = {merge}kept_{n}, turn_{n}); turn_{n} = Partial();"
        );
        let _ = writeln!(flush, "{hand_in}{owner}u, kept_{n});");
    }
    text + &format!(
        "fn fold_into_partial(index: u32, term: u32) {{\n{exact}}}\n\
         fn add_loosely(index: u32, term: u64) {{\n{loose}}}\n\
         fn keep_partials() {{\n{keep}}}\nfn flush_partials() {{\n{flush}}}\n"
    )
}

/// `segments` defines `segment_0` and on.
pub fn source(variant: Variant, facts: &Facts, segments: &str) -> String {
    let Facts {
        extent,
        exit_words,
        allocates,
        has_odd_nans,
        is_inner,
        ..
    } = facts;
    let code = format!(
        "const SEGMENTS = {}u;\nconst FRAME_EXTENT = {extent}u;\nconst EXIT_WORDS = {exit_words}u;\n\
         const ALLOCATES = {allocates};\nconst HAS_ODD_NANS = {has_odd_nans};\nconst IS_INNER = {is_inner};\n\
         const HAS_PARTIALS = {};\n{}{}{segments}",
        facts.segments,
        !facts.partials.is_empty(),
        partials(&facts.partials),
        dispatch(variant, facts.segments),
    );
    variant.bound(Library::of(variant).needed_by(&code) + &code)
}

/// Does ahead of time what the first call of [`source`] for the variant would.
pub fn prepare(variant: Variant) {
    Library::of(variant);
}
