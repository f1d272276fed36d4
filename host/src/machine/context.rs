//! The part of a thread that native code uses through a pointer.

use lateral_native::Context;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Aligned so that no two threads share a cache line.
#[repr(C, align(128))]
struct Aligned(Context);

/// Like a box, but a pointer to it stays good while its owner is borrowed again.
pub struct SharedContext(NonNull<Aligned>);

// SAFETY: it owns the context, which is `Send`.
unsafe impl Send for SharedContext {}

impl SharedContext {
    pub fn new(context: Context) -> Self {
        Self(Box::leak(Box::new(Aligned(context))).into())
    }

    pub fn pointer(&self) -> *mut Context {
        self.0.as_ptr().cast()
    }
}

impl Deref for SharedContext {
    type Target = Context;

    fn deref(&self) -> &Context {
        // SAFETY: native code uses it only on this thread, and only while no reference is in use.
        unsafe { &*self.pointer() }
    }
}

impl DerefMut for SharedContext {
    fn deref_mut(&mut self) -> &mut Context {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.pointer() }
    }
}

impl Drop for SharedContext {
    fn drop(&mut self) {
        // SAFETY: `new` made it from a box, and the thread that used it is being dropped.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
