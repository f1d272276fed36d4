//! Variables, aggregates, buffers and atomics.

mod common;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use common::{Loaded, TARGETS, buffer, check, load};
use wgsl_cpu::Target;

#[test]
fn structs_and_vectors_are_values() {
    check(
        "struct Pair { ok: bool, v: vec3<u32>, wide: u64 }
        fn make(x: u32) -> Pair {
            if x % 2u == 0u { return Pair(); }
            return Pair(true, vec3(vec2(x), 2u) * 3u + vec3(1u, 2u, 3u), u64(x) << 40u);
        }
        fn f(x: u32) -> u32 {
            var pair = make(x);
            let before = pair;
            pair.v = pair.v.zxy;
            pair.v.y += 100u;
            if !pair.ok || all(pair.v > vec3(8u, 200u, 0u)) { return 1u; }
            return pair.v.y + before.v[x % 3u] + u32(pair.wide >> 39u);
        }",
        |x| match [x * 3 + 1, x * 3 + 2, 9] {
            v if x % 2 == 0 || v[0] > 100 => 1,
            v => v[0] + 100 + v[x as usize % 3] + x * 2,
        },
    );
}

#[test]
fn pointer_arguments_are_written_through_in_loops() {
    check(
        "struct State { count: u32, sum: u32 }
        var<private> state = State(0u, 7u);
        fn add(to: ptr<private, u32>, n: u32) { for (var i = 0u; i < n; i++) { *to += 2u; } }
        fn bump(n: ptr<function, u32>) { *n += 1u; state.count++; }
        fn f(x: u32) -> u32 {
            var n = 0u;
            while n < x { add(&state.sum, n); bump(&n); }
            return state.sum * 1000u + state.count;
        }",
        |x| (7 + (0..x).sum::<u32>() * 2) * 1000 + x,
    );
}

#[test]
fn arrays_start_zeroed_on_every_call() {
    check(
        "var<private> large: array<u32, 5000>;
        fn tally(x: u32) -> u32 {
            var small: array<vec2<u32>, 4>;
            small[x % 4u].y += x;
            return small[1].y;
        }
        fn f(x: u32) -> u32 {
            large[x * 16u] += 5u;
            var copy = array(x, 2u, 3u);
            copy[x % 3u] = 0u;
            return tally(x) + tally(x) + large[x * 16u] + large[4999] + large[0] + copy[0];
        }",
        |x| u32::from(x % 4 == 1) * 2 * x + 5 + u32::from(x == 0) * 5 + u32::from(x % 3 != 0) * x,
    );
}

#[test]
fn constant_tables_are_indexed() {
    check(
        "const PRIMES = array(2u, 3u, 5u, 7u, 11u);
        const WIDE = array(0x10000000000lu, 0x30000000000lu);
        fn f(x: u32) -> u32 { return PRIMES[x % 5u] * PRIMES[x / 5u % 5u] + u32(WIDE[x & 1u] >> 40u); }",
        |x| {
            let prime = |i: u32| [2, 3, 5, 7, 11][i as usize % 5];
            prime(x) * prime(x / 5) + 1 + x % 2 * 2
        },
    );
}

#[test]
fn buffers_follow_wgsl_layout() {
    let wgsl =
        "struct Parameters { first: u32, scale: u64 }
        struct Item { tag: u32, wide: u64, ids: vec2<u32> }
        struct Items { count: u32, items: array<Item> }
        @group(0) @binding(0) var<uniform> parameters: Parameters;
        @group(0) @binding(2) var<storage, read_write> out: Items;
        @compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3<u32>) {
            let source = out.items[0];
            out.items[parameters.first] = Item(source.tag, source.wide * parameters.scale, vec2(local, group.x));
            out.count++;
        }";
    for target in TARGETS {
        let kernel = load(wgsl, target);
        let mut parameters = [1u64, 1 << 33];
        let mut out = [1u64, 9, 3, 0, 0, 0, 0];
        let bindings = [buffer(&mut parameters), buffer(&mut ()), buffer(&mut out)];
        // SAFETY: `out` holds the count and two items, and binding 1 is not used.
        unsafe { kernel.invoke(&bindings, 2 * 64 + 5) };
        assert_eq!(out, [2, 9, 3, 0, 9, 3 << 33, 2 << 32 | 5]);
    }
}

