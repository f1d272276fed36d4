//! Program memory: code, shapes and tables. Nothing in it moves or dies.

use super::region::Region;
use super::thread::Thread;
use crate::error::{Error, Result};
use lateral_vm_shader::bytecode::{Instruction, Operand, Register};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::value::{Value, word};
use std::sync::atomic::Ordering;

const COUNTER_RESERVE_WORDS: usize = 4096;

pub struct Program {
    pub words: Region<u64>,
    pub end: u32,
    capacity: u32,
    /// Grows with each change that the GPU's copy must follow.
    pub version: u64,
    /// What is left of the words that have been put aside for counters of turns.
    spare_counters: (u32, u32),
}

impl Program {
    pub fn new(capacity: u32) -> Result<Self> {
        let mut words = Region::new(capacity)?;
        // A load that fails gives shape 0, which must send the kernel to a slow path.
        words[0] = SHAPE_OPAQUE.into();
        let result = Operand::Register(Register(FRAME_NEW_TARGET as u16));
        for (pc, op, b) in [
            (NEXT_ITERATION_PC, Op::NextIteration, Operand::Unused),
            (RETURN_PC, Op::Return, result),
        ] {
            let instruction = Instruction {
                op,
                flag: false,
                a: 0,
                b,
                c: Operand::Unused,
                extra: 0,
            };
            words[pc..pc + INSTRUCTION_WORDS]
                .copy_from_slice(&instruction.encode(|_| Value::UNDEFINED));
        }
        for &op in Op::ALL {
            words[SLOW_PATHS + op.number()] = slow_path_word(op);
        }
        Ok(Self {
            words,
            end: SLOW_PATHS + Op::ALL.len() as u32,
            capacity,
            version: 0,
            spare_counters: (0, 0),
        })
    }

    /// Zeroed words.
    pub fn allocate(&mut self, count: usize) -> Result<u32> {
        if count > (self.capacity - self.end) as usize {
            return Err(Error::Limit("the program is too large".to_owned()));
        }
        self.version += 1;
        self.end += count as u32;
        Ok(self.end - count as u32)
    }

    /// A loop's two words. When a loop gets them depends on timing, so they come from a reserve. Shapes
    /// then have the same addresses in every run, and compiled code that names them is found in the cache.
    pub fn allocate_counter(&mut self) -> Result<u32> {
        if self.spare_counters.0 == self.spare_counters.1 {
            self.spare_counters = (self.allocate(COUNTER_RESERVE_WORDS)?, self.end);
        }
        self.spare_counters.0 += 2;
        Ok(self.spare_counters.0 - 2)
    }

    /// Writes a word that running lanes may read. One that sees it also sees what it leads to.
    pub fn publish(&mut self, address: u32, word: u64) {
        self.words.atomic(address).store(word, Ordering::Release);
    }

    pub fn low(&self, address: u32) -> u32 {
        self.words[address] as u32
    }

    pub fn high(&self, address: u32) -> u32 {
        (self.words[address] >> 32) as u32
    }

    /// The number and the arguments of the host call at which the thread has stopped.
    pub fn call_at(&self, thread: &Thread) -> (usize, Vec<Value>) {
        let pc = thread.row(ROW_PC);
        let registers = self.low(pc + 2);
        let (first, count) = (registers & 0xFFFF, registers >> 16);
        let values = (first..first + count).map(|register| thread.register(register));
        (self.low(pc + 1) as usize, values.collect())
    }

    /// Gives the instruction at which the thread has stopped its result, and moves past it.
    pub fn complete_instruction(&self, thread: &mut Thread, result: Value) {
        let pc = thread.row(ROW_PC);
        thread.set_register(self.low(pc) >> 10, result);
        thread.set_row(ROW_PC, pc + INSTRUCTION_WORDS);
    }

    /// The same words, for reading.
    ///
    /// # Safety
    /// As for [`Region::alias`].
    pub unsafe fn alias(&self) -> Self {
        // SAFETY: the caller vouches for it.
        let words = unsafe { self.words.alias() };
        Self { words, ..*self }
    }
}

fn slow_path_word(op: Op) -> u64 {
    let info = op.info();
    let mode = match info.a {
        FieldA::Result => RETURN_VALUE,
        FieldA::Offset => RETURN_BRANCH,
        FieldA::Unused | FieldA::Source => RETURN_NOTHING,
    };
    let third = match (info.a, info.extra) {
        (FieldA::Source, _) => THIRD_IS_SOURCE,
        (_, Extra::Guard) => THIRD_IS_GUARD,
        (_, Extra::Count) => THIRD_IS_COUNT,
        _ => 0,
    };
    word(
        mode | third,
        info.slow
            .map_or(EMPTY_BLOCK, |binding| BUILTIN_CELLS + binding as u32),
    )
}
