//! Bad sources get an error with their place.

use lateral_compiler::{Goal, Streams, compile_builtins, compile_script};

fn error(source: &str, goal: Goal) -> String {
    let units: Vec<u16> = source.encode_utf16().collect();
    compile_script(&units, goal, Streams::ByLaunch)
        .expect_err(source)
        .to_string()
}

#[test]
fn syntax_errors_have_their_place() {
    for (source, expected) in [
        (
            "#!/usr/bin/env node\r\nlet é = ;",
            "2:9: Unexpected token ';'",
        ),
        ("f(\n", "2:1: Unexpected end of input"),
        ("f();\n} g();", "2:1: Unexpected token '}'"),
        (
            "let a;\nconst a = 1;",
            "2:7: Identifier 'a' has already been declared",
        ),
        ("\n super.x", "2:2: 'super' keyword unexpected here"),
        (
            "let a;\nf();\n  var a;\nf();",
            "3:3: Identifier 'a' has already been declared",
        ),
        (
            "f(() => {\n try {}\n catch {}\n break;\n f();\n});",
            "4:2: Illegal break statement",
        ),
        (
            "{\n let a;\n f(`\n`);\n let a;\n}",
            "5:2: Lexical name declared multiple times",
        ),
        (
            "switch (a) {\n case 1: using b = a;\n}",
            "2:16: A `using` declaration here needs a block around it",
        ),
        (
            "f();\nfor (using a in b);",
            "2:12: Invalid 'using' in for-in loop",
        ),
        (
            "f.#x",
            "1:3: Private field '#x' must be declared in an enclosing class",
        ),
    ] {
        assert_eq!(error(source, Goal::CommonJs), expected);
    }
    assert!(error("\nnew.target", Goal::Classic).starts_with("2:1: new.target"));
    assert!(error("f();\n;-->", Goal::Classic).starts_with("2:"));
}

#[test]
fn nesting_is_limited_before_it_overflows_the_stack() {
    let nests = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("`${", "}`"),
        ("f(() => {", "})"),
    ];
    let chains = [
        ("!", ""),
        ("a + ", ""),
        ("a = ", ""),
        ("a => ", ""),
        ("new ", ""),
        ("if (a) ", ""),
    ];
    let ladders = [
        ("if (a) b; else ", ""),
        ("a ? b : ", ""),
        ("", ".b"),
        ("", "()"),
        ("a, ", ""),
    ];
    for (open, close) in nests.into_iter().chain(chains).chain(ladders) {
        let nested = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        let message = error(&nested(1_000_000), Goal::CommonJs);
        assert!(message.contains("more than"), "{open}: {message}");

        let units: Vec<u16> = nested(900).encode_utf16().collect();
        assert!(
            compile_script(&units, Goal::CommonJs, Streams::ByLaunch).is_ok(),
            "{open}"
        );
    }
}

#[test]
fn frames_are_limited() {
    let message = error(&format!("f({})", "0,".repeat(70_000)), Goal::CommonJs);
    assert!(message.contains("at most 65535 variables"), "{message}");
}

#[test]
fn the_dialect_is_checked() {
    for (source, expected) in [
        (
            "const a = 1;",
            "b.js:1:7: Identifier 'a' has already been declared",
        ),
        ("f(a);", "b.js:1:1: 'f' is not declared"),
        ("__load(a);", "b.js:1:1: This intrinsic takes 2 arguments"),
        (
            "class B {}",
            "b.js:1:1: The built-ins have no classes, generators or async functions",
        ),
    ] {
        let files = [("a.js", "let a;"), ("b.js", source)];
        assert_eq!(
            compile_builtins(&files, Streams::ByLaunch)
                .unwrap_err()
                .to_string(),
            expected
        );
    }
}

#[test]
fn an_import_may_have_an_assertion_on_its_line() {
    let source = "import data from './data.json' assert { type: 'json' }; data.;";
    assert_eq!(error(source, Goal::Module), "1:62: Unexpected token ';'");
}
