//! The machine as the native compiler reads it.

use super::lock;
use crate::machine::Machine;
use lateral_compiler::flow::Code;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl lateral_native::Machine for Machine {
    fn program(&self, address: u32) -> u64 {
        self.program.words[address]
    }

    fn heap(&self, address: u32) -> u64 {
        self.heap.words[address]
    }

    fn feedback(&self, address: u32) -> u64 {
        self.native.feedback(address).load(Relaxed)
    }

    fn code(&self, address: u32) -> Arc<Code> {
        let place = self.place(address).expect("only linked functions run");
        let record = place.linked.records[place.function as usize];
        let analyse = || {
            Code::new(record, place.function().clone(), |at| {
                self.program.words[at]
            })
        };
        let mut codes = lock(&self.native.codes);
        Arc::clone(codes.entry(record).or_insert_with(|| Arc::new(analyse())))
    }

    fn is_assigned_once(&self, cell: u32) -> bool {
        self.units.iter().any(|linked| linked.assigns_once(cell))
    }
}
