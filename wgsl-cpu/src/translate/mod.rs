//! Translates naga IR to one Cranelift function.
//!
//! The translator walks the statements once, inlining calls and splitting structs and vectors into
//! scalars. It builds SSA form itself so that it can delay joins: see [`paths`].

mod arithmetic;
mod bytes;
mod call;
mod expression;
mod fold;
mod math;
mod memory;
mod operand;
mod paths;
mod shape;
mod statement;
mod switch;
mod writes;

use std::collections::HashMap;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, StackSlot, Value, types};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, Module, Scalar, TypeInner};

use crate::error::{Result, unsupported};
use call::Frame;
use operand::{Address, Base, Num, Operand, Place};
use paths::Path;
use writes::Writes;

const POINTER: ir::Type = types::I64;

struct Translator<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    function: ir::Function,
    /// Where new instructions go.
    block: Block,
    /// The ways control can reach the statement being translated. Empty in dead code.
    paths: Vec<Path>,
    /// The function's parameters: the array of binding addresses, and the constant tables.
    bindings: Value,
    tables_address: Value,
    tables: Vec<u8>,
    table_offsets: HashMap<Vec<u8>, u32>,
    globals: HashMap<Handle<GlobalVariable>, Place>,
    /// WGSL has no recursion, so all inlined copies of a local array share one stack slot.
    stack_slots: HashMap<*const naga::LocalVariable, StackSlot>,
    /// What each function of the module may assign to.
    writes: Vec<Writes>,
    /// Whether the processor may reorder plain loads, and whether those being translated forbid that.
    reorders_loads: bool,
    acquires: bool,
}

/// Returns the function and the constant tables that it expects as its third argument.
pub(crate) fn entry_point(
    module: &Module,
    info: &ModuleInfo,
    index: usize,
    reorders_loads: bool,
) -> Result<(ir::Function, Vec<u8>)> {
    let mut function = ir::Function::new();
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    let [bindings, invocation, tables_address] = [POINTER, types::I32, POINTER].map(|ty| {
        function.signature.params.push(AbiParam::new(ty));
        function.dfg.append_block_param(block, ty)
    });
    let mut translator = Translator {
        module,
        info,
        function,
        block,
        paths: vec![Path {
            block,
            slots: Vec::new(),
            cold: false,
        }],
        bindings,
        tables_address,
        tables: Vec::new(),
        table_offsets: HashMap::new(),
        globals: HashMap::new(),
        stack_slots: HashMap::new(),
        writes: Writes::of_functions(module),
        reorders_loads,
        acquires: false,
    };
    translator.translate(index, Num::computed(Scalar::U32, invocation))?;
    Ok((translator.function, translator.tables))
}

impl Translator<'_> {
    fn translate(&mut self, index: usize, invocation: Num) -> Result<()> {
        let entry = &self.module.entry_points[index];
        let info = self.info.get_entry_point(index);
        for (handle, global) in self.module.global_variables.iter() {
            if !info[handle].is_empty() {
                let place = self.declare_global(global)?;
                self.globals.insert(handle, place);
            }
        }

        let mut arguments = Vec::new();
        for argument in &entry.function.arguments {
            let bindings = match &self.module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => members.iter().map(|m| &m.binding).collect(),
                _ => vec![&argument.binding],
            };
            let mut nums = Vec::new();
            for binding in bindings {
                nums.extend(self.built_in(binding, invocation, entry.workgroup_size[0])?);
            }
            arguments.push(Operand::from_nums(nums));
        }

        self.inline(Frame::new(&entry.function, info, arguments))?;
        self.join();
        if !self.paths.is_empty() {
            self.cursor().ins().return_(&[]);
        }
        Ok(())
    }

    fn declare_global(&mut self, global: &GlobalVariable) -> Result<Place> {
        let name = global.name.as_deref().unwrap_or_default();
        let base = match (global.space, &global.binding) {
            (AddressSpace::Private, _) => {
                let initial = global.init.map(|init| self.constant(init)).transpose()?;
                let stack_slot = self.stack_slot_for(global.ty);
                return self.declare(global.ty, stack_slot, initial);
            }
            (_, Some(binding)) if binding.group != 0 => {
                return unsupported(format!("`{name}`, which is outside @group(0)"));
            }
            (AddressSpace::Storage { .. }, Some(binding)) => Base::Storage(binding.binding),
            (AddressSpace::Uniform, Some(binding)) => Base::Uniform(binding.binding),
            (space, _) => return unsupported(format!("the {space:?} address space of `{name}`")),
        };
        Ok(Place::Memory(Address::of(base)))
    }

    /// Invocations are laid out along x, in workgroups of `width`.
    fn built_in(&mut self, binding: &Option<Binding>, id: Num, width: u32) -> Result<Vec<Num>> {
        use naga::BinaryOperator::{Divide, Modulo};
        let [zero, width] = [0, width].map(|n| Num::constant(Scalar::U32, n.into()));
        let Some(Binding::BuiltIn(built_in)) = binding else {
            return unsupported("an entry point argument that is not a built-in");
        };
        Ok(match built_in {
            BuiltIn::GlobalInvocationId => vec![id, zero, zero],
            BuiltIn::LocalInvocationIndex => vec![self.binary(Modulo, id, width)],
            BuiltIn::LocalInvocationId => vec![self.binary(Modulo, id, width), zero, zero],
            BuiltIn::WorkGroupId => vec![self.binary(Divide, id, width), zero, zero],
            other => return unsupported(format!("the built-in value {other:?}")),
        })
    }

    fn cursor(&mut self) -> FuncCursor<'_> {
        FuncCursor::new(&mut self.function).at_bottom(self.block)
    }
}

/// The name of the enum variant that `value` is, for error messages.
fn variant_name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}")
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect()
}
