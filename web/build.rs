fn main() {
    if std::env::var_os("CARGO_FEATURE_MODULES").is_some() {
        // The parsers recurse deeply.
        println!("cargo::rustc-link-arg-bins=-zstack-size=33554432");
        // Compiled code joins the engine's table of functions.
        println!("cargo::rustc-link-arg-bin=engine=--export-table");
        println!("cargo::rustc-link-arg-bin=engine=--growable-table");
    }
}
