//! TypeScript's errors and limits, and what `crypto`, `URL` and `Intl` refuse.

use super::{Outcome, Script, assert_fails, assert_prints, finish, lateral, run};
use std::fs;

/// Runs the first of the files.
fn run_files(files: &[(&str, &str)]) -> Outcome {
    let script = Script::new("");
    for (name, text) in files {
        fs::write(script.0.path().join(name), text).unwrap();
    }
    let mut command = lateral();
    command.current_dir(script.0.path());
    finish(command.args(["run", files[0].0]))
}

#[test]
fn typescript_finds_its_neighbours_as_tsc_does() {
    let main = "\u{feff}import { Shape, one } from './a.js';\r
        import two from './b.cjs';\r
        import { three } from './c';\r
        const shape: Shape = [one, two, three];\r
        console.log(shape);";
    let a = "export type Shape = number[]; export const one = 1; export { Shape as Other };";
    let files = [
        ("main.ts", main),
        ("a.ts", a),
        ("b.cts", "export = 2 as number;"),
        ("c.ts", "export const three: number = 3;"),
    ];
    assert_prints(&run_files(&files), "[ 1, 2, 3 ]\n");
}

#[test]
fn an_error_in_typescript_has_its_line_and_column() {
    for (line, column, message) in [
        ("let é: = 1;", 8, "SyntaxError: Unexpected token"),
        ("class A { @logged m() {} }", 11, "Unexpected token `@`"),
        ("let a: number = b!.c;", 17, "b is not defined"),
    ] {
        let text = format!("enum E {{\r\n  A,\r\n}}\r\n{line}\r\n");
        let caret = format!("\n{:>column$}\n", '^');
        let outcome = run_files(&[("main.ts", &text)]);
        assert_fails(&outcome, 1, &["main.ts:4\n", &caret, message]);
    }
}

#[test]
fn deep_types_are_refused_before_they_overflow_the_stack() {
    for (start, level) in [
        ("type T = ", "A<"),
        ("type T = [", "A<B, "),
        ("type T = ", "keyof "),
        ("type T = ", "A extends B ? C : "),
        ("type T = ", "() => "),
        ("x! / ", "("),
        ("namespace ", "a."),
    ] {
        let text = start.to_owned() + &level.repeat(1_000_000);
        let outcome = run_files(&[("main.ts", &text)]);
        assert_fails(&outcome, 1, &["main.ts:1\n", " more than "]);
    }
}

#[test]
fn what_the_libraries_cannot_do_as_node_does_fails_with_its_name() {
    for (source, name) in [
        (
            "require('crypto').createCipheriv()",
            "crypto.createCipheriv",
        ),
        (
            "require('crypto').hash('shake128', '')",
            "the hash shake128",
        ),
        ("new URL('http://a/C:/../b')", "the drive letter"),
        (
            "(1).toLocaleString('cy')",
            "Intl.NumberFormat for the locale \"cy\"",
        ),
        (
            "(1).toLocaleString('en-u-nu-thai')",
            "the numbering system \"thai\"",
        ),
        (
            "(1).toLocaleString('de', { style: 'unit', unit: 'byte' })",
            "the unit \"byte\"",
        ),
        (
            "new Date().toLocaleString('th')",
            "the calendar \"buddhist\"",
        ),
        (
            "new Intl.DateTimeFormat().formatRange(0, 1)",
            "Intl.DateTimeFormat.prototype.formatRange",
        ),
        (
            "new Date(0).toLocaleString('en', { timeZone: 'Asia/Seoul', timeStyle: 'full' })",
            "the long name of Asia/Seoul",
        ),
        (
            "new Intl.Segmenter('ja', { granularity: 'word' }).segment('日本語')",
            "finding the words",
        ),
    ] {
        let message = format!("Lateral does not support {name}");
        assert_fails(&run(source, &[]), 1, &[&message, "script.js:1"]);
    }
}

#[test]
fn a_hash_keeps_none_of_its_input() {
    let source = "const hash = require('crypto').createHash('md5');
        for (let k = 0; k < 1600; k++) hash.update(new Uint8Array(65536).fill(k));
        console.log(hash.digest('hex'));";
    assert_prints(
        &run(source, &["--max-memory", "16"]),
        "350b8d5ce389382b7d17154034034274\n",
    );
}
