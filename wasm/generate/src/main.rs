//! Writes a module's JavaScript glue, its types and the module to ship. Usage: `generate MODULE FOLDER`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: generate MODULE FOLDER".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("charthouse").web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.reset_state_function(true).remove_name_section(true).remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}