#[test]
fn bindings_may_alias() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> words: array<u64>;
        @group(0) @binding(1) var<storage, read_write> halves: array<u32>;
        @group(0) @binding(2) var<storage, read_write> atomics: array<atomic<u32>>;
        @compute @workgroup_size(1) fn main() {
            words[0] = 1lu;
            halves[1] = 2u;
            words[1] = words[0];
            atomicAdd(&atomics[0], 4u);
            words[2] = words[0];
        }";
    for target in TARGETS {
        let kernel = load(wgsl, target);
        let mut words = [0u64; 3];
        // SAFETY: every access lies within the three words.
        unsafe { kernel.invoke(&[buffer(&mut words); 3], 0) };
        assert_eq!(words, [2 << 32 | 5, 2 << 32 | 1, 2 << 32 | 5]);
    }
}

#[test]
fn atomics_return_the_old_value() {
    let cases = [
        ("atomicAdd(&cell, -3)", 3),
        ("atomicSub(&cell, -3)", 9),
        ("atomicAnd(&cell, -3)", 4),
        ("atomicOr(&cell, -3)", -1),
        ("atomicXor(&cell, -3)", -5),
        ("atomicMin(&cell, -3)", -3),
        ("atomicMax(&cell, -3)", 6),
        ("atomicExchange(&cell, -3)", -3),
        ("atomicCompareExchangeWeak(&cell, 6, -3).old_value", -3),
        ("atomicCompareExchangeWeak(&cell, 5, -3).old_value", 6),
        ("atomicLoad(&cell); atomicStore(&cell, -3)", -3),
    ];
    for (operation, after) in cases {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> cell: atomic<i32>;
            @group(0) @binding(1) var<storage, read_write> old: i32;
            @compute @workgroup_size(1) fn main() {{ old = {operation}; }}"
        );
        for target in TARGETS {
            let (mut cell, mut old) = (6i32, 0i32);
            // SAFETY: each binding is one i32.
            unsafe { load(&wgsl, target).invoke(&[buffer(&mut cell), buffer(&mut old)], 0) };
            assert_eq!((old, cell), (6, after), "{operation}");
        }
    }
}

#[test]
fn atomics_are_shared_between_threads() {
    let kernel = load(
        "@group(0) @binding(0) var<storage, read_write> cells: array<atomic<u32>>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
            // Wait for the other threads, which needs a fresh load on every turn.
            atomicAdd(&cells[0], 1u);
            while atomicLoad(&cells[0]) < 4u {}
            for (var i = 0u; i < 50000u; i++) {
                atomicAdd(&cells[1], 1u);
                loop {
                    let seen = atomicLoad(&cells[2]);
                    if atomicCompareExchangeWeak(&cells[2], seen, seen + 2u).exchanged { break; }
                }
            }
            atomicMax(&cells[3], id.x << 30u);
        }",
        Target::Native,
    );
    let Loaded::Here(kernel) = kernel else {
        unreachable!()
    };
    let cells = [const { AtomicU32::new(0) }; 4];
    std::thread::scope(|scope| {
        for id in 0..4 {
            let (kernel, cells) = (&kernel, &cells);
            // SAFETY: the kernel touches four cells, atomically.
            scope.spawn(move || unsafe { kernel.invoke(&[cells.as_ptr().cast_mut().cast()], id) });
        }
    });
    assert_eq!(
        cells.map(|cell| cell.load(Relaxed)),
        [4, 200_000, 400_000, 3 << 30]
    );
}
