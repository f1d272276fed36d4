//! What native code calls. `lateral_native::Helper` says what each takes and gives.

use super::Driver;
use super::shapes::{find_property, shape_next};
use crate::machine::heap::{Heap, kind_of};
use crate::machine::thread::{Access, Frame};
use lateral_native::{Address, Context, Function, HELPER_COUNT, Helper, HelperFunction, UNWOUND};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many turns of loops, or calls, a thread that can be stopped makes before it asks.
const FUEL: i32 = 20_000;

/// Runs a helper that uses the driver. Gives `None` if it cannot do its work.
///
/// # Safety
/// The context must be that of the code that [`Driver::call`] is running.
#[inline(always)]
unsafe fn serve(
    context: Address<Context>,
    helper: impl FnOnce(&mut Driver, [u64; 4]) -> Option<u64>,
    operands: [u64; 4],
) -> Option<u64> {
    // SAFETY: `Driver::call` has left this pointer, and makes no use of the driver meanwhile.
    let driver = unsafe { &mut *(*context.cast::<Context>()).driver.cast::<Driver>() };
    let outcome = catch_unwind(AssertUnwindSafe(|| helper(driver, operands)));
    outcome.unwrap_or_else(|panic| {
        (driver.panic, driver.has_ended, driver.is_unwinding) = (Some(panic), true, true);
        None
    })
}

/// A helper that uses the driver, and what it gives if it cannot do its work.
macro_rules! served {
    ($helper:expr, $failure:expr) => {{
        unsafe extern "C" fn helper(
            context: Address<Context>,
            a: u64,
            b: u64,
            c: u64,
            d: u64,
        ) -> u64 {
            // SAFETY: native code passes its own context.
            unsafe { serve(context, $helper, [a, b, c, d]) }.unwrap_or($failure)
        }
        helper as HelperFunction
    }};
}

/// A helper that is called in place of a compiled function.
macro_rules! stand_in {
    ($helper:expr) => {{
        unsafe extern "C" fn function(
            context: Address<Context>,
            frame: Address<u64>,
            count: u64,
        ) -> u64 {
            // SAFETY: native code passes its own context.
            unsafe { serve(context, $helper, [frame.bits(), count, 0, 0]) }.unwrap_or(UNWOUND)
        }
        function as Function
    }};
}

/// A static has one address, which entries count from.
pub static INTERPRET: Function = stand_in!(interpret);

pub fn table(in_lane: bool) -> [u64; HELPER_COUNT] {
    let mut table = [0; HELPER_COUNT];
    table[Helper::Interpret as usize] = INTERPRET as usize as u64;
    table[Helper::Resume as usize] = stand_in!(resume) as usize as u64;
    for (helper, function) in [
        (Helper::Reserve, served!(reserve, UNWOUND)),
        (Helper::Leave, served!(leave, UNWOUND)),
        (Helper::Allocate, served!(allocate, 0)),
        (Helper::AllocateFilled, served!(allocate_filled, 0)),
        (Helper::Claim, served!(claim, 0)),
        (Helper::Remember, served!(remember, 0)),
        (Helper::Step, served!(step, 0)),
        (Helper::Extend, served!(extend, 0)),
        (Helper::CopyWords, served!(copy_words, 0)),
        (
            Helper::FindProperty,
            [find_property::<false>, find_property::<true>][usize::from(in_lane)],
        ),
        (Helper::Tick, served!(tick, 0)),
        (Helper::Same, served!(same, 0)),
        (Helper::ShapeNext, shape_next),
        (Helper::CopyUnits, copy_units),
        (Helper::Remainder, remainder),
        (Helper::Wrap, wrap),
    ] {
        table[helper as usize] = function as usize as u64;
    }
    table
}

/// The slot that a machine address in the stack stands for.
fn slot_at(driver: &mut Driver, address: u64) -> u32 {
    ((address - driver.thread().stack.pointer().addr() as u64) / 8) as u32
}

fn interpret(driver: &mut Driver, [frame, count, ..]: [u64; 4]) -> Option<u64> {
    let base = slot_at(driver, frame);
    let record = driver.begin_call(base, count as u32);
    let place = record.and_then(|record| driver.arrive(record));
    Some(driver.run_frame(base, place))
}

