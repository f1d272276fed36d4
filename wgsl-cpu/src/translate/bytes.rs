//! Narrow loads and stores, which WGSL can only spell as shifts of whole words.

use cranelift_codegen::ir::{InstBuilder, Type, types};
use naga::{Function, Handle, Scalar};

use super::Translator;
use super::memory::MUTABLE;
use super::operand::{Num, Operand, Place};

impl Translator<'_> {
    /// Translates a call of `load_bytes` or `store_bytes`. `None` if it must be inlined instead.
    pub(super) fn access_bytes(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Operand],
    ) -> Option<Operand> {
        let name = self.module.functions[callee].name.as_deref()?;
        if !matches!(
            (name, arguments.len()),
            ("load_bytes", 3) | ("store_bytes", 4)
        ) {
            return None;
        }
        let mut globals = self
            .module
            .global_variables
            .iter()
            .map(|(handle, _)| handle);
        let buffer = globals.find(|&handle| !self.info[callee][handle].is_empty())?;
        let &Place::Memory(start) = self.globals.get(&buffer)? else {
            return None;
        };
        self.join();
        let scalar = |argument: &Operand| match argument {
            Operand::Data(terms) => Some(self.paths.first()?.get(*terms.first()?)),
            Operand::Pointer(_) => None,
        };
        let nums: Vec<Num> = arguments.iter().map(scalar).collect::<Option<_>>()?;
        let count = nums[2].bits().filter(|count| matches!(count, 1 | 2 | 4))?;
        let ty = Type::int_with_byte_size(count as u16)?;
        let word = self.indexed(start, nums[0], 8);
        let address = self.indexed(word, nums[1], 1);
        let pointer = self.pointer_to(address);
        let Some(&bits) = nums.get(3) else {
            let mut value = self.cursor().ins().load(ty, MUTABLE, pointer, 0);
            if ty != types::I32 {
                value = self.cursor().ins().uextend(types::I32, value);
            }
            return Some(Operand::from_nums([Num::computed(Scalar::U32, value)]));
        };
        let mut value = self.value(bits);
        if ty != types::I32 {
            value = self.cursor().ins().ireduce(ty, value);
        }
        self.cursor().ins().store(MUTABLE, value, pointer, 0);
        Some(Operand::from_nums([]))
    }
}
