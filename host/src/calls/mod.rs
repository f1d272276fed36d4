//! Host calls: what the built-ins ask of Rust, as `__host.name(...)`.

pub mod bigint;
mod collation;
mod compression;
mod crypto;
mod encodings;
pub mod environment;
#[cfg_attr(target_family = "wasm", path = "files/browser.rs")]
mod files;
mod intl;
#[cfg_attr(target_family = "wasm", path = "modules/browser.rs")]
pub mod modules;
mod numbers;
mod search;
mod system_errors;
mod text;
mod urls;
mod zones;

pub use files::read_source;
pub use system_errors::describe_system_error;

use lateral_vm_shader::value::Value;

/// One function that the built-ins can call.
#[derive(Clone, Copy)]
pub struct HostCall {
    pub name: &'static str,
    /// Whether it has no effect that a script could see, so that lanes may call it in any order.
    pub pure: bool,
    /// `None` for one whose code is in another module.
    pub run: Option<fn(&dyn Arguments) -> Reply>,
}

impl HostCall {
    pub const fn pure(name: &'static str, run: fn(&dyn Arguments) -> Reply) -> Self {
        Self {
            name,
            pure: true,
            run: Some(run),
        }
    }

    pub const fn effectful(name: &'static str, run: fn(&dyn Arguments) -> Reply) -> Self {
        Self {
            name,
            pure: false,
            run: Some(run),
        }
    }

    pub fn answer(&self, arguments: &dyn Arguments) -> Reply {
        match self.run {
            Some(run) => run(arguments),
            #[cfg(target_family = "wasm")]
            None => crate::extras::call(self.name, arguments),
            #[cfg(not(target_family = "wasm"))]
            None => unreachable!("only a browser has a second module"),
        }
    }
}

/// The arguments of a call. The built-ins have already converted them.
pub trait Arguments {
    /// `undefined` past the last argument.
    fn value(&self, index: usize) -> Value;
    /// The units of a flat string, or none for anything else.
    fn text(&self, index: usize) -> &[u16];
    /// The contents of a BigInt or a bytes cell, or none for anything else.
    fn bytes(&self, index: usize) -> &[u8];

    /// NaN for anything but a number.
    fn number(&self, index: usize) -> f64 {
        self.value(index).as_number().unwrap_or(f64::NAN)
    }

    /// Part of a bytes cell, whose offset and length are the next two arguments.
    fn byte_range(&self, index: usize) -> &[u8] {
        let [offset, length] = [1, 2].map(|after| self.number(index + after) as usize);
        let rest = self.bytes(index).get(offset..);
        rest.and_then(|rest| rest.get(..length)).unwrap_or_default()
    }

    fn string(&self, index: usize) -> String {
        String::from_utf16_lossy(self.text(index))
    }
}

/// What a call gives back. The machine allocates it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Reply {
    /// Anything that is not a pointer to a movable cell.
    Value(Value),
    Text(Vec<u16>),
    /// The bytes that [`bigint::encode`] gives.
    BigInt(Vec<u8>),
    /// Becomes a bytes cell that moves, however large it is.
    Bytes(Vec<u8>),
    /// Becomes a block.
    List(Vec<Reply>),
}

impl Reply {
    pub const UNDEFINED: Self = Self::Value(Value::UNDEFINED);
    pub const NULL: Self = Self::Value(Value::NULL);

    pub fn number(number: f64) -> Self {
        Self::Value(Value::number(number))
    }

    pub fn string(text: &str) -> Self {
        Self::Text(text.encode_utf16().collect())
    }

    pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::List(
            texts
                .into_iter()
                .map(|it| Self::string(it.as_ref()))
                .collect(),
        )
    }
}

pub const NO_FILE_ACCESS: &str = "the program that runs this script has not granted file access";

/// The error that a call gives when files are out of reach, unless it needs none.
pub fn reply_without_files(call: &HostCall) -> Option<Reply> {
    let is_among = |calls: &[HostCall]| calls.iter().any(|it| it.name == call.name);
    let texts = || ["ERR_ACCESS_DENIED", NO_FILE_ACCESS].map(Reply::string);
    if is_among(files::CALLS) {
        let [code, description] = texts();
        return Some(Reply::List(vec![code, Reply::UNDEFINED, description]));
    }
    is_among(modules::CALLS).then(|| Reply::List(texts().into()))
}

const AT_HAND: &[&[HostCall]] = &[
    // One line for each file.
    bigint::CALLS,
    compression::CALLS,
    crypto::CALLS,
    encodings::CALLS,
    environment::CALLS,
    files::CALLS,
    modules::CALLS,
    numbers::CALLS,
    search::CALLS,
    text::CALLS,
];

/// These need large tables, which a browser fetches only for a script that uses them.
pub const ON_DEMAND: &[&[HostCall]] = &[collation::CALLS, intl::CALLS, urls::CALLS, zones::CALLS];

/// The same list with no code, so that the linker can leave that out.
#[cfg(target_family = "wasm")]
const NAMES_ON_DEMAND: &[&[HostCall]] = {
    const fn names<const COUNT: usize>(calls: &[HostCall]) -> [HostCall; COUNT] {
        let (mut names, mut index) = ([calls[0]; COUNT], 0);
        while index < COUNT {
            names[index] = HostCall {
                run: None,
                ..calls[index]
            };
            index += 1;
        }
        names
    }
    macro_rules! lists {
        ($($index:literal)*) => { &[$(&names::<{ ON_DEMAND[$index].len() }>(ON_DEMAND[$index])),*] };
    }
    lists!(0 1 2 3)
};

/// The calls of every file in this folder.
pub fn library_calls() -> impl Iterator<Item = &'static HostCall> {
    #[cfg(target_family = "wasm")]
    use NAMES_ON_DEMAND as ON_DEMAND;
    AT_HAND.iter().chain(ON_DEMAND).copied().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lanes make pure calls without asking whether files are granted.
    #[test]
    fn no_pure_call_reaches_files() {
        for call in library_calls().filter(|call| call.pure) {
            assert_eq!(reply_without_files(call), None, "{}", call.name);
        }
    }
}
