//! Random functions, against Cranelift's own machine code. Their graphs may be irreducible.

mod node;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::*;
use cranelift_codegen::{Context, settings};
use fastrand::Rng;

const TYPES: [Type; 4] = [I8, I16, I32, I64];
/// What each block takes after its fuel.
const PARAMETERS: [Type; 5] = [I64, I64, I64, I32, I8];
const DATA_BYTES: usize = 128;

struct Maker<'a> {
    cursor: FuncCursor<'a>,
    random: Rng,
    data: Value,
    /// The values that the block may use.
    values: Vec<Value>,
}

impl Maker<'_> {
    fn operand(&mut self, ty: Type) -> Value {
        if self.random.u8(..8) == 0 {
            let sign = 1 << (ty.bits() - 1);
            let bits = self
                .random
                .choice([0, 1, 5, 33, u64::MAX, sign, sign - 1])
                .unwrap();
            return self
                .cursor
                .ins()
                .iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64);
        }
        let recent = if self.random.bool() {
            self.values.len() - 3
        } else {
            0
        };
        let value = self.values[self.random.usize(recent..self.values.len())];
        let (from, ins) = (self.cursor.func.dfg.value_type(value), self.cursor.ins());
        match from.bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => ins.ireduce(ty, value),
            _ if self.random.bool() => ins.sextend(ty, value),
            _ => ins.uextend(ty, value),
        }
    }

    fn operation(&mut self) {
        let [ty, other] = [(); 2].map(|()| TYPES[self.random.usize(..4)]);
        let [a, b, c, wide] = [ty, ty, other, I64].map(|it| self.operand(it));
        let small = self.cursor.ins().band_imm_u(b, 62);
        let divisor = self.cursor.ins().bor_imm_u(small, 1);
        let index = self.cursor.ins().band_imm_u(wide, 24);
        let start = self.cursor.ins().iadd(self.data, index);
        let address = self.cursor.ins().iadd_imm_s(start, 32);
        let (flags, offset) = (MemFlagsData::new(), self.random.i32(-32..32));
        let (ins, is_word) = (self.cursor.ins(), ty.bits() >= 32);
        let results = match self.random.u8(..38) {
            0 => vec![ins.iadd(a, b)],
            1 => vec![ins.isub(a, b)],
            2 => vec![ins.imul(a, b)],
            3 => vec![ins.band(a, b)],
            4 => vec![ins.bor(a, b)],
            5 => vec![ins.ishl(a, c)],
            6 => vec![ins.ushr(a, c)],
            7 => vec![ins.sshr(a, c)],
            8 => vec![ins.smin(a, b)],
            9 => vec![ins.smax(a, b)],
            10 => vec![ins.umin(a, b)],
            11 => vec![ins.umax(a, b)],
            12 => vec![ins.iabs(a)],
            13 => vec![ins.sdiv(a, divisor)],
            14 => vec![ins.udiv(a, divisor)],
            15 => vec![ins.srem(a, divisor)],
            16 => vec![ins.urem(a, divisor)],
            17 => vec![ins.select(c, a, b)],
            18 | 19 => vec![ins.icmp(*self.random.choice(IntCC::all()).unwrap(), a, b)],
            20 => vec![ins.load(ty, flags, address, offset)],
            21 if ty != I8 => vec![ins.sload8(ty, flags, address, offset)],
            22 if is_word => vec![ins.uload16(ty, flags, address, offset)],
            23 => vec![ins.uload32(flags, address, offset)],
            24 => vec![ins.sload32(flags, address, offset)],
            25 if is_word => vec![ins.atomic_cas(flags, address, a, b)],
            26 if is_word => vec![ins.atomic_rmw(ty, flags, AtomicRmwOp::Umax, address, a)],
            27 if is_word => <[Value; 2]>::from(ins.smul_overflow(a, b)).into(),
            28 if ty == I32 => <[Value; 2]>::from(ins.sadd_overflow(a, b)).into(),
            29 if ty == I32 => <[Value; 2]>::from(ins.ssub_overflow(a, b)).into(),
            30 if is_word => vec![ins.bitrev(a)],
            31 => {
                ins.istore16(flags, wide, address, offset);
                vec![]
            }
            35 | 36 if is_word => {
                let float = if ty == I32 { F32 } else { F64 };
                let [x, y] = [a, b].map(|it| self.cursor.ins().bitcast(float, flags, it));
                let conditions = [FloatCC::Unordered, FloatCC::NotEqual, FloatCC::LessThan];
                let condition = self.random.choice(conditions).unwrap();
                let y = if self.random.u8(..4) == 0 { x } else { y };
                vec![self.cursor.ins().fcmp(condition, x, y)]
            }
            32..35 => {
                ins.store(flags, a, address, offset);
                vec![]
            }
            _ => vec![ins.bxor(a, b)],
        };
        self.values.extend(results);
    }

    fn block(&mut self, block: Block, targets: &[Block]) {
        let parameters = self.cursor.func.dfg.block_params(block).to_vec();
        self.values.extend(&parameters);
        self.cursor.insert_block(block);
        (0..self.random.u8(..12)).for_each(|_| self.operation());
        let fuel = self.cursor.ins().iadd_imm_s(parameters[0], -1);
        let mut calls = Vec::new();
        for &target in targets {
            let mut arguments = vec![fuel.into()];
            arguments.extend(PARAMETERS.map(|it| BlockArg::from(self.operand(it))));
            calls.push((target, arguments));
        }
        let ty = TYPES[self.random.usize(..4)];
        let [test, index, result] = [ty, I32, I64].map(|it| self.operand(it));
        let index = self.cursor.ins().band_imm_u(index, 3);
        let [rest, end] = [(); 2].map(|()| self.cursor.func.dfg.make_block());
        self.cursor.ins().brif(fuel, rest, &[], end, &[]);
        self.cursor.insert_block(end);
        self.cursor.ins().return_(&[result]);
        if self.random.bool() {
            self.cursor.func.layout.set_cold(end);
        }
        self.cursor.insert_block(rest);
        match &calls[..] {
            [only] => self.cursor.ins().jump(only.0, &only.1),
            [yes, no] => self.cursor.ins().brif(test, yes.0, &yes.1, no.0, &no.1),
            _ => {
                let dfg = &mut self.cursor.func.dfg;
                let calls: Vec<_> = calls.iter().map(|it| dfg.block_call(it.0, &it.1)).collect();
                let table = dfg
                    .jump_tables
                    .push(JumpTableData::new(calls[0], &calls[1..]));
                self.cursor.ins().br_table(index, table)
            }
        };
    }
}

