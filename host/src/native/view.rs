//! The machine as the native compiler reads it. It takes no lock, so lanes compile side by side.

use super::{Native, lock};
use lateral_compiler::flow::Code;
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

impl lateral_native::Machine for Native {
    fn program(&self, address: u32) -> u64 {
        self.program.atomic(address).load(Acquire)
    }

    fn heap(&self, address: u32) -> u64 {
        self.heap.atomic(address).load(Acquire)
    }

    fn feedback(&self, address: u32) -> u64 {
        self.feedback.atomic(address).load(Acquire)
    }

    fn code(&self, address: u32) -> Arc<Code> {
        let place = self
            .directory
            .place(address)
            .expect("only linked functions run");
        let record = place.linked.records[place.function as usize];
        if let Some(known) = lock(&self.codes).get(&record) {
            return Arc::clone(known);
        }
        let code = Code::new(record, place.function().clone(), |at| self.program(at));
        Arc::clone(lock(&self.codes).entry(record).or_insert(Arc::new(code)))
    }

    fn is_assigned_once(&self, cell: u32) -> bool {
        self.directory.is_assigned_once(cell)
    }
}
