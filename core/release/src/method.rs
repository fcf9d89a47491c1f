//! Server-side or client-side apply, and their options.

use charthouse_model::Result;
use charthouse_model::release::{ApplyMethod, ServerSide};

use crate::cluster::WriteOptions;
use crate::failure::invalid_request;

/// How objects are written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Method {
    pub server_side: bool,
    pub force_conflicts: bool,
    pub force_replace: bool,
    /// Refuses unknown fields.
    pub strict: bool,
    /// Reverts drift in custom resources too, which Helm's client-side apply leaves.
    pub repairs: bool,
    /// Only asks the server whether it would take the write.
    pub dry_run: bool,
}

impl Method {
    /// `inherited` is what `auto` means.
    pub fn choose(choice: ServerSide, inherited: bool, force_conflicts: bool, force_replace: bool) -> Result<Self> {
        let server_side = choice == ServerSide::True || (choice == ServerSide::Auto && inherited);
        if force_replace && (server_side || force_conflicts) {
            return Err(invalid_request(
                "cannot use server-side apply and force replace together; add --server-side=false",
            ));
        }
        Ok(Self { server_side, force_conflicts, force_replace, strict: true, ..Self::default() })
    }

    pub fn recorded(self) -> ApplyMethod {
        if self.server_side { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide }
    }

    pub fn options(self) -> WriteOptions {
        // Client-side, Helm lets the server drop unknown fields with a warning.
        WriteOptions { force: self.force_conflicts, strict: self.strict && self.server_side, dry_run: self.dry_run }
    }
}
