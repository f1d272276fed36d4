//! Hashes from RustCrypto, and the system's random bytes.
//!
//! A hash in progress is a string with a byte of its state in each unit. So the host keeps nothing,
//! lanes may hash, and a hash that is dropped needs no clean-up.

use super::{Arguments, HostCall, Reply};
use digest::common::BlockSizeUser;
use digest::common::hazmat::SerializableState;
use digest::{Digest, FixedOutput, KeyInit};
use pbkdf2::hmac::{Hmac, SimpleHmac};
use std::borrow::Cow;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("updateHash", |call| run(call, |it| it.update)),
    HostCall::pure("finishHash", |call| run(call, |it| it.finish)),
    HostCall::pure("startHmac", |call| run(call, |it| it.start_hmac)),
    HostCall::pure("pbkdf2", |call| run(call, |it| it.pbkdf2)),
    HostCall::effectful("randomBytes", random_bytes),
];

type Operation = fn(&dyn Arguments) -> Option<Reply>;

struct Algorithm {
    update: Operation,
    finish: Operation,
    start_hmac: Operation,
    pbkdf2: Operation,
}

trait Hash: Digest + BlockSizeUser + SerializableState {}
impl<H: Digest + BlockSizeUser + SerializableState> Hash for H {}

impl Algorithm {
    fn of<H: Hash, Mac: KeyInit + FixedOutput + Clone>() -> Self {
        Self {
            update: |call| Some(save(&advance::<H>(call)?)),
            finish: |call| Some(Reply::Bytes(advance::<H>(call)?.finalize().to_vec())),
            start_hmac: start_hmac::<H>,
            pbkdf2: derive_key::<Mac>,
        }
    }
}

/// The first argument names the algorithm. The reply is `undefined` for arguments that make no sense.
fn run(call: &dyn Arguments, choose: fn(Algorithm) -> Operation) -> Reply {
    macro_rules! algorithm {
        ($hash:ty, $mac:ident) => {
            Algorithm::of::<$hash, $mac<$hash>>()
        };
    }
    let algorithm = match call.string(0).as_str() {
        "md5" => algorithm!(md5::Md5, Hmac),
        "ripemd160" => algorithm!(ripemd::Ripemd160, Hmac),
        "sha1" => algorithm!(sha1::Sha1, Hmac),
        "sha224" => algorithm!(sha2::Sha224, Hmac),
        "sha256" => algorithm!(sha2::Sha256, Hmac),
        "sha384" => algorithm!(sha2::Sha384, Hmac),
        "sha512" => algorithm!(sha2::Sha512, Hmac),
        "sha512-224" => algorithm!(sha2::Sha512_224, Hmac),
        "sha512-256" => algorithm!(sha2::Sha512_256, Hmac),
        "sha3-224" => algorithm!(sha3::Sha3_224, SimpleHmac),
        "sha3-256" => algorithm!(sha3::Sha3_256, SimpleHmac),
        "sha3-384" => algorithm!(sha3::Sha3_384, SimpleHmac),
        "sha3-512" => algorithm!(sha3::Sha3_512, SimpleHmac),
        _ => return Reply::UNDEFINED,
    };
    choose(algorithm)(call).unwrap_or(Reply::UNDEFINED)
}

fn save(hash: &impl Hash) -> Reply {
    Reply::Text(
        hash.serialize()
            .iter()
            .map(|&byte| u16::from(byte))
            .collect(),
    )
}

/// `(name, state, data)`, where an empty state is a new hash, and the data is a text or a range of bytes.
fn advance<H: Hash>(call: &dyn Arguments) -> Option<H> {
    let state: Vec<u8> = call.text(1).iter().map(|&unit| unit as u8).collect();
    let hash = match state.is_empty() {
        true => H::new(),
        false => H::deserialize(state.as_slice().try_into().ok()?).ok()?,
    };
    let data: Cow<[u8]> = match call.text(2) {
        [] => call.byte_range(2).into(),
        _ => call.string(2).into_bytes().into(),
    };
    Some(hash.chain_update(data))
}

/// `(name, key)`: the inner and outer hashes of RFC 2104. RustCrypto's `Hmac` cannot be saved.
fn start_hmac<H: Hash>(call: &dyn Arguments) -> Option<Reply> {
    let mut key = call.bytes(1).to_vec();
    if key.len() > H::block_size() {
        key = H::digest(key).to_vec();
    }
    key.resize(H::block_size(), 0);
    let start = |pad: u8| {
        let block: Vec<u8> = key.iter().map(|byte| byte ^ pad).collect();
        save(&H::new_with_prefix(block))
    };
    Some(Reply::List(vec![start(0x36), start(0x5c)]))
}

/// `(name, password, salt, rounds, length)`
fn derive_key<Mac: KeyInit + FixedOutput + Clone>(call: &dyn Arguments) -> Option<Reply> {
    let mut key = vec![0; call.number(4) as u32 as usize];
    pbkdf2::pbkdf2::<Mac>(
        call.bytes(1),
        call.bytes(2),
        call.number(3) as u32,
        &mut key,
    )
    .ok()?;
    Some(Reply::Bytes(key))
}

/// `(count)`: at most 64 KiB, or the text of an error.
fn random_bytes(call: &dyn Arguments) -> Reply {
    let mut bytes = vec![0; (call.number(0) as usize).min(1 << 16)];
    match getrandom::fill(&mut bytes) {
        Ok(()) => Reply::Bytes(bytes),
        Err(error) => Reply::string(&error.to_string()),
    }
}
