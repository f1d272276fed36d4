// Named properties. A site's cache holds the receiver's shape (low), and a slot with a second shape
// above it (high): the prototype's for an inherited property, or the next one for an added one.

// The object to search, its header, and the atom to find.
var<private> holder: u32;
var<private> holder_header: u64;
var<private> key: u32;
// For `READ_SLOT` and `ADD_SLOT`: the slot, with the second shape above it.
var<private> found: u32;

const CACHE_SLOT_MASK = (1u << CACHE_SLOT_BITS) - 1u;
const NOT_FOUND = 0xFFFFFFFFu;

// The host adds entries while lanes search, each after the shape and the key's flags that go with it.
fn acquire_entry(address: u32) -> u64 {
    return program[address];
}

// The high half of the table's entry for the atom whose bits under `mask` are `wanted`.
fn probe_table(table: u32, atom: u32, mask: u32, wanted: u32) -> u32 {
    let last = low(program[table]);
    var index = (atom * TABLE_FACTOR) >> 12u;
    var answer = NOT_FOUND;
    loop {
        let entry = acquire_entry(table + 1u + (index & last));
        if low(entry) == atom && (high(entry) & mask) == wanted {
            answer = high(entry);
            break;
        }
        if low(entry) == 0u {
            break;
        }
        index += 1u;
    }
    return answer;
}

// A chain of shapes shares one table, so the slots of later shapes must be ruled out.
fn is_in_shape(entry: u32, shape_word: u64) -> bool {
    return (entry & FOUND_SLOT_MASK) < (low(shape_word) & SHAPE_END_MASK);
}

// `ShapeFind`, or `ShapeNext` with these attributes.
fn search_shape(shape: u32, atom: u32, attributes: u32, finds: bool) -> u32 {
    let shape_word = program[shape];
    let table = select(low(program[shape + 1u]), high(shape_word), finds);
    let mask = select(~FOUND_SLOT_MASK, 0u, finds);
    let entry = probe_table(table, atom, mask, (attributes << FOUND_ATTRIBUTES_SHIFT) & mask);
    if finds {
        return select(NOT_FOUND, entry, is_in_shape(entry, shape_word));
    }
    return select(entry & FOUND_SLOT_MASK, NOT_FOUND, entry == NOT_FOUND);
}

fn probe_shape() -> u32 {
    let attributes = low(slot(base + (extra() & 0xFFFFu)));
    return give(box_bits(search_shape(low(b), low(c), attributes, opcode() == OP_SHAPE_FIND)));
}

fn op_shape_find() -> u32 {
    return PROBE_SHAPE;
}

fn op_shape_next() -> u32 {
    return PROBE_SHAPE;
}

fn op_get_property() -> u32 {
    key = low(c);
    holder = low(b);
    if is_object(b) {
        return GET_PROPERTY;
    }
    if is_string(b) {
        holder = low(heap[CELL_STRING_PROTOTYPE]);
        return GET_PROPERTY;
    }
    return SLOW_PATH;
}

fn op_get_length() -> u32 {
    if is_string(b) {
        return give(box_bits(low(peek(low(b)))));
    }
    if !is_object(b) {
        return SLOW_PATH;
    }
    let object_class = class_of(peek(low(b)));
    if object_class == CLASS_ARRAY {
        place = low(b) + ARRAY_LENGTH;
        return LOAD;
    }
    if is_numeric_array_class(object_class) && has_standard_length(load(low(b))) && !is_detached(low(b)) {
        return give(peek(low(b) + TYPED_LENGTH));
    }
    key = low(c);
    holder = low(b);
    return GET_PROPERTY;
}

fn has_standard_length(typed_header: u64) -> bool {
    return low(typed_header) == root_shape(class_of(typed_header))
        && !has_any(typed_header, OBJECT_ODD_LENGTH)
        && is_protected(PROTECT_TYPED_LENGTH);
}

fn op_set_property() -> u32 {
    if !is_object(b) {
        return SLOW_PATH;
    }
    key = low(c);
    holder = low(b);
    return SET_PROPERTY;
}

fn op_define_property() -> u32 {
    return op_set_property();
}

fn get_cached_property() -> u32 {
    holder_header = load(holder);
    if low(holder_header) != low(cache) {
        return LOOK_UP;
    }
    found = high(cache);
    if found <= CACHE_SLOT_MASK {
        return READ_SLOT;
    }
    // `null` has the address of the empty block, whose header matches no shape.
    let prototype = low(load(holder + OBJECT_PROTOTYPE));
    let prototype_header = load(prototype);
    if low(prototype_header) != found >> CACHE_SLOT_BITS {
        return LOOK_UP;
    }
    holder = prototype;
    holder_header = prototype_header;
    return READ_SLOT;
}

fn is_defining() -> bool {
    return opcode() == OP_DEFINE_PROPERTY || opcode() == OP_DEFINE_ELEMENT;
}

fn is_assigning() -> bool {
    return opcode() == OP_SET_PROPERTY || opcode() == OP_SET_ELEMENT;
}

fn key_flags() -> u32 {
    return high(heap[key + KEY_WORD]);
}

fn set_cached_property() -> u32 {
    holder_header = load(holder);
    if low(holder_header) != low(cache) {
        return LOOK_UP;
    }
    found = high(cache);
    if found > CACHE_SLOT_MASK && !is_defining() && (key_flags() & KEY_GUARDED) != 0u {
        return LOOK_UP;
    }
    return ADD_SLOT;
}

