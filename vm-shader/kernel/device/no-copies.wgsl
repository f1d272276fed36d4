// GPU lanes have no private copies, and never wait for each other.

fn is_copied(page: u32) -> bool {
    return false;
}

fn own(address: u32) -> u32 {
    return address;
}

fn claim_copy(page: u32, address: u32, first_byte: u32, bytes: u32, writes: bool) {
}

fn describe_element(address: u32, holding_cell: u32, element_class: u32) {
}
