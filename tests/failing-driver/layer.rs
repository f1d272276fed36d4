//! A Vulkan layer that makes the driver below it fail, so that wgpu meets the faults as it would in
//! use. It needs only `rustc`. `FAILING_DRIVER=KIND:N` spares the first `N` operations of a kind:
//!
//! - `lost`: the device is lost while it runs the next submission.
//! - `dropped`: the next submission does not run, and is reported as a success.
//! - `killed`: the next dispatch ends after its first workgroup, or before it if there is only one.

#![crate_type = "cdylib"]

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::SeqCst};

type Handle = *mut c_void;
type Address = usize;
type Lookup = unsafe extern "system" fn(Handle, *const c_char) -> Address;

const ERROR_DEVICE_LOST: i32 = -4;
const LOADER_INSTANCE_CREATE_INFO: u32 = 47;
const LOADER_DEVICE_CREATE_INFO: u32 = 48;
const LAYER_LINK_INFO: u32 = 0;

/// Any structure in a chain of them. Only the loader's own have the last two fields.
#[repr(C)]
struct Chained {
    kind: u32,
    next: *mut Chained,
    function: u32,
    link: *mut Link,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Link {
    next: *mut Link,
    instance_lookup: Lookup,
    device_lookup: Address,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Submission {
    kind: u32,
    next: Address,
    wait_count: u32,
    waits: Address,
    wait_stages: Address,
    command_buffer_count: u32,
    command_buffers: Address,
    signal_count: u32,
    signals: Address,
}

static IS_LOST: AtomicBool = AtomicBool::new(false);
static INSTANCE: AtomicUsize = AtomicUsize::new(0);
static NEXT_INSTANCE_LOOKUP: AtomicUsize = AtomicUsize::new(0);
static NEXT_DEVICE_LOOKUP: AtomicUsize = AtomicUsize::new(0);

fn strikes(kind: &str) -> bool {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let plan = std::env::var("FAILING_DRIVER").unwrap_or_default();
    let spared = plan.strip_prefix(kind).and_then(|it| it[1..].parse().ok());
    spared.is_some_and(|spared| COUNT.fetch_add(1, SeqCst) == spared)
}

/// What a call that has waited for the device reports.
fn unless_lost(result: i32) -> i32 {
    match IS_LOST.load(SeqCst) {
        true => ERROR_DEVICE_LOST,
        false => result,
    }
}

/// Gives the link to the next layer, and leaves that layer its own.
unsafe fn take_link(mut chained: *mut Chained, kind: u32) -> Link {
    // SAFETY: the loader puts such a structure in each chain that it gives a layer.
    unsafe {
        while (*chained).kind != kind || (*chained).function != LAYER_LINK_INFO {
            chained = (*chained).next;
        }
        let link = *(*chained).link;
        (*chained).link = link.next;
        link
    }
}

unsafe extern "system" fn create_instance(info: *mut Chained, a: Address, out: *mut Handle) -> i32 {
    type Create = unsafe extern "system" fn(*mut Chained, Address, *mut Handle) -> i32;
    // SAFETY: the function has the signature that Vulkan gives its name, and the caller's arguments.
    unsafe {
        let lookup = take_link(info, LOADER_INSTANCE_CREATE_INFO).instance_lookup;
        NEXT_INSTANCE_LOOKUP.store(lookup as Address, SeqCst);
        let create = lookup(std::ptr::null_mut(), c"vkCreateInstance".as_ptr());
        let result = transmute::<Address, Create>(create)(info, a, out);
        INSTANCE.store(*out as Address, SeqCst);
        result
    }
}

unsafe extern "system" fn create_device(
    adapter: Handle,
    info: *mut Chained,
    allocator: Address,
    out: Address,
) -> i32 {
    type Create = unsafe extern "system" fn(Handle, *mut Chained, Address, Address) -> i32;
    // SAFETY: the function has the signature that Vulkan gives its name, and the caller's arguments.
    unsafe {
        let link = take_link(info, LOADER_DEVICE_CREATE_INFO);
        NEXT_DEVICE_LOOKUP.store(link.device_lookup, SeqCst);
        let instance = INSTANCE.load(SeqCst) as Handle;
        let create = (link.instance_lookup)(instance, c"vkCreateDevice".as_ptr());
        transmute::<Address, Create>(create)(adapter, info, allocator, out)
    }
}

/// Defines `intercept`, which gives the address of a function that stands in for the driver's.
macro_rules! intercepted {
    ($($name:pat => |$next:ident, $($argument:ident: $type:ty),*| -> $result:ty $body:block)*) => {
        fn intercept(name: &[u8], original: Address) -> Address {
            match name {
                $($name if original != 0 => {
                    static NEXT: AtomicUsize = AtomicUsize::new(0);
                    unsafe extern "system" fn stand_in($($argument: $type),*) -> $result {
                        type Next = unsafe extern "system" fn($($type),*) -> $result;
                        // SAFETY: the signature is Vulkan's, and the caller's arguments are valid.
                        unsafe {
                            let $next = transmute::<Address, Next>(NEXT.load(SeqCst));
                            $body
                        }
                    }
                    NEXT.store(original, SeqCst);
                    stand_in as *const () as Address
                })*
                _ => original,
            }
        }
    };
}

intercepted! {
    b"vkQueueSubmit" => |next, queue: Handle, count: u32, list: *const Submission, fence: u64| -> i32 {
        let mut list = Vec::from_iter((0..count as usize).map(|index| *list.add(index)));
        if IS_LOST.load(SeqCst) {
            return ERROR_DEVICE_LOST;
        }
        IS_LOST.store(strikes("lost"), SeqCst);
        if IS_LOST.load(SeqCst) || strikes("dropped") {
            list.iter_mut().for_each(|it| it.command_buffer_count = 0);
        }
        next(queue, count, list.as_ptr(), fence)
    }
    b"vkCmdDispatch" => |next, commands: Handle, x: u32, y: u32, z: u32| -> () {
        match strikes("killed") {
            true => next(commands, u32::from(x > 1), 1, 1),
            false => next(commands, x, y, z),
        }
    }
    b"vkWaitSemaphores" | b"vkWaitSemaphoresKHR" => |next, device: Handle, info: Address, time: u64| -> i32 {
        unless_lost(next(device, info, time))
    }
    b"vkGetSemaphoreCounterValue" | b"vkGetSemaphoreCounterValueKHR" => |next, device: Handle, semaphore: u64, out: Address| -> i32 {
        unless_lost(next(device, semaphore, out))
    }
    b"vkQueueWaitIdle" => |next, queue: Handle| -> i32 {
        unless_lost(next(queue))
    }
    b"vkDeviceWaitIdle" => |next, device: Handle| -> i32 {
        unless_lost(next(device))
    }
}

/// # Safety
/// It is `vkGetDeviceProcAddr`, for the loader to call.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetDeviceProcAddr(device: Handle, name: *const c_char) -> Address {
    // SAFETY: a device exists, so the next layer's lookup is known. The name is a C string.
    unsafe {
        let lookup = transmute::<Address, Lookup>(NEXT_DEVICE_LOOKUP.load(SeqCst));
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetDeviceProcAddr" => vkGetDeviceProcAddr as *const () as Address,
            other => intercept(other, lookup(device, name)),
        }
    }
}

/// # Safety
/// It is `vkGetInstanceProcAddr`, for the loader to call.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetInstanceProcAddr(owner: Handle, name: *const c_char) -> Address {
    // SAFETY: the name is a C string, and the next layer's lookup is either known or zero.
    unsafe {
        let lookup = transmute::<Address, Option<Lookup>>(NEXT_INSTANCE_LOOKUP.load(SeqCst));
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => vkGetInstanceProcAddr as *const () as Address,
            b"vkCreateInstance" => create_instance as *const () as Address,
            b"vkCreateDevice" => create_device as *const () as Address,
            _ => lookup.map_or(0, |lookup| lookup(owner, name)),
        }
    }
}
