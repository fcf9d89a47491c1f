//! The flags that add labels and annotations to every object.

use clap::Arg;

use super::{BEYOND_HELM, repeated, switch};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        repeated("common-label", "KEY=VALUE", "A label for every object, hook and pod template").value_delimiter(','),
        repeated("common-annotation", "KEY=VALUE", "An annotation for every object, hook and pod template"),
        switch("common-labels-in-selectors", "Add the common labels to selectors too"),
    ];
    flags.into_iter().map(|flag| flag.help_heading(BEYOND_HELM))
}

// Requests share the names of their fields, but no type.
macro_rules! read {
    ($request:ident, $arguments:ident) => {
        $request.common_labels = $arguments.pairs("common-label")?;
        $request.common_annotations = $arguments.pairs("common-annotation")?;
        $request.common_labels_in_selectors = $arguments.is_on("common-labels-in-selectors");
    };
}

pub(crate) use read;
