//! How the native crates reach what is outside the process. Clusters and sources share it, so that they agree on URLs,
//! proxies and trust, and all three are as in Go.

mod fault;
mod program;
mod proxy;
mod tasks;
mod tls;
mod url;
mod web;

use charthouse_model::{Error, ErrorCode};

pub use self::fault::{Fault, Handshake, retryable};
pub use self::program::{ask_for_credentials, run_program};
pub use self::proxy::{Proxies, Proxy};
pub use self::tasks::{blocking, locked};
pub use self::tls::Tls;
pub use self::url::{BasicAuth, Url, is_getter_url, is_url, redacted};
pub use self::web::Web;

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}
