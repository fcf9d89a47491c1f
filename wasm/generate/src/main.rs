//! Usage: `generate MODULE FOLDER`. Writes the module's JavaScript glue and types, the module that goes with them, and
//! for each part a list such as `jinja-functions.txt`, which tells `wasm-split` what to move out of it.

mod calls;
mod jinja;
mod on_demand;

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use walrus::{FunctionId, FunctionKind, Module};

/// The glue's own imports, to which those that stand in for the functions of the parts are added.
const IMPORTS: &str = r#""./charthouse_bg.js": import0,"#;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: generate MODULE FOLDER".into()) };
    let folder = Path::new(folder);

    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("charthouse").web(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.reset_state_function(true).remove_producers_section(true).generate_output()?;
    let module = output.wasm_mut();
    let of_jinja = jinja::functions(module)?;
    let [of_lint, of_unit_tests] = on_demand::functions(module)?.map(|functions| &functions - &of_jinja);
    number_functions(module);
    let lists = [("jinja", of_jinja), ("lint", of_lint), ("unittest", of_unit_tests)];
    let lists = lists.map(|(part, functions)| (format!("{part}-functions.txt"), list(module, &functions)));
    output.emit(folder)?;
    lists.iter().try_for_each(|(file, names)| fs::write(folder.join(file), names))?;

    let glue = fs::read_to_string(folder.join("charthouse.js"))?;
    let (before, after) = glue.split_once(IMPORTS).ok_or("the glue lists its imports in another way")?;
    let names = "placeholder, lintPlaceholder, unitTestPlaceholder";
    let glue = format!("import {{ {names} }} from \"../placeholder.js\";\n{before}{IMPORTS} {names},{after}");
    Ok(fs::write(folder.join("charthouse.js"), glue)?)
}

/// Gives the functions unique, plain names in the order of their paths and sizes. In that order like code lies
/// together, and gzip makes it 4% smaller.
fn number_functions(module: &mut Module) {
    let mut functions: Vec<_> = module.funcs.iter_mut().collect();
    functions.sort_by_cached_key(|function| {
        let name = function.name.as_deref().unwrap_or_default();
        let without_hash = name.rsplit_once("::h").map_or(name, |(path, _)| path);
        let size = if let FunctionKind::Local(local) = &function.kind { local.size() } else { 0 };
        (without_hash.to_owned(), size)
    });
    for (number, function) in functions.iter_mut().enumerate() {
        function.name = Some(format!("f{number:06}"));
    }
}

fn list(module: &Module, functions: &HashSet<FunctionId>) -> String {
    let listed = module.funcs.iter().filter(|function| functions.contains(&function.id()));
    listed.filter_map(|function| function.name.as_deref()).collect::<Vec<_>>().join("\n")
}
