//! `WeakRef`s. As in node, only a full collection clears them. It hides each target while it
//! traces, and puts back those that something else has kept alive.
//!
//! A `FinalizationRegistry` holds its targets through `WeakRef`s, and looks for cleared ones itself.

use super::tracer::Tracer;
use crate::machine::heap::Address;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

#[derive(Default)]
pub struct WeakRefs {
    may_clear: bool,
    /// Each reference that has been copied, and the target that it had.
    hidden: Vec<(Address, Address)>,
}

impl Tracer<'_> {
    pub fn clear_dead_weak_refs(&mut self) {
        self.progress.weak_refs.may_clear = true;
    }

    /// For a `WeakRef` that has just been copied, and has not been scanned.
    pub(super) fn hide_target(&mut self, reference: Address) {
        let [target, kept_in] =
            [WEAK_REF_TARGET, WEAK_REF_KEPT_IN].map(|word| self.heap.value((reference + word).0));
        let is_kept = kept_in == self.heap.value(TASK_NUMBER);
        let WeakRefs { may_clear, hidden } = &mut self.progress.weak_refs;
        if *may_clear && !is_kept && target.tag() == TAG_OBJECT {
            hidden.push((reference, Address::of(target)));
            self.heap
                .set((reference + WEAK_REF_TARGET).0, Value::UNDEFINED);
        }
    }

    pub(super) fn restore_live_targets(&mut self) {
        for (reference, target) in std::mem::take(&mut self.progress.weak_refs.hidden) {
            if let Some(target) = self.survivor(target) {
                let target = Value::tagged(TAG_OBJECT, target.0);
                self.heap.set((reference + WEAK_REF_TARGET).0, target);
            }
        }
    }
}
