//! Values that the host holds from one call to the next. The collector keeps them, and updates them.

use lateral_vm_shader::value::Value;
use slotmap::{DefaultKey, SlotMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Shared with each handle, so that dropping one needs no engine.
#[derive(Clone, Default)]
pub struct Handles(Arc<Mutex<SlotMap<DefaultKey, Value>>>);

/// A JavaScript value in an [`Engine`](crate::Engine). The value lives until the last clone of its
/// handle is dropped. Only the engine that made a handle accepts it.
#[derive(Clone)]
pub struct Handle(Arc<Entry>);

struct Entry {
    table: Handles,
    key: DefaultKey,
}

impl Handles {
    pub fn hold(&self, value: Value) -> Handle {
        let key = self.lock().insert(value);
        Handle(Arc::new(Entry {
            table: self.clone(),
            key,
        }))
    }

    /// The value, which is good until the next collection. `None` for another engine's handle.
    pub fn value(&self, handle: &Handle) -> Option<Value> {
        let Entry { table, key } = &*handle.0;
        Arc::ptr_eq(&self.0, &table.0).then(|| self.lock()[*key])
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, SlotMap<DefaultKey, Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handle {
    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn has_clones(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.table.lock().remove(self.key);
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0.key).finish()
    }
}
