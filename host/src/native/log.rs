//! With `LATERAL_NATIVE_LOG` set, says what is compiled and why, and names the code for `perf`.

use crate::machine::directory::Directory;
use crate::platform::clock::Instant;
use std::fmt::Arguments;
use std::io::Write;
use std::sync::LazyLock;

static STARTED: LazyLock<Option<Instant>> =
    LazyLock::new(|| std::env::var_os("LATERAL_NATIVE_LOG").map(|_| Instant::now()));

pub fn is_on() -> bool {
    STARTED.is_some()
}

pub fn event(what: Arguments) {
    if let Some(started) = *STARTED {
        eprintln!("{:9.2} ms: {what}", started.elapsed().as_secs_f64() * 1e3);
    }
}

/// The function that has a pc or a record, and where that is in it.
pub fn describe(directory: &Directory, address: u32) -> String {
    let Some(place) = directory.place(address) else {
        return format!("pc {address}");
    };
    let name = String::from_utf16_lossy(&place.linked.unit.texts[place.function().name.0 as usize]);
    match place.position() {
        Some((source, line, _)) => {
            let file = source.path.rsplit(['/', '\\']).next().unwrap_or_default();
            format!("{name}+{} at {file}:{line}", place.instruction)
        }
        None => format!("{name}+{}", place.instruction),
    }
}

pub fn name_code(code: &code_memory::Code, name: &str) {
    if is_on() {
        let path = std::env::temp_dir().join(format!("perf-{}.map", std::process::id()));
        let line = format!("{:x} {:x} {name}\n", code.address().addr(), code.size());
        let file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(path);
        if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
            event(format_args!("cannot write the map for perf: {error}"));
        }
    }
}
