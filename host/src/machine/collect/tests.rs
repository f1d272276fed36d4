use super::*;
use crate::machine::Output;
use crate::stop::Stop;

/// A machine with no built-ins, and the address of its one root.
fn machine() -> (Machine, Thread, u32) {
    let stop = Stop::new(None, None).unwrap();
    let mut machine = Machine::new(
        Output::default(),
        stop,
        crate::machine::extents::Extents::full(0),
    )
    .unwrap();
    // SAFETY: the spine never runs, and lends the collector only its own stack.
    let spine = unsafe { machine.new_spine() }.unwrap();
    let root = machine.heap.allocate_roots(1).unwrap();
    (machine, spine, root)
}

fn first_value(machine: &Machine, block: Value) -> Value {
    machine.heap.value(block.payload() + 1)
}

#[test]
fn a_minor_collection_moves_only_young_cells_and_finds_them_in_old_ones() {
    let (mut machine, mut spine, root) = machine();
    let holder = machine.new_block(&[Value::NULL]).unwrap();
    machine.heap.set(root, holder);
    machine.run_collection(&mut spine, Extent::Minor).unwrap();
    let old = machine.heap.value(root);
    assert!(old != holder && !machine.heap.is_young(old.payload()));

    let young = machine.new_block(&[Value::int(7)]).unwrap();
    machine.heap.set(old.payload() + 1, young);
    machine.run_collection(&mut spine, Extent::Minor).unwrap();
    assert_eq!(machine.heap.value(root), old);
    let moved = first_value(&machine, old);
    assert_ne!(moved, young);
    assert_eq!(first_value(&machine, moved), Value::int(7));

    machine.run_collection(&mut spine, Extent::Full).unwrap();
    let old = machine.heap.value(root);
    assert_eq!(
        first_value(&machine, first_value(&machine, old)),
        Value::int(7)
    );
}

#[test]
fn a_large_cell_dies_young_or_in_a_full_collection_and_never_moves() {
    let (mut machine, mut spine, root) = machine();
    let young = machine.new_block(&[Value::int(7)]).unwrap();
    let values = [young; LARGE_CELL_WORDS as usize];
    let [kept, _] = [(); 2].map(|()| machine.new_block(&values).unwrap());
    machine.heap.set(root, kept);
    machine.run_collection(&mut spine, Extent::Minor).unwrap();
    assert_eq!(
        (machine.heap.large.len(), machine.heap.value(root)),
        (1, kept)
    );
    assert_ne!(first_value(&machine, kept), young);

    machine.heap.set(root, Value::NULL);
    for (extent, left) in [(Extent::Minor, 1), (Extent::Full, 0)] {
        machine.run_collection(&mut spine, extent).unwrap();
        assert_eq!(machine.heap.large.len(), left);
    }
}

#[test]
fn garbage_goes_through_the_same_pages() {
    let (mut machine, mut spine, _) = machine();
    for _ in 0..20_000 {
        machine.collect_if_due(&mut spine).unwrap();
        machine.heap.allocate(PAGE_WORDS).unwrap();
    }
    assert!(machine.heap.end_page < 2 * machine.heap.schedule.nursery);
}