/// For each node, a bit for each of its dominators. Those that cannot be reached have all 64.
fn dominators(successors: &[Vec<usize>]) -> Vec<u64> {
    let mut sets = vec![u64::MAX; successors.len()];
    sets[0] = 1;
    for _ in successors {
        for (source, targets) in successors.iter().enumerate() {
            targets
                .iter()
                .for_each(|&it| sets[it] &= sets[source] | 1 << it);
        }
    }
    sets
}

fn function(seed: u64) -> Function {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(1..20);
    let mut targets = |_| {
        let ways = random.choice([1, 2, 2, 2, 4]).unwrap();
        (0..ways).map(|_| random.usize(..count)).collect()
    };
    let mut successors: Vec<Vec<usize>> = (0..count).map(&mut targets).collect();
    // Every other graph keeps only the back edges that leave it reducible.
    if seed.is_multiple_of(2) {
        let forward = |(source, targets): (usize, &Vec<usize>)| {
            targets.iter().copied().filter(|&it| it > source).collect()
        };
        let sets = dominators(
            &successors
                .iter()
                .enumerate()
                .map(forward)
                .collect::<Vec<_>>(),
        );
        for (source, targets) in successors.iter_mut().enumerate() {
            let wrong = |it: &&mut usize| **it < source && sets[source] & 1 << **it == 0;
            targets.iter_mut().filter(wrong).for_each(|it| *it = source);
        }
    }
    let sets = dominators(&successors);

    let mut function = Function::new();
    function.signature.params.push(AbiParam::new(I64));
    function.signature.returns.push(AbiParam::new(I64));
    let mut cursor = FuncCursor::new(&mut function);
    let mut block = |types: &[Type]| {
        let block = cursor.func.dfg.make_block();
        for &ty in types {
            cursor.func.dfg.append_block_param(block, ty);
        }
        block
    };
    let types = [&[I32][..], &PARAMETERS].concat();
    let (entry, blocks) = (
        block(&[I64]),
        Vec::from_iter((0..count).map(|_| block(&types))),
    );
    cursor.insert_block(entry);
    let data = cursor.func.dfg.block_params(entry)[0];
    let mut arguments = vec![cursor.ins().iconst(I32, 60).into()];
    for (offset, ty) in (0..).step_by(8).zip(PARAMETERS) {
        arguments.push(
            cursor
                .ins()
                .load(ty, MemFlagsData::new(), data, offset)
                .into(),
        );
    }
    cursor.ins().jump(blocks[0], &arguments);

    let mut order: Vec<usize> = (0..count).filter(|&it| sets[it] != u64::MAX).collect();
    order.sort_by_key(|&it| sets[it].count_ones());
    let mut available = vec![Vec::new(); count];
    let mut maker = Maker {
        cursor,
        random,
        data,
        values: Vec::new(),
    };
    for node in order {
        let dominator = sets.iter().position(|&it| it == sets[node] & !(1 << node));
        maker.values = dominator.map_or(Vec::new(), |it| available[it].clone());
        maker.block(
            blocks[node],
            &Vec::from_iter(successors[node].iter().map(|&it| blocks[it])),
        );
        available[node] = maker.values.clone();
    }
    function
}

fn run_natively(mut function: Function, data: &mut [u64]) -> i64 {
    let flags = settings::Flags::new(settings::builder());
    let isa = cranelift_native::builder().unwrap().finish(flags).unwrap();
    function.signature.call_conv = isa.default_call_conv();
    let mut context = Context::for_function(function);
    let compiled = context.compile(&*isa, &mut Default::default()).unwrap();
    let code = code_memory::Code::load(compiled.code_buffer()).unwrap();
    // SAFETY: the function has this type, and its accesses lie within `DATA_BYTES`.
    unsafe {
        std::mem::transmute::<*const u8, extern "C" fn(*mut u64) -> i64>(code.address())(
            data.as_mut_ptr(),
        )
    }
}

#[test]
fn random_functions_do_as_machine_code_does() {
    let mut kinds = [0; 2];
    for seed in 0..600 {
        let (function, mut random) = (function(seed), Rng::with_seed(seed));
        let mut words = [(); DATA_BYTES / 8].map(|()| random.u64(..));
        let mut bytes = words.map(u64::to_le_bytes);
        let expected = run_natively(function.clone(), &mut words);
        let module = clif_wasm::translate(function.clone()).unwrap();
        kinds[usize::from(module.is_reducible)] += 1;
        let (slot, start) = (node::load(&module.bytes), format!("{}n", node::START));
        let result = node::run(slot, bytes.as_flattened_mut(), &start);
        assert_eq!(
            (result, bytes.map(u64::from_le_bytes)),
            (expected, words),
            "seed {seed}\n{function}"
        );
    }
    assert!(kinds.iter().all(|&it| it > 100), "{kinds:?}");
}
