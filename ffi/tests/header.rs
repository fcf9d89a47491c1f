use std::{env, fs};

#[test]
fn the_committed_header_is_what_cbindgen_writes() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut header);
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write("include/charthouse.h", &header).unwrap();
    }
    assert!(fs::read("include/charthouse.h").unwrap() == header, "the header has drifted: run `make header`");
}
