//! Ranges of addresses that read as zeros, and take memory only where they are used.
//!
//! Each system's file has `allowance`, which says how many of the bytes that an engine wants it may
//! reserve, and a `Reservation`. Offsets are in bytes from its start.
//!
//! | A reservation that is | Starts as |
//! |---|---|
//! | `new` | zeros |
//! | `scratch` | zeros, or what the last one for the same purpose left |
//! | `in_two_parts` | zeros in the lower part, which must be committed before use, and anything in the upper |

#[cfg_attr(target_family = "wasm", path = "memory/browser.rs")]
#[cfg_attr(unix, path = "memory/unix.rs")]
#[cfg_attr(windows, path = "memory/windows.rs")]
mod system;

pub use system::{Reservation, allowance};

/// A multiple of every system's page, and the size of Linux's huge one.
pub const UNIT_BYTES: usize = 2 << 20;

#[cfg(not(target_family = "wasm"))]
impl Reservation {
    pub fn scratch(_purpose: &'static str, bytes: usize) -> std::io::Result<Self> {
        Self::new(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_parts_of_a_reservation_hold_what_is_written() {
        let (unit, far) = (UNIT_BYTES as u64, 8 << 30);
        let memory = Reservation::in_two_parts(UNIT_BYTES, far - unit..far).unwrap();
        for offset in [0, unit - 1, far - unit, far - 1] {
            let byte = memory.start().wrapping_add(offset as usize);
            // SAFETY: the byte is in one of the parts, and nothing else uses it.
            assert_eq!(unsafe { [byte.replace(7), byte.read()] }, [0, 7]);
        }
        // SAFETY: as above.
        unsafe {
            assert!(memory.discard(0..UNIT_BYTES));
            assert_eq!(memory.start().read(), 0);
        }
    }
}
