//! A worker has one thread, since sharing memory needs headers that static hosts do not send. So
//! spawned work is a fiber: WebAssembly's promise integration suspends whichever one has to wait,
//! and the event loop resumes it.

use super::super::clock::Instant;
use js_sys::{Function, Promise};
use std::cell::{Cell, RefCell};
use std::io;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use wasm_bindgen::prelude::*;

pub const RUN_AT_ONCE: bool = false;

/// A script that computes gives way this often.
const TURN: Duration = Duration::from_millis(50);

thread_local! {
    /// Those that wait for some fiber to end.
    static WAITING: RefCell<Vec<Waker>> = const { RefCell::new(Vec::new()) };
    static LAST_PAUSE: Cell<Option<Instant>> = const { Cell::new(None) };
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64);
}

#[expect(deprecated, reason = "wasm-bindgen marks what is new in this way")]
pub fn suspend_until(promise: &Promise) {
    // Whoever made the promise finds out for itself how that went.
    let _ = js_sys::futures::jspi_block_on_promise(promise);
}

struct Resolver(Function);

impl Wake for Resolver {
    fn wake(self: Arc<Self>) {
        let _ = self.0.call0(&JsValue::UNDEFINED);
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        let mut waker = Waker::noop().clone();
        let woken = Promise::new(&mut |resolve, _| waker = Arc::new(Resolver(resolve)).into());
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => suspend_until(&woken),
        }
    }
}

pub fn sleep(span: Duration) {
    let milliseconds = span.as_secs_f64() * 1e3;
    suspend_until(&Promise::new(&mut |resolve, _| {
        set_timeout(&resolve, milliseconds)
    }));
}

pub fn cores() -> usize {
    1
}

/// The work runs up to its first wait before this returns.
pub fn spawn(_stack_bytes: usize, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    js_sys::futures::spawn_local(async {
        work();
        WAITING.take().into_iter().for_each(Waker::wake);
    });
    suspend_until(&Promise::resolve(&JsValue::UNDEFINED));
    Ok(())
}

pub fn wait_for<T>(slot: &OnceLock<T>) -> &T {
    block_on(std::future::poll_fn(|context| {
        slot.get().map(Poll::Ready).unwrap_or_else(|| {
            WAITING.with_borrow_mut(|it| it.push(context.waker().clone()));
            Poll::Pending
        })
    }))
}

/// Only between tasks does a browser resume other fibers, or end a worker promptly.
pub fn give_way() {
    let last = LAST_PAUSE.get().unwrap_or_else(Instant::now);
    LAST_PAUSE.set(Some(last));
    if last.elapsed() > TURN {
        sleep(Duration::ZERO);
        LAST_PAUSE.set(Some(Instant::now()));
    }
}

pub fn look_at<T>(slot: &OnceLock<T>) -> Option<&T> {
    if slot.get().is_none() {
        give_way();
    }
    slot.get()
}

pub fn side_by_side<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
    (first(), second())
}
