//! Helm's rules for documents, nulls, order and capabilities. The `Dialect` says which form of each applies.

mod capabilities;
mod documents;
mod nulls;
mod order;

pub use capabilities::API_VERSIONS;
pub use documents::{split_documents, trim_end};
pub use nulls::Nulls;
pub use order::{install_rank, install_rank_in};
