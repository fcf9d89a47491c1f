//! The caller's way to get the URLs of other schemes.

use std::sync::Arc;

use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{blocking, redacted};

use super::{Http, offline};
use crate::invalid;

pub type Getter = Arc<dyn Fn(&str, &Access) -> Result<Vec<u8>> + Send + Sync>;

impl Http {
    /// A getter may wait for a passphrase, so it has no time limit, and is not tried again.
    pub async fn ask_getter(&self, url: &str, access: Access) -> Result<Vec<u8>> {
        let Some(getter) = self.getter.clone() else {
            return Err(invalid(format!("{:?} has a scheme other than http, https and oci", redacted(url))));
        };
        if self.options.offline {
            return Err(offline(redacted(url)));
        }
        let asked = url.to_owned();
        let bytes = blocking(move || getter(&asked, &access)).await?;
        let limit = self.options.max_download_size;
        if bytes.len() as u64 > limit {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("{} has more than {limit} bytes", redacted(url))));
        }
        Ok(bytes)
    }
}
