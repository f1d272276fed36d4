//! Writes the JavaScript for each module that is named, into the folder that is named first. Unlike an
//! installed `wasm-bindgen` command, it always has the version that the modules were built with.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let folder = arguments.next().ok_or("usage: bind FOLDER MODULE...")?;
    for module in arguments {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(module).web(true)?.typescript(false);
        bindgen.omit_default_module_path(false);
        let keeps_names = std::env::var_os("LATERAL_KEEP_NAMES").is_some();
        bindgen.remove_name_section(!keeps_names);
        bindgen.generate(&folder)?;
    }
    Ok(())
}
