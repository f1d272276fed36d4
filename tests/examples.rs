//! Runs each example small, and checks its result and that its hot loop is split.

mod harness;

use harness::{Report, finish, lateral, scratch_folder};
use std::fs;
use std::io::Read;
use std::path::Path;
use zlib_rs::crc32::crc32;

/// Returns the file that the example wrote. Its hot loop starts on the line after the one that
/// has `before_loop`.
fn run_split(name: &str, size: u32, before_loop: &str) -> Vec<u8> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../examples")
        .join(name);
    let folder = scratch_folder();
    let outcome = finish(
        lateral()
            .current_dir(folder.path())
            .arg("run")
            .arg(&script)
            .args(["--parallel", "--device", "cpu", "--report", "report.json"])
            .args(["--", &size.to_string(), "result"]),
    );
    assert_eq!(
        outcome.status,
        Some(0),
        "{}{}",
        outcome.stdout,
        outcome.stderr
    );

    let source = fs::read_to_string(&script).expect("the example can be read");
    let index = source.lines().position(|line| line.contains(before_loop));
    let line = index.expect("the example has that text") + 2;
    let ran = Report::read(&folder.path().join("report.json")).iterations_at(&script, line);
    assert!(ran.cpu > ran.serial, "line {line} was not split: {ran:?}");
    fs::read(folder.path().join("result")).expect("the example writes its file")
}

/// The inflated rows of a PNG file whose chunks are sound.
fn rows_of(file: &[u8]) -> Vec<u8> {
    let number = |bytes: &[u8]| u32::from_be_bytes(*bytes.first_chunk().expect("a number follows"));
    let mut rest = file
        .strip_prefix(b"\x89PNG\r\n\x1a\n")
        .expect("it is a PNG file");
    let mut rows = Vec::new();
    while !rest.is_empty() {
        let (chunk, after) = rest[4..].split_at(4 + number(rest) as usize);
        assert_eq!(crc32(0, chunk), number(after));
        if let Some(data) = chunk.strip_prefix(b"IDAT") {
            let mut inflated = flate2::read::ZlibDecoder::new(data);
            inflated.read_to_end(&mut rows).expect("the rows inflate");
        }
        rest = &after[4..];
    }
    rows
}

/// `checksum` is the CRC-32 of the rows that node draws.
fn assert_draws(name: &str, size: u32, before_loop: &str, checksum: u32) {
    let rows = rows_of(&run_split(name, size, before_loop));
    assert_eq!(crc32(0, &rows), checksum);
}

#[test]
fn game_of_life() {
    assert_draws("game-of-life.js", 32, "function step(", 0x54b7_311d);
}

#[test]
fn gaussian_blur() {
    assert_draws("gaussian-blur.js", 64, "const target =", 0x99a5_2bb2);
}

#[test]
fn mandelbrot() {
    assert_draws("mandelbrot.js", 48, "const scale =", 0x529d_0b70);
}

#[test]
fn n_bodies() {
    assert_draws("n-bodies.js", 64, "function accelerate(", 0xcecf_4dd1);
}

#[test]
fn path_tracer() {
    assert_draws("path-tracer.js", 24, "const pixels =", 0x1cd6_ebb1);
}

#[test]
fn rule_110() {
    assert_draws("rule-110.js", 128, "function nextGeneration(", 0x078f_719d);
}

/// Its results are random, but with this many trials they vary by well under a day.
#[test]
fn monte_carlo() {
    let file = run_split("monte-carlo.js", 20_000, "const days =");
    let text = String::from_utf8(file).expect("the results are text");
    let rows: Vec<&str> = text.lines().skip(1).collect();
    assert_eq!(rows.len(), 4, "{text}");
    for (row, (percent, days)) in rows.iter().zip([(10, 86), (50, 101), (80, 113), (95, 124)]) {
        let is_near = (days - 2..=days + 2).any(|near| *row == format!("{percent},{near}"));
        assert!(is_near, "{text}");
    }
}

#[test]
fn fuzzy_match() {
    let file = run_split("fuzzy-match.js", 200, "so this call is split");
    assert_eq!(
        String::from_utf8_lossy(&file),
        r#"{"brass":43160,"copper":86673,"nylon":60206,"oak":77491,"rubber":74388,"steel":90330}"#
    );
}
