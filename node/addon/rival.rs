//! Cuts short a function that V8 is running, from another thread. Node-API has no call for that, so
//! this looks up V8's own, which node exports. Where they are missing, the function runs to its end.

use napi::bindgen_prelude::Unknown;
use napi::{Env, JsValue, sys};
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

type Method = unsafe extern "C" fn(*mut c_void);

/// `GetCurrent`, `TerminateExecution` and `CancelTerminateExecution`, as node's compiler spells them.
const NAMES: [&CStr; 3] = if cfg!(windows) {
    [
        c"?GetCurrent@Isolate@v8@@SAPEAV12@XZ",
        c"?TerminateExecution@Isolate@v8@@QEAAXXZ",
        c"?CancelTerminateExecution@Isolate@v8@@QEAAXXZ",
    ]
} else {
    [
        c"_ZN2v87Isolate10GetCurrentEv",
        c"_ZN2v87Isolate18TerminateExecutionEv",
        c"_ZN2v87Isolate24CancelTerminateExecutionEv",
    ]
};

/// A `v8::Isolate`.
pub struct Isolate {
    address: *mut c_void,
    terminate: Method,
    cancel: Method,
}

// SAFETY: V8 lets any thread terminate an isolate's execution, which is all that others do with it.
unsafe impl Send for Isolate {}

#[cfg(unix)]
fn exported(name: &CStr) -> Option<*mut c_void> {
    use std::ffi::c_char;
    unsafe extern "C" {
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    let whole_process = if cfg!(target_os = "linux") {
        0
    } else {
        -2isize
    };
    // SAFETY: the handle is `RTLD_DEFAULT`, and the name ends with a NUL.
    let address = unsafe { dlsym(whole_process as *mut c_void, name.as_ptr()) };
    (!address.is_null()).then_some(address)
}

#[cfg(windows)]
fn exported(name: &CStr) -> Option<*mut c_void> {
    use std::ffi::c_char;
    unsafe extern "system" {
        fn GetModuleHandleW(name: *const u16) -> *mut c_void;
        fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    // SAFETY: the module with no name is the program itself, and the name ends with a NUL.
    let address = unsafe { GetProcAddress(GetModuleHandleW(null()), name.as_ptr()) };
    (!address.is_null()).then_some(address)
}

impl Isolate {
    /// The one that this thread is in.
    pub fn current() -> Option<Self> {
        use std::mem::transmute;
        let [current, terminate, cancel] = NAMES.map(exported);
        let (current, terminate, cancel) = (current?, terminate?, cancel?);
        // SAFETY: none of the three has a parameter, as their names say, and the last two are
        // methods, which take their object first. V8 has called this thread's addon.
        unsafe {
            let current = transmute::<*mut c_void, unsafe extern "C" fn() -> *mut c_void>(current);
            Some(Self {
                address: current(),
                terminate: transmute::<*mut c_void, Method>(terminate),
                cancel: transmute::<*mut c_void, Method>(cancel),
            })
        }
    }

    /// # Safety
    /// The isolate's thread must be inside [`call_until_terminated`], or about to enter it.
    pub unsafe fn terminate(&self) {
        // SAFETY: an isolate is alive while its thread is in a call from it.
        unsafe { (self.terminate)(self.address) }
    }
}

/// Calls the function. `terminated` then gives the isolate if the addon has terminated it, and V8
/// goes on. Anyone else's termination, such as a timeout's, is left to unwind.
pub fn call_until_terminated(
    env: &Env,
    function: &Unknown,
    terminated: impl FnOnce() -> Option<Isolate>,
) {
    let (env, function) = (env.raw(), function.raw());
    let mut result = null_mut();
    // SAFETY: the environment and the value belong to the call from V8 that is in progress, and so
    // does the isolate. Node-API refuses a value that is no function.
    unsafe {
        sys::napi_call_function(env, function, function, 0, null(), &mut result);
        if let Some(isolate) = terminated() {
            (isolate.cancel)(isolate.address);
        }
        sys::napi_get_and_clear_last_exception(env, &mut result);
    }
}
