// How compiled functions reach memory through its bindings. `addresses.wgsl` is the other way.

// A slot of the stack.
alias Location = u32;

fn find_buffers() {
}

fn running_frame() -> Location {
    return base;
}

fn local(frame: Location, number: u32) -> u64 {
    return slot(frame + number);
}

fn set_local(frame: Location, number: u32, value: u64) {
    set_slot(frame + number, value);
}

fn peek_at(address: u32, words: u32) -> u64 {
    return peek(address + words);
}

fn poke_at(address: u32, words: u32, value: u64) {
    poke(address + words, value);
}

fn poke_new_at(address: u32, words: u32, value: u64) {
    poke_new(address + words, value);
}

fn page_flags(page: u32) -> u32 {
    return pages[page];
}
