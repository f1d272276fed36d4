//! Serves a CPU lane's host calls. Most need no lock, so lanes make them side by side.

use super::Machine;
use super::heap::Heap;
use super::host_calls::library_call;
use super::passed::{Passed, may_be_stale};
use super::program::Program;
use super::thread::Thread;
use crate::calls::Reply;
use crate::error::Result;
use lateral_vm_shader::lane::*;

/// One lane's own way into the machine's memory.
pub struct LaneCalls {
    heap: Heap,
    program: Program,
}

impl LaneCalls {
    /// # Safety
    /// It may serve only one lane of this machine, whose arena is that lane's alone.
    pub unsafe fn new(machine: &Machine) -> Self {
        // SAFETY: they are used only as the lane's kernel uses that memory. It reads code, and the
        // cells that the lane passes, which nothing changes meanwhile. It writes only the lane's
        // arena, and the flags of the arena's pages.
        let (heap, program) = unsafe { (machine.heap.alias(), machine.program.alias()) };
        Self { heap, program }
    }

    pub fn heap_to_read(&self) -> &Heap {
        &self.heap
    }

    pub fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    /// Gives `None` for a call that only the spine may make. `with_machine` takes the lock.
    pub fn call(
        &self,
        lane: &Thread,
        with_machine: impl FnOnce(&mut dyn FnMut(&mut Machine) -> Result<()>) -> Result<()>,
    ) -> Result<Option<Reply>> {
        let (number, values) = self.program.call_at(lane);
        let Some(call) = library_call(number).filter(|call| call.pure) else {
            let mut reply = None;
            with_machine(&mut |machine| machine.host_call(lane, true).map(|it| reply = it))?;
            return Ok(reply);
        };
        if values.iter().copied().any(may_be_stale) {
            with_machine(&mut |machine| machine.bring_blocks(&values))?;
        }
        Ok(Some(call.answer(&Passed::new(&self.heap, values))))
    }

    /// The lane's arena must have room for the reply.
    pub fn complete(&mut self, lane: &mut Thread, reply: &Reply) {
        let mut top = lane.row(ROW_TOP);
        let result = self.heap.write_reply(reply, &mut top);
        lane.set_row(ROW_TOP, top);
        self.program.complete_instruction(lane, result);
    }
}
