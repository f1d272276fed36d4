//! In a browser the cache is in memory, and lasts as long as the worker.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Once this much has been stored, it starts again.
const BUDGET_BYTES: usize = 64 << 20;

thread_local! {
    static ENTRIES: RefCell<HashMap<u64, Vec<u8>>> = RefCell::default();
    static STORED_BYTES: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone)]
pub struct DiskCache {
    scope: u64,
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl DiskCache {
    pub fn for_user(scope: impl Hash) -> Self {
        let scope = digest(scope);
        Self { scope }
    }

    pub fn load(&self, kind: &str, key: impl Hash) -> Option<Vec<u8>> {
        ENTRIES.with_borrow(|it| it.get(&digest((self.scope, kind, key))).cloned())
    }

    pub fn has(&self, kind: &str, key: impl Hash) -> bool {
        ENTRIES.with_borrow(|it| it.contains_key(&digest((self.scope, kind, key))))
    }

    pub fn store(&self, kind: &str, key: impl Hash, data: &[u8]) {
        if STORED_BYTES.replace(STORED_BYTES.get() + data.len()) > BUDGET_BYTES {
            ENTRIES.take();
            STORED_BYTES.set(data.len());
        }
        ENTRIES.with_borrow_mut(|it| it.insert(digest((self.scope, kind, key)), data.to_vec()));
    }

    /// No other process could fill it.
    pub fn try_lock(&self) -> Option<()> {
        None
    }

    pub fn is_locked(&self) -> bool {
        false
    }
}
