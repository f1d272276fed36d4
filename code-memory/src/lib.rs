//! The one place that makes bytes executable.
//!
//! A [`Code`] holds one function: position-independent machine code or, in a browser, a module from
//! `clif-wasm`. Its address can be called as a function pointer until it is dropped.

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(target_os = "macos", path = "apple.rs")]
#[cfg_attr(
    not(any(target_arch = "wasm32", target_os = "macos")),
    path = "native.rs"
)]
mod platform;

pub use platform::Code;
