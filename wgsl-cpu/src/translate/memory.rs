//! Variables, indexing, loads, stores and atomics.

use cranelift_codegen::ir::{
    AtomicRmwOp, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Value,
};
use naga::{
    AtomicFunction, BinaryOperator, Expression, Handle, Scalar, ScalarKind, Type, TypeInner,
};

use super::call::Frame;
use super::operand::{Address, Base, Num, Operand, Place, Term, machine_type};
use super::shape::{self, Elements, Leaf};
use super::{POINTER, Translator};
use crate::error::{Result, unsupported};

const WORD: u32 = 8;
/// Larger stack slots are cleared by a loop.
const MAX_UNROLLED_CLEAR: u32 = 16 * WORD;

pub(super) const MUTABLE: MemFlagsData = MemFlagsData::trusted();
const UNCHANGING: MemFlagsData = MemFlagsData::trusted().with_readonly().with_can_move();

impl<'a> Translator<'a> {
    /// Arrays live on the stack, where they can be indexed. Other variables need no memory.
    pub(super) fn stack_slot_for(&mut self, ty: Handle<Type>) -> Option<StackSlot> {
        let ty = &self.module.types[ty].inner;
        shape::contains_array(self.module, ty).then(|| self.new_stack_slot(ty))
    }

    fn new_stack_slot(&mut self, ty: &TypeInner) -> StackSlot {
        let size = ty.size(self.module.to_ctx()).next_multiple_of(WORD);
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, WORD.ilog2() as u8);
        self.function.create_sized_stack_slot(data)
    }

    pub(super) fn declare(
        &mut self,
        ty: Handle<Type>,
        stack_slot: Option<StackSlot>,
        initial: Option<Vec<Num>>,
    ) -> Result<Place> {
        let ty = &self.module.types[ty].inner;
        if let Some(slot) = stack_slot {
            self.join();
            let address = Address::of(Base::Stack(slot));
            match initial {
                Some(nums) => self.write(address, ty, &nums)?,
                None => self.clear(slot),
            }
            return Ok(Place::Memory(address));
        }
        let zeros = shape::leaves(self.module, ty)?
            .into_iter()
            .map(|leaf| Num::constant(leaf.ty, 0));
        let nums = initial.unwrap_or_else(|| zeros.collect());
        let first = self.height();
        for path in &mut self.paths {
            path.slots.extend(&nums);
        }
        Ok(Place::Slots {
            first,
            len: nums.len(),
        })
    }

    fn clear(&mut self, slot: StackSlot) {
        let size = self.function.sized_stack_slots[slot].size;
        let start = self.cursor().ins().stack_addr(POINTER, slot, 0);
        let zero = self.cursor().ins().iconst(POINTER, 0);
        if size <= MAX_UNROLLED_CLEAR {
            for offset in (0..size).step_by(WORD as usize) {
                self.cursor()
                    .ins()
                    .store(MUTABLE, zero, start, offset as i32);
            }
            return;
        }
        let cold = self.paths[0].cold;
        let [body, again, done] = [(); 3].map(|()| self.new_block(cold));
        let size = self.cursor().ins().iconst(POINTER, i64::from(size));
        self.cursor().ins().jump(body, &[size.into()]);

        self.block = body;
        let remaining = self.function.dfg.append_block_param(body, POINTER);
        let offset = self.cursor().ins().iadd_imm_s(remaining, -i64::from(WORD));
        let address = self.cursor().ins().iadd(start, offset);
        self.cursor().ins().store(MUTABLE, zero, address, 0);
        self.cursor().ins().brif(offset, again, &[], done, &[]);

        self.block = again;
        self.cursor().ins().jump(body, &[offset.into()]);
        self.block = done;
        self.paths[0].block = done;
    }

    /// `base[index]`, for a value or a pointer. The paths must be joined.
    pub(super) fn element(
        &mut self,
        frame: &Frame<'a>,
        base: Handle<Expression>,
        index: Num,
    ) -> Result<Operand> {
        let ty = frame.type_of(self.module, base);
        let operand = self.operand(frame, base)?;
        let elements = match operand {
            Operand::Data(_) => Elements::of(self.module, ty)?,
            Operand::Pointer(_) => Elements::of(self.module, &shape::pointee(self.module, ty))?,
        };
        if let Some(index) = index.bits() {
            // Code that never runs may still index out of bounds once constants are inlined.
            let last = elements.count.map_or(u32::MAX, |count| count - 1);
            return self.part(frame, base, index.min(last.into()) as u32);
        }
        match operand {
            Operand::Pointer(Place::Memory(address)) => Ok(Operand::Pointer(Place::Memory(
                self.indexed(address, index, elements.stride),
            ))),
            Operand::Pointer(Place::Unused) => Ok(operand),
            Operand::Pointer(Place::Slots { .. }) => {
                unsupported("a computed index into a vector variable")
            }
            Operand::Data(_) => {
                let nums = self.nums(frame, base)?;
                let address = self.spill(ty, &nums)?;
                let address = self.indexed(address, index, elements.stride);
                self.read(address, &elements.ty)
            }
        }
    }

    pub(super) fn indexed(&mut self, address: Address, index: Num, stride: u32) -> Address {
        let unsigned = Num {
            ty: Scalar {
                kind: ScalarKind::Uint,
                ..index.ty
            },
            ..index
        };
        let wide = self.convert(unsigned, Scalar::U64);
        let bytes = self.binary(
            BinaryOperator::Multiply,
            wide,
            Num::constant(Scalar::U64, stride.into()),
        );
        let mut bytes = self.value(bytes);
        if let Some(outer) = address.index {
            bytes = self.cursor().ins().iadd(outer, bytes);
        }
        Address {
            index: Some(bytes),
            ..address
        }
    }

    /// Puts a value in memory: among the constant tables if it is constant, else on the stack.
    fn spill(&mut self, ty: &TypeInner, nums: &[Num]) -> Result<Address> {
        let Some(constants) = nums
            .iter()
            .map(|num| num.bits())
            .collect::<Option<Vec<u64>>>()
        else {
            let address = Address::of(Base::Stack(self.new_stack_slot(ty)));
            self.write(address, ty, nums)?;
            return Ok(address);
        };
        let mut table = vec![0; ty.size(self.module.to_ctx()).next_multiple_of(WORD) as usize];
        for (leaf, bits) in shape::leaves(self.module, ty)?.iter().zip(constants) {
            let width = usize::from(leaf.ty.width);
            table[leaf.offset as usize..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
        let offset = *self.table_offsets.entry(table).or_insert_with_key(|table| {
            self.tables.extend(table);
            (self.tables.len() - table.len()) as u32
        });
        Ok(Address::of(Base::Tables).plus(offset.into()))
    }

    fn place(
        &mut self,
        frame: &Frame<'a>,
        pointer: Handle<Expression>,
    ) -> Result<(Place, TypeInner)> {
        let Operand::Pointer(place) = self.operand(frame, pointer)? else {
            unreachable!("naga checked that this is a pointer");
        };
        Ok((
            place,
            shape::pointee(self.module, frame.type_of(self.module, pointer)),
        ))
    }

    pub(super) fn load(
        &mut self,
        frame: &Frame<'a>,
        pointer: Handle<Expression>,
    ) -> Result<Operand> {
        match self.place(frame, pointer)? {
            (Place::Slots { first, len }, _) => Ok(Operand::Data(
                (first..first + len)
                    .map(|slot| self.snapshot(slot))
                    .collect(),
            )),
            (Place::Memory(address), ty) => {
                self.join();
                self.read(address, &ty)
            }
            (Place::Unused, _) => unreachable!("naga counts a load as a use"),
        }
    }

    pub(super) fn store(
        &mut self,
        frame: &Frame<'a>,
        pointer: Handle<Expression>,
        value: Handle<Expression>,
    ) -> Result<()> {
        match self.place(frame, pointer)? {
            (Place::Slots { first, .. }, _) => {
                let terms = self.terms(frame, value)?;
                self.assign(first, &terms);
                Ok(())
            }
            (Place::Memory(address), ty) => {
                let nums = self.nums(frame, value)?;
                self.write(address, &ty, &nums)
            }
            (Place::Unused, _) => unreachable!("naga counts a store as a use"),
        }
    }

    /// Sets the slots from `first` on, on every current path.
    pub(super) fn assign(&mut self, first: usize, terms: &[Term]) {
        for path in &mut self.paths {
            for (index, &term) in terms.iter().enumerate() {
                path.slots[first + index] = path.get(term);
            }
        }
    }

    /// A pointer and a displacement that add up to `address`.
    fn locate(&mut self, address: Address) -> (Value, i32) {
        let mut pointer = match address.base {
            Base::Storage(binding) | Base::Uniform(binding) => {
                let bindings = self.bindings;
                self.cursor()
                    .ins()
                    .load(POINTER, UNCHANGING, bindings, (binding * WORD) as i32)
            }
            Base::Stack(slot) => self.cursor().ins().stack_addr(POINTER, slot, 0),
            Base::Tables => self.tables_address,
        };
        if let Some(index) = address.index {
            pointer = self.cursor().ins().iadd(pointer, index);
        }
        match i32::try_from(address.offset) {
            Ok(displacement) => (pointer, displacement),
            Err(_) => (self.cursor().ins().iadd_imm_s(pointer, address.offset), 0),
        }
    }

    pub(super) fn pointer_to(&mut self, address: Address) -> Value {
        let (pointer, displacement) = self.locate(address);
        self.cursor()
            .ins()
            .iadd_imm_s(pointer, i64::from(displacement))
    }

    fn read(&mut self, address: Address, ty: &TypeInner) -> Result<Operand> {
        let ordered = match *ty {
            TypeInner::Atomic(ty) => Some(ty),
            TypeInner::Scalar(ty) if self.acquires && ty.kind == ScalarKind::Uint => Some(ty),
            _ => None,
        };
        if let Some(ty) = ordered {
            let pointer = self.pointer_to(address);
            let value = self
                .cursor()
                .ins()
                .atomic_load(machine_type(ty), MUTABLE, pointer);
            return Ok(Operand::from_nums([Num::computed(ty, value)]));
        }
        // A load with a computed index must stay behind the test that guards the index.
        let flags = match address {
            Address {
                base: Base::Uniform(_),
                index: None,
                ..
            } => UNCHANGING,
            _ => MUTABLE,
        };
        let leaves = shape::leaves(self.module, ty)?;
        Ok(Operand::from_nums(leaves.into_iter().map(
            |Leaf { ty, offset }| {
                let (pointer, displacement) = self.locate(address.plus(offset.into()));
                Num::computed(
                    ty,
                    self.cursor()
                        .ins()
                        .load(machine_type(ty), flags, pointer, displacement),
                )
            },
        )))
    }

    fn write(&mut self, address: Address, ty: &TypeInner, nums: &[Num]) -> Result<()> {
        if let TypeInner::Atomic(_) = ty {
            let (pointer, value) = (self.pointer_to(address), self.value(nums[0]));
            self.cursor().ins().atomic_store(MUTABLE, value, pointer);
            return Ok(());
        }
        for (leaf, &num) in shape::leaves(self.module, ty)?.iter().zip(nums) {
            let (pointer, displacement) = self.locate(address.plus(leaf.offset.into()));
            let value = self.value(num);
            self.cursor()
                .ins()
                .store(MUTABLE, value, pointer, displacement);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        frame: &Frame<'a>,
        pointer: Handle<Expression>,
        function: &AtomicFunction,
        value: Handle<Expression>,
    ) -> Result<Operand> {
        let num = self.nums(frame, value)?[0];
        let (Place::Memory(address), _) = self.place(frame, pointer)? else {
            unreachable!("naga checked that atomics are in memory");
        };
        let (pointer, value) = (self.pointer_to(address), self.value(num));
        let op = match (function, num.ty.kind) {
            (_, ScalarKind::Float) => return unsupported("atomic operations on floats"),
            (AtomicFunction::Add, _) => AtomicRmwOp::Add,
            (AtomicFunction::Subtract, _) => AtomicRmwOp::Sub,
            (AtomicFunction::And, _) => AtomicRmwOp::And,
            (AtomicFunction::ExclusiveOr, _) => AtomicRmwOp::Xor,
            (AtomicFunction::InclusiveOr, _) => AtomicRmwOp::Or,
            (AtomicFunction::Min, ScalarKind::Sint) => AtomicRmwOp::Smin,
            (AtomicFunction::Min, _) => AtomicRmwOp::Umin,
            (AtomicFunction::Max, ScalarKind::Sint) => AtomicRmwOp::Smax,
            (AtomicFunction::Max, _) => AtomicRmwOp::Umax,
            (AtomicFunction::Exchange { compare: None }, _) => AtomicRmwOp::Xchg,
            (
                &AtomicFunction::Exchange {
                    compare: Some(compare),
                },
                _,
            ) => {
                let expected = self.nums(frame, compare)?[0];
                let expected_value = self.value(expected);
                let old = self
                    .cursor()
                    .ins()
                    .atomic_cas(MUTABLE, pointer, expected_value, value);
                let old = Num::computed(num.ty, old);
                let exchanged = self.binary(BinaryOperator::Equal, old, expected);
                return Ok(Operand::from_nums([old, exchanged]));
            }
        };
        let old = self
            .cursor()
            .ins()
            .atomic_rmw(machine_type(num.ty), MUTABLE, op, pointer, value);
        Ok(Operand::from_nums([Num::computed(num.ty, old)]))
    }
}
