//! The kernel's routines as a library, from which a compiled module takes those that it uses.

use crate::compiled::ENTRY_POINT;
use crate::kernel::{Processor, Variant, files};
use crate::numbers::{NumberForms, Operation};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};

/// The compiler whose code it completes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    Specialiser,
    Functions { by_address: bool },
}

/// The top-level declarations, and where each is by its name. A later one replaces an earlier one.
pub(crate) struct Library {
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

fn routines(variant: Variant, client: Client) -> String {
    let device = match variant.processor {
        Processor::Cpu => files!("compiled/cpu"),
        Processor::Gpu { .. } => files!("compiled/gpu"),
    };
    let own = match client {
        Client::Specialiser => files!(
            "compiled/run",
            "compiled/iterations",
            "compiled/folds",
            "compiled/memory",
            "compiled/claims",
            "compiled/fast"
        ),
        Client::Functions { .. } => files!(
            "functions/run",
            "functions/calls",
            "functions/exits",
            "functions/memory",
            "functions/steps",
            "functions/values"
        ),
    };
    let access = match client {
        Client::Specialiser => "",
        Client::Functions { by_address: true } => files!("functions/addresses"),
        Client::Functions { by_address: false } => files!("functions/bindings"),
    };
    [
        device,
        files!("compiled/integers", "compiled/values"),
        own,
        access,
    ]
    .concat()
}

impl Library {
    fn new(variant: Variant, client: Client) -> Self {
        let text = variant.plain_source() + &reals(variant.numbers) + &routines(variant, client);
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

    pub fn of(variant: Variant, client: Client) -> Arc<Self> {
        type Made = Vec<((Variant, Client), Arc<Library>)>;
        static MADE: Mutex<Made> = Mutex::new(Vec::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if made.iter().all(|(it, _)| *it != (variant, client)) {
            made.push(((variant, client), Arc::new(Self::new(variant, client))));
        }
        let found = made.iter().find(|(it, _)| *it == (variant, client));
        Arc::clone(&found.expect("it has just been made").1)
    }

    /// The directives, and all that the entry point and the code lead to.
    pub fn needed_by(&self, code: &str) -> String {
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
