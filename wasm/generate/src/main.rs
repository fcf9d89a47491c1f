//! Usage: `generate MODULE FOLDER`. Writes the module's JavaScript glue and types, and the module that goes with them.
//! For each part it writes a list such as `jinja-functions.txt`, which tells `wasm-split` what to move out, and the
//! constants that it has itself moved out, as `jinja-data.bin`.

mod parts;
mod references;

use std::error::Error;
use std::fs;
use std::path::Path;

use walrus::{Function, FunctionKind, Module};

use crate::references::References;

/// The glue's own imports, to which those that stand in for Jinja's functions are added.
const IMPORTS: &str = r#""./charthouse_bg.js": import0,"#;
const LINKER_SECTIONS: [&str; 2] = ["linking", "reloc."];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: generate MODULE FOLDER".into()) };
    let (file, folder) = (fs::read(module)?, Path::new(folder));
    let references = References::read(&file)?;
    let (parts, core) = parts::divide(&Module::from_buffer(&file)?, &references)?;

    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_bytes("charthouse", parts::without_constants(&file, &parts, &core, &references));
    bindgen.demangle(false).web(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.reset_state_function(true).remove_producers_section(true).generate_output()?;
    let module = output.wasm_mut();
    remove_linker_sections(module);
    number_functions(module);
    fs::create_dir_all(folder)?;
    for part in &parts {
        let functions = module.funcs.iter().filter(|function| part.has_function(function.id().index()));
        let names: Vec<_> = functions.filter(|it| is_local(it)).filter_map(|it| it.name.as_deref()).collect();
        fs::write(folder.join(format!("{}-functions.txt", part.name)), names.join("\n"))?;
        fs::write(folder.join(format!("{}-data.bin", part.name)), part.data_section(&file, &references))?;
    }
    output.emit(folder)?;

    let glue = fs::read_to_string(folder.join("charthouse.js"))?;
    let (before, after) = glue.split_once(IMPORTS).ok_or("the glue lists its imports in another way")?;
    let glue = format!("import {{ placeholder }} from \"../placeholder.js\";\n{before}{IMPORTS} placeholder,{after}");
    Ok(fs::write(folder.join("charthouse.js"), glue)?)
}

fn is_local(function: &Function) -> bool {
    matches!(function.kind, FunctionKind::Local(_))
}

fn path_of(function: &Function) -> String {
    format!("{:#}", rustc_demangle::demangle(function.name.as_deref().unwrap_or_default()))
}

fn remove_linker_sections(module: &mut Module) {
    let names = module.customs.iter().map(|(_, section)| section.name().to_owned());
    let names: Vec<_> = names.filter(|name| LINKER_SECTIONS.iter().any(|start| name.starts_with(start))).collect();
    for name in names {
        module.customs.remove_raw(&name);
    }
}

/// Gives the functions unique, plain names in the order of their paths and sizes. In that order like code lies
/// together, and gzip makes it 4% smaller.
fn number_functions(module: &mut Module) {
    let mut functions: Vec<_> = module.funcs.iter_mut().collect();
    functions.sort_by_cached_key(|function| {
        let size = if let FunctionKind::Local(local) = &function.kind { local.size() } else { 0 };
        (path_of(function), size)
    });
    for (number, function) in functions.iter_mut().enumerate() {
        function.name = Some(format!("f{number:06}"));
    }
}
