//! The render of an install that is finished as an upgrade.

use std::collections::HashMap;

use charthouse_chart::{Document, ObjectReader, Output, install_rank};
use charthouse_model::{Limits, Object, Result};

/// Adds to `upgrade` the objects and hooks that the chart writes only on install. Those of the objects that `exists`
/// finds are left as they are, as a second render would give them new passwords, and are returned.
pub(crate) fn add_install_only(
    upgrade: &mut Output,
    install: Output,
    exists: impl Fn(&Object) -> bool,
) -> Result<Vec<Object>> {
    let mut reader = ObjectReader::new(Limits::default());
    let mut left = Vec::new();
    for (document, object) in lacking(&upgrade.documents, install.documents, &mut reader)? {
        if exists(&object) { left.push(object) } else { upgrade.documents.push(document) }
    }
    upgrade.documents.sort_by_key(|document| install_rank(&document.head.kind));
    let hooks = lacking(&upgrade.hooks, install.hooks, &mut reader)?;
    upgrade.hooks.extend(hooks.into_iter().map(|(document, _)| document));
    Ok(left)
}

/// The documents of `all` that `some` lacks. Names can be random, so a file must also have more of that kind.
fn lacking(some: &[Document], all: Vec<Document>, reader: &mut ObjectReader) -> Result<Vec<(Document, Object)>> {
    let origin = |document: &Document| (document.source.clone(), document.head.kind.to_string());
    let mut surplus = HashMap::<_, i64>::new();
    all.iter().for_each(|document| *surplus.entry(origin(document)).or_default() += 1);
    let mut names = Vec::new();
    for document in some {
        *surplus.entry(origin(document)).or_default() -= 1;
        names.extend(reader.document(document)?.map(|object| (object.kind, object.namespace, object.name)));
    }
    let mut lacking = Vec::new();
    for document in all.into_iter().filter(|document| surplus[&origin(document)] > 0) {
        let object = reader.document(&document)?;
        let is_lacking = |new: &Object| !names.contains(&(new.kind.clone(), new.namespace.clone(), new.name.clone()));
        lacking.extend(object.filter(is_lacking).map(|object| (document, object)));
    }
    Ok(lacking)
}
