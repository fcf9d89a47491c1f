//! The rules of Helm 4.2.0 that other versions of Helm do not share.

mod capabilities;
mod documents;
mod nulls;
mod order;

pub use capabilities::{API_VERSIONS, HELM_VERSION, KUBE_VERSION};
pub use documents::{split_documents, trim_end};
pub use nulls::Nulls;
pub use order::install_rank;