/// The kernel's `unpack`.
fn resume(driver: &mut Driver, [frame, ..]: [u64; 4]) -> Option<u64> {
    let base = slot_at(driver, frame);
    let [saved, sent] = [FRAME_CALLEE, FRAME_THIS].map(|it| driver.thread().stack[base + it]);
    let saved = saved as u32 + SUSPENDED_PC;
    let heap = driver.host.heap();
    let (pc, callee) = (heap.words[saved] as u32, heap.value(saved + FRAME_CALLEE));
    let code_bits = heap.value(callee.payload() + FUNCTION_CODE).tag();
    let thread = driver.thread();
    thread.stack[base + FRAME_CALLEE] = callee.0;
    thread.set_row(ROW_BASE, base);
    thread.set_row(ROW_PC, pc);
    let mut place = None;
    if driver.reserve_frame(base, code_bits) {
        for register in FRAME_CALLEE..code_bits & CODE_FRAME_MASK {
            let value = driver.host.heap().words[saved + register];
            driver.thread().stack[base + register] = value;
        }
        let thread = driver.thread();
        thread.set_register(thread.program_word(pc) as u32 >> 10, Value(sent));
        thread.set_row(ROW_PC, pc + INSTRUCTION_WORDS);
        place = driver.arrive(pc + INSTRUCTION_WORDS);
    }
    Some(driver.run_frame(base, place))
}

fn reserve(driver: &mut Driver, [frame, count, digest, slots]: [u64; 4]) -> Option<u64> {
    let base = slot_at(driver, frame);
    let is_deep = driver.is_deep();
    if !is_deep && driver.reserve(base + slots as u32) {
        let entry = driver.compiled(digest)?.entry;
        let code = driver.installed(entry)?;
        return Some(driver.call(code, base, count));
    }
    driver.is_unwinding |= is_deep;
    if driver.was_entered(base) {
        return None;
    }
    let entry = driver.compiled(digest)?.entry;
    let callee = driver.thread().stack[base + FRAME_CALLEE] as u32;
    let code = driver.host.heap().value(callee + FUNCTION_CODE);
    if entry == code.payload() {
        driver.begin_call(base, count as u32);
    } else {
        // Native code has resumed a suspended frame.
        driver.thread().set_row(ROW_BASE, base);
        driver.thread().set_row(ROW_PC, entry);
    }
    Some(driver.run_frame(base, None))
}

fn leave(driver: &mut Driver, [frame, digest, exit, _]: [u64; 4]) -> Option<u64> {
    let base = slot_at(driver, frame);
    driver.leave(base, digest, exit as usize)
}

fn allocate(driver: &mut Driver, [words, stack_top, ..]: [u64; 4]) -> Option<u64> {
    let stack_top = (stack_top != 0).then(|| slot_at(driver, stack_top));
    let outcome = driver.host.allocate(words as u32, stack_top);
    driver.unless_ended(outcome)?.map(u64::from)
}

fn allocate_filled(driver: &mut Driver, [header, filler, words, top]: [u64; 4]) -> Option<u64> {
    let stack_top = slot_at(driver, top);
    if let Some(outcome) = driver.host.allocate_large(header, stack_top) {
        return driver.unless_ended(outcome)?.map(u64::from);
    }
    let cell = allocate(driver, [words, top, 0, 0])? as u32;
    let words = &mut driver.host.heap().words[cell..cell + words as u32];
    words.fill(filler);
    words[0] = header;
    Some(cell.into())
}

fn claim(driver: &mut Driver, [byte, bytes, kind, _]: [u64; 4]) -> Option<u64> {
    let is_whole = bytes == u64::from(WHOLE_VALUE);
    let access = Access {
        first_byte: if is_whole { 0 } else { byte as u8 % 8 },
        bytes: bytes as u8,
        kind: kind as u8,
    };
    let outcome = driver.host.claim((byte / 8) as u32, access);
    driver.unless_ended(outcome)?.map(u64::from)
}

