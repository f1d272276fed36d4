//! Completes the specialiser's segments to a module, with the parts of the kernel that they use.

use crate::kernel::{Processor, Variant};
use crate::lane::{FIRST_SEGMENT, FOLD_ADD_LOOSE};
use crate::library::{Client, Library};
use std::fmt::Write;
use std::ops::Range;

/// The entry point of a compiled module.
pub const ENTRY_POINT: &str = "compiled";

/// What the library needs to know about the segments.
pub struct Facts {
    pub segments: u32,
    /// The most stack slots that a frame and those inlined in it take.
    pub extent: u32,
    /// The most words that an exit allocates.
    pub exit_words: u32,
    pub allocates: bool,
    pub has_odd_nans: bool,
    pub is_inner: bool,
    /// The accumulator and the `FOLD_*` of each partial result. A loose sum has its register instead.
    pub partials: Vec<(u32, u32)>,
}

/// GPU drivers turn a switch into tests anyway, and Mesa's chain of them nests too deeply.
fn search_among(segments: Range<u32>) -> String {
    if segments.len() == 1 {
        return format!("next = segment_{}();", segments.start);
    }
    let middle = segments.start.midpoint(segments.end);
    let (lower, upper) = (
        search_among(segments.start..middle),
        search_among(middle..segments.end),
    );
    format!(
        "if segment < {}u {{ {lower} }} else {{ {upper} }}",
        FIRST_SEGMENT + middle
    )
}

fn dispatch(variant: Variant, segments: u32) -> String {
    let case = |index| {
        format!(
            "case {}u: {{ next = segment_{index}(); }}\n",
            FIRST_SEGMENT + index
        )
    };
    let body = match variant.processor {
        Processor::Cpu if segments > 1 => {
            let cases: String = (1..segments).map(case).collect();
            format!("switch segment {{\n{cases}default: {{ next = segment_0(); }}\n}}")
        }
        _ => search_among(0..segments),
    };
    format!("fn run_segment(segment: u32) -> u32 {{\nvar next: u32;\n{body}\nreturn next;\n}}\n")
}

/// naga's SPIR-V for a structure outside a buffer is invalid, so each member is a variable.
fn partial_variable(name: &str) -> String {
    format!(
        "var<private> {name}_value: u64;\nvar<private> {name}_negative: u64;\nvar<private> {name}_is_used: bool;\n\
         fn {name}() -> Partial {{ return Partial({name}_value, {name}_negative, {name}_is_used); }}\n\
         fn set_{name}(it: Partial) {{ {name}_value = it.value; {name}_negative = it.negative; {name}_is_used = it.is_used; }}\n"
    )
}

/// An iteration's terms wait until it is over, since it may yet be handed to the interpreter.
fn partials(partials: &[(u32, u32)]) -> String {
    let [mut text, mut exact, mut loose, mut keep, mut flush] = [const { String::new() }; 5];
    for (n, &(owner, fold)) in partials.iter().enumerate() {
        text += &partial_variable(&format!("turn_{n}"));
        text += &partial_variable(&format!("kept_{n}"));
        let (terms, term, merge, hand_in) = match fold {
            FOLD_ADD_LOOSE => (
                &mut loose,
                "Partial(term, 0lu, true)".to_owned(),
                "merged_loosely(".to_owned(),
                "hand_in_loosely(".to_owned(),
            ),
            _ => (
                &mut exact,
                format!("partial_of({fold}u, term)"),
                format!("merged({fold}u, "),
                format!("hand_in({fold}u, "),
            ),
        };
        let _ = writeln!(
            terms,
            "if index == {n}u {{ set_turn_{n}({merge}turn_{n}(), {term})); }}"
        );
        let _ = writeln!(
            keep,
            "set_kept_{n}({merge}kept_{n}(), turn_{n}())); set_turn_{n}(Partial());"
        );
        let _ = writeln!(flush, "{hand_in}{owner}u, kept_{n}());");
    }
    text + &format!(
        "fn fold_into_partial(index: u32, term: u32) {{\n{exact}}}\n\
         fn add_loosely(index: u32, term: u64) {{\n{loose}}}\n\
         fn keep_partials() {{\n{keep}}}\nfn flush_partials() {{\n{flush}}}\n"
    )
}

/// `segments` defines `segment_0` and on.
pub fn source(variant: Variant, facts: &Facts, segments: &str) -> String {
    let Facts {
        extent,
        exit_words,
        allocates,
        has_odd_nans,
        is_inner,
        ..
    } = facts;
    let code = format!(
        "const SEGMENTS = {}u;\nconst FRAME_EXTENT = {extent}u;\nconst EXIT_WORDS = {exit_words}u;\n\
         const ALLOCATES = {allocates};\nconst HAS_ODD_NANS = {has_odd_nans};\nconst IS_INNER = {is_inner};\n\
         const HAS_PARTIALS = {};\n{}{}{segments}",
        facts.segments,
        !facts.partials.is_empty(),
        partials(&facts.partials),
        dispatch(variant, facts.segments),
    );
    variant.bound(Library::of(variant, Client::Specialiser).needed_by(&code) + &code)
}

/// Does ahead of time what the first call of [`source`] for the variant would.
pub fn prepare(variant: Variant) {
    Library::of(variant, Client::Specialiser);
}
