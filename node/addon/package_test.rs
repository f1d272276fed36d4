//! Runs the package's own tests, in node, on the addon that cargo has just built.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn run(command: &mut Command) {
    let output = command.current_dir(PACKAGE).output().expect("it starts");
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn the_package_passes_its_tests() {
    if Command::new(NPM).arg("--version").output().is_err() {
        eprintln!("skipped: the npm package's tests need node and npm");
        return;
    }
    if !Path::new(PACKAGE).join("node_modules").exists() {
        run(Command::new(NPM).args(["ci", "--omit=dev", "--no-audit", "--no-fund"]));
    }
    let this_test = std::env::current_exe().expect("the test has a path");
    let addon = this_test.with_file_name(format!("{DLL_PREFIX}lateral_node{DLL_SUFFIX}"));
    run(Command::new("node").arg("build.js").arg(addon));
    run(Command::new(NPM).arg("test"));
}