fn step(driver: &mut Driver, [frame, pc, slots, _]: [u64; 4]) -> Option<u64> {
    let base = slot_at(driver, frame);
    let thread = driver.thread();
    thread.set_row(ROW_BASE, base);
    thread.set_row(ROW_PC, pc as u32);
    thread.set_row(ROW_IS_STEPPING, 1);
    let outcome = driver.host.step(base + slots as u32);
    driver.thread().set_row(ROW_IS_STEPPING, 0);
    driver.unless_ended(outcome).map(u64::from)
}

fn remember(driver: &mut Driver, [address, ..]: [u64; 4]) -> Option<u64> {
    let outcome = driver.host.remember(address as u32);
    driver.unless_ended(outcome).map(|()| 1)
}

fn extend(driver: &mut Driver, [end, ..]: [u64; 4]) -> Option<u64> {
    let end = slot_at(driver, end);
    Some(driver.reserve(end + FRAME_SLACK).into())
}

fn copy_words(driver: &mut Driver, operands: [u64; 4]) -> Option<u64> {
    let [cell, target, source, count] = operands.map(|it| it as u32);
    let count = (count as i32).max(0) as u32;
    Some((driver.host.copy_words(cell, target, source..source + count)).into())
}

fn tick(driver: &mut Driver, [frame, digest, exit, _]: [u64; 4]) -> Option<u64> {
    driver.thread().context.fuel = FUEL;
    if driver.host.wants_sample() {
        let description = &driver.compiled(digest)?.description;
        let recipe = &description.recipes[description.exits[exit as usize].1 as usize];
        let base = slot_at(driver, frame);
        let callers = driver.thread().frames_from(Frame { base, pc: 0 }).skip(1);
        let inlined = recipe.pcs.iter().rev().copied();
        let pcs: Vec<u32> = inlined.chain(callers.map(|frame| frame.pc)).collect();
        driver.host.sample(&pcs);
    }
    let outcome = driver.host.check_in();
    driver.unless_ended(outcome).map(|()| 1)
}

/// The flat parts of any string, in order.
fn pieces(heap: &Heap, text: Value) -> impl Iterator<Item = &[u16]> {
    let mut waiting = vec![text];
    std::iter::from_fn(move || {
        loop {
            let part = waiting.pop()?;
            match heap.flat_text(part) {
                None => waiting
                    .extend([ROPE_RIGHT, ROPE_LEFT].map(|it| heap.value(part.payload() + it))),
                units => return units,
            }
        }
    })
}

fn same(driver: &mut Driver, [a, b, ..]: [u64; 4]) -> Option<u64> {
    let (a, b, heap) = (Value(a), Value(b), &*driver.host.heap());
    let is_same = match (a.as_number(), b.as_number()) {
        (None, None) if kind_of(heap.words[a.payload()]) == KIND_BYTES => {
            heap.bytes(a) == heap.bytes(b)
        }
        (None, None) => match heap.flat_text(a).zip(heap.flat_text(b)) {
            Some((a, b)) => a == b,
            None => pieces(heap, a).flatten().eq(pieces(heap, b).flatten()),
        },
        (a, b) => a == b,
    };
    Some(is_same.into())
}

unsafe extern "C" fn copy_units(
    _: Address<Context>,
    target: u64,
    source: u64,
    count: u64,
    _: u64,
) -> u64 {
    let [target, source] =
        [target, source].map(|it| std::ptr::with_exposed_provenance_mut::<u16>(it as usize));
    // SAFETY: the built-ins copy only between units that their strings have.
    unsafe { target.copy_from(source, (count as i32).max(0) as usize) };
    0
}

extern "C" fn remainder(_: Address<Context>, a: u64, b: u64, _: u64, _: u64) -> u64 {
    let remainder = f64::from_bits(a) % f64::from_bits(b);
    if remainder.is_nan() {
        Value::NAN.0
    } else {
        remainder.to_bits()
    }
}

extern "C" fn wrap(_: Address<Context>, bits: u64, _: u64, _: u64, _: u64) -> u64 {
    (f64::from_bits(bits) % 2f64.powi(32)) as i64 as u64
}
