//! What is remembered of modules, within a run and from one run to the next.

use super::{Script, assert_prints, finish};
use std::fs;

#[test]
fn cached_bytecode_follows_the_text_and_the_kind_of_module() {
    let script = Script::new("import('./part.js').then(() => {});");
    let [part, package, cache] =
        ["part.js", "package.json", "cache"].map(|it| script.0.path().join(it));
    let check = |number: u32, kind: &str, expected: &str| {
        let text = format!(
            "console.log({number}, typeof module); //{}",
            "-".repeat(600)
        );
        fs::write(&part, text).unwrap();
        fs::write(&package, format!(r#"{{"type": "{kind}"}}"#)).unwrap();
        let mut command = script.command("run", &["--tier", "interpreter"]);
        assert_prints(&finish(command.env("LATERAL_CACHE_DIR", &cache)), expected);
        let entries = fs::read_dir(&cache).unwrap().map(Result::unwrap);
        let units = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("unit"));
        let mut units: Vec<_> = units
            .map(|it| it.metadata().unwrap().modified().unwrap())
            .collect();
        units.sort();
        units
    };
    let first = check(1, "commonjs", "1 object\n");
    assert_eq!(first.len(), 1);
    assert_eq!(
        check(1, "commonjs", "1 object\n"),
        first,
        "it was compiled again"
    );
    assert_eq!(check(2, "commonjs", "2 object\n").len(), 2);
    assert_eq!(check(2, "module", "2 undefined\n").len(), 3);
}

#[test]
fn resolution_sees_the_files_that_a_script_writes() {
    let script = Script::new(
        "const fs = require('fs');
fs.writeFileSync(__dirname + '/a.json', '1');
const first = require('./a');
fs.writeFileSync(__dirname + '/a.js', 'module.exports = 2');
console.log(first, require('./a.js'));",
    );
    assert_prints(&finish(&mut script.command("run", &[])), "1 2\n");
}
