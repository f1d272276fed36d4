// Only the CPU keeps feedback.

fn note_flag(flag: u32) {}

fn note_result(value: u64) {}

fn note_double(double: u64) {}

fn note_operands() {}

fn note_callee() {}

fn note_instance() {}

fn note_count(number: u32) {}

fn note_call(record: u32) {
    arrival = record;
}
