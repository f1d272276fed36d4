//! Makes a failing program smaller by dropping statements, which it finds by their indentation.

use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(60);

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn closes_block(line: &str) -> bool {
    line.trim_start().starts_with('}')
}

fn statement_end(lines: &[&str], start: usize) -> usize {
    let level = indent(lines[start]);
    let continues =
        |line: &&&str| indent(line) > level || (indent(line) == level && closes_block(line));
    start + 1 + lines[start + 1..].iter().take_while(continues).count()
}

/// Tries outer statements before inner ones, and uses before their declarations.
pub fn shrink(program: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let deadline = Instant::now() + TIME_LIMIT;
    let mut lines: Vec<&str> = program.lines().collect();
    loop {
        let before = lines.len();
        let deepest = lines.iter().copied().map(indent).max().unwrap_or(0);
        for level in 0..=deepest {
            for start in (0..lines.len()).rev() {
                let starts_statement = indent(lines[start]) == level && !closes_block(lines[start]);
                if starts_statement && Instant::now() < deadline {
                    let fewer = [&lines[..start], &lines[statement_end(&lines, start)..]].concat();
                    if still_fails(&fewer.join("\n")) {
                        lines = fewer;
                    }
                }
            }
        }
        if lines.len() == before {
            return lines.join("\n") + "\n";
        }
    }
}

#[test]
fn only_what_the_failure_needs_is_kept() {
    let program = "a;\nif (b) {\n  c;\n} else {\n  fault;\n  d;\n}\nfor (;;) {\n  e;\n}\n";
    let shrunk = shrink(program, |text| text.contains("fault"));
    assert_eq!(shrunk, "if (b) {\n} else {\n  fault;\n}\n");
}
