//! Makes one binding of a buffer that is bound both as words and as atomic halves of words.

use naga::{Block, Function, GlobalVariable, Handle, Module, Statement};

/// The names of two bindings of one buffer. The binding of the first remains, and a module need have neither.
#[derive(Clone, Copy, Debug, Hash)]
pub struct SharedBuffer<'a> {
    /// An `array<u64>`.
    pub words: &'a str,
    /// An `array<atomic<u32>>`. Its loads and stores stay atomic only in a module that also updates it.
    pub halves: &'a str,
}

impl SharedBuffer<'_> {
    /// Gives the halves the binding of the words, which a module that uses both will not declare.
    pub(crate) fn rebind_halves(self, module: &mut Module) {
        if let (Some(words), Some(halves)) = (named(module, self.words), named(module, self.halves))
        {
            module.global_variables[halves].binding = module.global_variables[words].binding;
        }
    }
}

fn named(module: &Module, name: &str) -> Option<Handle<GlobalVariable>> {
    let globals = &module.global_variables;
    globals.fetch_if(|it| it.name.as_deref() == Some(name))
}

/// How a module that uses the halves reaches the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Merged {
    /// Absent if the module uses only the halves.
    pub words: Option<Handle<GlobalVariable>>,
    pub halves: Handle<GlobalVariable>,
    /// An atomic load goes round a GPU's nearest cache, and is never shared or hoisted.
    pub is_atomic: bool,
}

impl Merged {
    pub fn find(module: &Module, names: SharedBuffer) -> Option<Self> {
        let halves = named(module, names.halves)?;
        let entry_points = module.entry_points.iter().map(|it| &it.function);
        let mut functions = module.functions.iter().map(|it| it.1).chain(entry_points);
        Some(Self {
            words: named(module, names.words),
            halves,
            is_atomic: functions.any(|it| updates(it, &it.body, halves)),
        })
    }

    pub fn element_type(self) -> &'static str {
        if self.is_atomic { "atomic<u32>" } else { "u32" }
    }

    /// `_load_word` and `_store_word`, for the buffer of this name.
    pub fn accessors(self, name: &str) -> String {
        let [low, high] = ["", " + 1u"].map(|offset| format!("{name}[index * 2u{offset}]"));
        let (load, store) = match self.is_atomic {
            true => (
                format!("atomicLoad(&{low}), atomicLoad(&{high})"),
                format!("atomicStore(&{low}, word.x);\natomicStore(&{high}, word.y);"),
            ),
            false => (
                format!("{low}, {high}"),
                format!("{low} = word.x;\n{high} = word.y;"),
            ),
        };
        format!(
            "fn _load_word(index: u32) -> vec2u {{\nreturn vec2u({load});\n}}\n\
             fn _store_word(index: u32, word: vec2u) {{\n{store}\n}}\n"
        )
    }
}

/// Whether the block has an atomic read-modify-write of the buffer.
fn updates(function: &Function, block: &Block, buffer: Handle<GlobalVariable>) -> bool {
    let within = |block| updates(function, block, buffer);
    block.iter().any(|statement| match statement {
        Statement::Atomic { pointer, .. } => function.originating_global(*pointer) == Some(buffer),
        Statement::Block(block) => within(block),
        Statement::If { accept, reject, .. } => within(accept) || within(reject),
        Statement::Switch { cases, .. } => cases.iter().any(|it| within(&it.body)),
        Statement::Loop {
            body, continuing, ..
        } => within(body) || within(continuing),
        _ => false,
    })
}