fn fill_cache(shape: u32, entry: u32) {
    let has_cache = opcode() != OP_GET_ELEMENT && opcode() != OP_SET_ELEMENT
        && opcode() != OP_DEFINE_ELEMENT;
    // Lanes that took turns to replace an entry would keep evicting the code around it. Lanes that
    // store a word as two halves could pair one's shape with another's slot, so they store none.
    if has_cache && (!IN_LANE || (HAS_WHOLE_WORDS && low(cache) == EMPTY_CACHE)) {
        program[pc + 2u] = join(entry, shape);
    }
}

// Searches `holder` and its prototypes for `key`, after a miss or at a site with no cache.
fn look_up() -> u32 {
    let receiver_object = holder;
    let receiver_header = holder_header;
    let flags = key_flags();
    let writes = is_assigning() || is_defining();
    let own_only = (flags & KEY_PRIVATE) != 0u || is_defining()
        || (writes && (flags & KEY_GUARDED) == 0u);
    var depth = 0u;
    var entry = NOT_FOUND;
    var is_opaque = false;
    loop {
        let shape_word = program[low(holder_header)];
        is_opaque = (low(shape_word) & SHAPE_OPAQUE) != 0u;
        if is_opaque {
            break;
        }
        entry = probe_table(high(shape_word), key, 0u, 0u);
        if is_in_shape(entry, shape_word) {
            break;
        }
        entry = NOT_FOUND;
        if own_only {
            break;
        }
        let prototype = load(holder + OBJECT_PROTOTYPE);
        if !is_object(prototype) {
            break;
        }
        holder = low(prototype);
        holder_header = load(holder);
        depth += 1u;
    }
    if is_opaque || trap != 0u {
        return SLOW_PATH;
    }
    if writes {
        holder = receiver_object;
        holder_header = receiver_header;
        return plan_write(entry, depth, flags);
    }
    if entry == NOT_FOUND {
        if own_only || opcode() == OP_GET_GLOBAL {
            return SLOW_PATH;
        }
        return give(UNDEFINED);
    }
    found = entry & CACHE_SLOT_MASK;
    if ((entry >> FOUND_ATTRIBUTES_SHIFT) & PROPERTY_ACCESSOR) != 0u {
        return CALL_GETTER;
    }
    let holder_shape = select(low(holder_header), 0u, depth == 0u);
    if depth <= 1u && (holder_shape >> (32u - CACHE_SLOT_BITS)) == 0u {
        fill_cache(low(receiver_header), (holder_shape << CACHE_SLOT_BITS) | found);
    }
    return READ_SLOT;
}

fn plan_write(entry: u32, depth: u32, flags: u32) -> u32 {
    let shape = low(holder_header);
    if entry != NOT_FOUND {
        let attributes = entry >> FOUND_ATTRIBUTES_SHIFT;
        let is_plain = (attributes & (PROPERTY_WRITABLE | PROPERTY_WATCHED)) == PROPERTY_WRITABLE;
        if !is_plain || is_defining() {
            return SLOW_PATH;
        }
        if depth == 0u {
            found = entry & CACHE_SLOT_MASK;
            fill_cache(shape, found);
            return ADD_SLOT;
        }
    }
    if (flags & KEY_PRIVATE) != 0u && !is_defining() {
        return SLOW_PATH;
    }
    let wanted = PROPERTY_DEFAULT << FOUND_ATTRIBUTES_SHIFT;
    let next = probe_table(low(program[shape + 1u]), key, ~FOUND_SLOT_MASK, wanted) & FOUND_SLOT_MASK;
    if (next >> (32u - CACHE_SLOT_BITS)) != 0u {
        return SLOW_PATH;
    }
    found = (next << CACHE_SLOT_BITS) | (low(program[shape]) & SHAPE_END_MASK);
    fill_cache(shape, found);
    return ADD_SLOT;
}

// Sets `place` to the slot `found` of `holder`. Returns false if the object has no room for it.
fn find_slot() -> bool {
    let number = found & CACHE_SLOT_MASK;
    let size = size_of(holder_header);
    if number < size {
        place = holder + number;
        return true;
    }
    // `undefined` and a failed load both have the address of the empty block.
    let spill = low(load(holder + OBJECT_SPILL));
    place = spill + number - size + 1u;
    return number - size < low(peek(spill));
}

fn use_slot(action: u32) -> u32 {
    if !find_slot() {
        return SLOW_PATH;
    }
    if action == READ_SLOT {
        return LOAD;
    }
    if action == ADD_SLOT {
        return add_slot();
    }
    return call_getter();
}

fn call_getter() -> u32 {
    let pair = load(place);
    if is_hole(pair) || opcode() == OP_GET_GLOBAL {
        return SLOW_PATH;
    }
    let getter = load(low(pair) + ACCESSOR_GETTER);
    if !is_callable(getter) {
        return SLOW_PATH;
    }
    c = UNDEFINED;
    let receiver = b;
    b = getter;
    note_callee();
    c = receiver;
    link = link_word(RETURN_VALUE, frame_size(), 0u);
    return CALL;
}

// Writes the slot `found`, and moves to the second shape if there is one.
fn add_slot() -> u32 {
    let next = found >> CACHE_SLOT_BITS;
    if next == 0u {
        return STORE;
    }
    if has_any(holder_header, OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED) {
        return SLOW_PATH;
    }
    if !may_store(holder) || !may_store(place) {
        return STOP;
    }
    put(place, source());
    if IN_LANE && trap != 0u {
        return STOP;
    }
    poke(own(holder), join(high(holder_header), next));
    return advance();
}
