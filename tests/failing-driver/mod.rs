//! Builds the Vulkan layer in this folder, and runs commands under it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/failing-driver");

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let name = concat!("failing-driver-", env!("CARGO_CRATE_NAME"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition", "2024", "--out-dir"]).arg(&folder);
    let status = rustc.arg(format!("{SOURCES}/layer.rs")).status();
    assert!(status.unwrap().success(), "the layer does not build");
    fs::copy(format!("{SOURCES}/layer.json"), folder.join("layer.json")).unwrap();
    folder
});

/// `layer.rs` lists the kinds of fault.
pub fn plan_fault(command: &mut Command, kind: &str, spared: u32) {
    command
        .env("VK_LAYER_PATH", &*FOLDER)
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_LATERAL_failing_driver")
        .env("FAILING_DRIVER", format!("{kind}:{spared}"));
}
