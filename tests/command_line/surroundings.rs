//! What a script takes from the environment and the file system around it.

use super::harness::{finish, lateral};
use super::{Script, TWO_LOOPS, TWO_LOOPS_OUTPUT, assert_prints};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn links_stay_in_argv_and_their_loops_are_named() {
    let script = Script::new(
        "const fs = require('fs'), { basename } = require('path');
         console.log(process.argv[1] === process.cwd() + '/link.js', basename(__filename));
         try { fs.readFileSync('loop'); } catch (error) { console.log(error.message); }",
    );
    let folder = script.0.path();
    fs::create_dir(folder.join("below")).unwrap();
    symlink("script.js", folder.join("link.js")).unwrap();
    symlink("loop", folder.join("loop")).unwrap();
    let outcome = finish(
        lateral()
            .current_dir(folder)
            .args(["run", "./below/../link.js"]),
    );
    let expected = "true script.js\nELOOP: too many symbolic links encountered, open 'loop'\n";
    assert_prints(&outcome, expected);
}

#[test]
fn zones_need_no_files_of_the_system() {
    let script = Script::new("console.log(new Date(1e12).toTimeString());");
    let mut command = script.command("run", &[]);
    command
        .env("TZ", "Asia/Tokyo")
        .env("TZDIR", script.0.path());
    assert_prints(
        &finish(&mut command),
        "10:46:40 GMT+0900 (Japan Standard Time)\n",
    );
}

#[test]
fn the_usual_order_is_that_of_the_locale() {
    let script = Script::new("console.log('ä'.localeCompare('z'), 'aa'.localeCompare('z'));");
    for (locale, expected) in [
        ("C", "-1 -1\n"),
        ("sv_SE.UTF-8", "1 -1\n"),
        ("da_DK", "1 1\n"),
    ] {
        assert_prints(
            &finish(script.command("run", &[]).env("LC_ALL", locale)),
            expected,
        );
    }
}

#[test]
fn forms_that_the_locale_would_change_are_right_or_refused() {
    let script = Script::new(
        "const date = new Date(0);
         for (const form of [
           () => 1234.5.toLocaleString(), () => new Intl.NumberFormat().format(1e3),
           () => date.toLocaleDateString(), () => [1e3].toLocaleString('en-US'),
           () => [1e3].toLocaleString('fr'), () => 'ä'.localeCompare('z', 'xx'), () => `${date}`.length,
         ]) try { console.log(form()); } catch (error) { console.log(error.message); }",
    );
    let run = |locale: &str| finish(script.command("run", &[]).env("LC_ALL", locale));

    let british = run("en_GB.UTF-8");
    let expected = "1,234.5\n1,000\n01/01/1970\n1,000\n1\u{202f}000\n-1\n62\n";
    assert_prints(&british, expected);
    assert_eq!(british.stderr, "");

    let welsh = run("cy_GB.UTF-8");
    let refusal = "Lateral does not support Intl.NumberFormat for the locale \"cy-GB\", \
        which LC_ALL, LC_MESSAGES or LANG names\n";
    assert!(welsh.stdout.starts_with(refusal), "{}", welsh.stdout);

    let swedish = run("sv_SE.UTF-8");
    let expected = "1\u{a0}234,5\n1\u{a0}000\n1970-01-01\n1,000\n1\u{202f}000\n1\n62\n";
    assert_prints(&swedish, expected);
    assert!(swedish.stderr.contains("time zones have English names"));
}

#[test]
fn only_a_private_cache_folder_is_used() {
    let script = Script::new(TWO_LOOPS);
    let folder = script.0.path();
    let run = |cache: &str| {
        let flags = ["--parallel", "--device", "cpu", "--tier", "compiled"];
        let mut command = script.command("run", &flags);
        command
            .env("LATERAL_CACHE_DIR", cache)
            .env("XDG_CACHE_HOME", folder.join("usual"));
        let outcome = finish(&mut command);
        assert_prints(&outcome, TWO_LOOPS_OUTPUT);
        outcome.stderr
    };
    let count = |name: &str| fs::read_dir(folder.join(name)).unwrap().count();

    assert_eq!(run(""), "");
    assert_eq!(count("."), 2);
    assert_ne!(count("usual/lateral"), 0);

    fs::create_dir(folder.join("open")).unwrap();
    fs::set_permissions(folder.join("open"), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(run("open").contains("another user can write to open"));
    assert_eq!(count("open"), 0);
}

#[test]
fn a_limit_on_addresses_makes_the_heap_smaller_and_loops_still_split() {
    let fill = "const kept = [];
        try { for (;;) kept.push(new Float64Array(1 << 20)); } catch (error) { console.log(error.name, kept.length > 8); }";
    let script = Script::new(&format!("{TWO_LOOPS}{fill}"));
    for flags in [&[][..], &["--require-parallel", "2", "--device", "cpu"]] {
        let unlimited = script.command("run", flags);
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", r#"ulimit -v 4000000 && exec "$@""#, "sh"])
            .arg(unlimited.get_program())
            .args(unlimited.get_args())
            .envs(
                unlimited
                    .get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            )
            .current_dir(script.0.path());
        assert_prints(
            &finish(&mut command),
            &format!("{TWO_LOOPS_OUTPUT}RangeError true\n"),
        );
    }
}
