//! The machine as the specialiser reads it.

use crate::machine::Machine;
use crate::machine::thread::{STACK_MAPPING, Thread};
use lateral_compiler::specialise::{self, Step};
use lateral_vm_shader::bytecode::Function;
use lateral_vm_shader::lane::{PAGE_STALE, ROW_BASE, ROW_PC};
use lateral_vm_shader::layout::PAGE_SHIFT;

impl specialise::Machine for Machine {
    fn program(&self, address: u32) -> u64 {
        self.program.words[address]
    }

    fn heap(&self, address: u32) -> u64 {
        self.heap.words[address]
    }

    fn is_here(&self, address: u32) -> bool {
        self.heap.pages[address >> PAGE_SHIFT] & PAGE_STALE == 0
    }

    fn function(&self, record: u32) -> Function {
        self.place(record)
            .expect("every frame runs a linked function")
            .function()
            .clone()
    }

    fn is_assigned_once(&self, cell: u32) -> bool {
        self.units.iter().any(|linked| linked.assigns_once(cell))
    }
}

impl Thread {
    /// Where it has stopped.
    pub fn step<'a>(&'a self, machine: &'a Machine) -> Step<'a> {
        Step {
            machine,
            stack: &self.stack[0..STACK_MAPPING],
            base: self.row(ROW_BASE),
            pc: self.row(ROW_PC),
        }
    }
}
