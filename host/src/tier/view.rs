//! The machine as the specialiser reads it.

use crate::machine::Machine;
use crate::machine::thread::{STACK_MAPPING, Thread};
use lateral_compiler::specialise::{self, Codes, Observer, Profile, Step};
use lateral_vm_shader::bytecode::Function;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::{INSTRUCTION_WORDS, PAGE_SHIFT};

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
        let pc = self.row(ROW_PC);
        Step {
            machine,
            stack: &self.stack[0..STACK_MAPPING],
            base: self.row(ROW_BASE),
            pc,
            follows_on: self.row(ROW_LAST_PC) + INSTRUCTION_WORDS == pc,
        }
    }

    /// Lets the observer see where it has stopped. Returns false if that is outside the region.
    pub fn show(
        &mut self,
        machine: &Machine,
        observer: &Observer,
        profile: &mut Profile,
        codes: &mut Codes,
    ) -> bool {
        let is_inside = observer.observe(profile, codes, self.step(machine));
        self.set_row(ROW_LAST_PC, self.row(ROW_PC) + 1);
        is_inside
    }
}
