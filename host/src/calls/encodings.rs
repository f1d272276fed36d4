//! Text to bytes and back, in the encodings of node's `Buffer`, and where its lines end.

use super::{Arguments, HostCall, Reply};
use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{NO_PAD, STANDARD, URL_SAFE_NO_PAD};
use lateral_vm_shader::value::Value;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("encodeText", encode),
    HostCall::pure("decodeBytes", decode),
    HostCall::pure("lineBreaks", line_breaks),
    HostCall::pure("isUtf8", |call| {
        Reply::Value(Value::boolean(str::from_utf8(call.byte_range(0)).is_ok()))
    }),
];

/// `(text)`: the index of each LF and each CR.
fn line_breaks(call: &dyn Arguments) -> Reply {
    let units = call.text(0);
    let bytes = memchr::memchr2_iter(b'\n', b'\r', bytemuck::cast_slice(units));
    // Such a byte may also be half of another unit.
    let indexes = bytes.map(|at| at / 2).filter(|&at| units[at] < 128);
    let replies = indexes.map(|at| Reply::Value(Value::int(at as i32)));
    Reply::List(replies.collect())
}

/// `(text, encoding)`
fn encode(call: &dyn Arguments) -> Reply {
    let units = call.text(0).iter();
    let low_bytes = || units.clone().map(|&unit| unit as u8);
    Reply::Bytes(match call.string(1).as_str() {
        "utf8" if units.clone().fold(0, |bits, unit| bits | unit) < 128 => low_bytes().collect(),
        "utf8" => call.string(0).into_bytes(),
        "utf16le" => units.flat_map(|unit| unit.to_le_bytes()).collect(),
        "base64" | "base64url" => from_base64(low_bytes()),
        "hex" => from_hex(low_bytes()),
        _ => low_bytes().collect(),
    })
}

/// As node does, it takes both alphabets, skips other characters, and stops at padding.
fn from_base64(text: impl Iterator<Item = u8>) -> Vec<u8> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let standard = |letter| match letter {
        b'+' | b'-' => Some(b'+'),
        b'/' | b'_' => Some(b'/'),
        _ => letter.is_ascii_alphanumeric().then_some(letter),
    };
    let unpadded = text.take_while(|&letter| letter != b'=');
    let mut digits: Vec<u8> = unpadded.filter_map(standard).collect();
    // One digit alone is less than a byte.
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT.decode(digits).unwrap_or_default()
}

/// It stops at the first pair that is not two digits.
fn from_hex(text: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut digits = text.map_while(|letter| char::from(letter).to_digit(16));
    std::iter::from_fn(|| Some((digits.next()? * 16 + digits.next()?) as u8)).collect()
}

/// `(bytes, offset, length, encoding)`
fn decode(call: &dyn Arguments) -> Reply {
    let bytes = call.byte_range(0);
    let each = bytes.iter().map(|&byte| u16::from(byte));
    let hex_digit = |digit: u16| u16::from(b"0123456789abcdef"[usize::from(digit)]);
    match call.string(3).as_str() {
        "utf8" if bytes.is_ascii() => Reply::Text(each.collect()),
        "utf8" => Reply::string(&String::from_utf8_lossy(bytes)),
        "base64" => Reply::string(&STANDARD.encode(bytes)),
        "base64url" => Reply::string(&URL_SAFE_NO_PAD.encode(bytes)),
        "utf16le" => {
            let pairs = bytes.as_chunks().0.iter().copied();
            Reply::Text(pairs.map(u16::from_le_bytes).collect())
        }
        "hex" => {
            let digits = each.flat_map(|byte| [byte >> 4, byte & 15]);
            Reply::Text(digits.map(hex_digit).collect())
        }
        "ascii" => Reply::Text(each.map(|byte| byte & 127).collect()),
        _ => Reply::Text(each.collect()),
    }
}
