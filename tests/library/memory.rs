//! Handles keep their values through collections, and nothing else is kept.

use crate::{on_cpu, on_gpu};
use lateral::{DeviceArray, Engine, Handle};
use pretty_assertions::assert_eq;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Counts for each thread, since tests run side by side.
struct Counting;

thread_local!(static BYTES_HELD: Cell<isize> = const { Cell::new(0) });

// SAFETY: it hands every request to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_HELD.set(BYTES_HELD.get() + layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_HELD.set(BYTES_HELD.get() - layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// So small that a few dozen bytes kept by each of 100,000 calls would pass it.
const SMALL_HEAP: u64 = 4 << 20;

#[test]
fn handles_survive_collections() {
    let mut engine = on_cpu().max_memory(SMALL_HEAP).build().unwrap();
    let held: Vec<Handle> = (0..3000)
        .map(|k| engine.put(&(k, k.to_string())).unwrap())
        .collect();
    let large = engine.put(&vec![[1.5]; 10_000]).unwrap();
    let f = engine
        .eval("const words = ['a' + Math.PI]; x => words[0] + x")
        .unwrap();
    for _ in 0..100 {
        engine
            .eval("new Array(5000).fill(0).map(x => ({ x }))")
            .unwrap();
    }
    for (k, handle) in held.iter().enumerate() {
        assert_eq!(engine.get(handle), Ok((k, k.to_string())));
    }
    assert_eq!(engine.get(&large), Ok(vec![[1.5]; 10_000]));
    assert_eq!(
        engine.map(&f, &["!"]),
        Ok(vec!["a3.141592653589793!".to_owned()])
    );
}

#[test]
fn a_finished_call_keeps_nothing_alive() {
    let mut engine = on_cpu().max_memory(SMALL_HEAP).build().unwrap();
    let most_of_it = vec![1_u8; SMALL_HEAP as usize / 2];
    let text =
        "xs => { const [a, b, c, d] = [xs, xs, xs, xs]; return Math.max(a[0], b[0], c[0], d[0]); }";
    let first = engine.eval(text).unwrap();
    for _ in 0..3 {
        let array = engine.upload(&most_of_it).unwrap();
        engine.call(&first, &[&array]).unwrap();
        drop(array);
        engine.eval("new Uint8Array(2 << 20).length").unwrap();
    }
}

#[test]
fn many_calls_leak_nothing() {
    let mut engine = Engine::builder().max_memory(SMALL_HEAP).build().unwrap();
    let mut run = |calls: u32| {
        for k in 0..calls {
            let f = engine
                .eval("x => { if (x < 0) throw new Error('no'); return x + 1; }")
                .unwrap();
            assert_eq!(engine.map(&f, &[k; 10]), Ok(vec![k + 1; 10]));
            if k % 10 == 0 {
                assert_eq!(engine.map(&f, &[k.to_string()]), Ok(vec![format!("{k}1")]));
                engine.map::<Handle>(&f, &[-1]).unwrap_err();
            }
        }
        BYTES_HELD.get()
    };
    // Hot code is compiled, once.
    let warm = run(400_000);
    let growth = run(100_000) - warm;
    assert!(growth < 100_000, "{growth} bytes");
}

#[test]
fn dropped_arrays_give_their_gpu_memory_back() {
    let Some(mut engine) = on_gpu(Engine::builder().max_memory(SMALL_HEAP)) else {
        return;
    };
    let f = engine.eval("x => x + 1").unwrap();
    let mut array = engine.upload(&[0.0; 20_000]).unwrap();
    let mut run = |engine: &mut Engine| {
        for _ in 0..40 {
            array = engine.map::<DeviceArray<f64>>(&f, &array).unwrap();
        }
        engine.report()
    };
    let (first, second) = (run(&mut engine), run(&mut engine));
    assert_eq!(second.gpu_bytes, first.gpu_bytes);
    assert_eq!(second.loops[0].iterations.gpu, 80 * 20_000);
    assert!(engine.download(&array).unwrap() == [80.0; 20_000]);
}
