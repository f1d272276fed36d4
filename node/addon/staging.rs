//! Values that have their numbers at once, and are made when the engine is next free. So node need
//! not wait for the engine to start, or to end a call, to send it a small request.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub enum Staged {
    Buffer(Vec<u8>),
    /// An array of the values with these numbers.
    List(Vec<i64>),
}

#[derive(Default)]
struct Queue {
    last_id: i64,
    values: Vec<(i64, Staged)>,
}

#[derive(Default)]
pub struct Staging(Mutex<Queue>);

impl Staging {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn new_id(&self) -> i64 {
        let mut queue = self.lock();
        queue.last_id += 1;
        queue.last_id
    }

    pub fn add(&self, value: Staged) -> i64 {
        let id = self.new_id();
        self.lock().values.push((id, value));
        id
    }

    /// Oldest first.
    pub fn take(&self) -> Vec<(i64, Staged)> {
        std::mem::take(&mut self.lock().values)
    }
}
