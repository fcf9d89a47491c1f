//! Open connections, by their TLS settings.

use std::path::Path;
use std::sync::Mutex;

use charthouse_model::Result;
use charthouse_model::source::Access;
use charthouse_net::{Proxies, Tls, Web, locked};
use reqwest::redirect;

use crate::files;

const MOST_POOLS: usize = 16;

/// They belong to the runtime that opened them.
#[derive(Default)]
pub struct Pools(Mutex<Vec<(Tls, Web)>>);

impl Pools {
    pub(super) fn get(&self, access: &Access, proxy: Option<&str>) -> Result<Web> {
        let tls = tls_of(access)?;
        let mut pools = locked(&self.0);
        if let Some((_, web)) = pools.iter().find(|(known, _)| *known == tls) {
            return Ok(web.clone());
        }
        // Each redirect needs a decision on the credentials, which reqwest's policy cannot make.
        let web = Web::new(&tls, Proxies::new(proxy), redirect::Policy::none())?;
        pools.insert(0, (tls, web.clone()));
        pools.truncate(MOST_POOLS);
        Ok(web)
    }
}

fn tls_of(access: &Access) -> Result<Tls> {
    let read = |text: &Option<String>, path: &Option<String>| match text {
        Some(text) => Ok(Some(text.clone().into_bytes())),
        None => path.as_ref().filter(|path| !path.is_empty()).map(|path| files::read(Path::new(path))).transpose(),
    };
    Ok(Tls {
        authorities: read(&access.ca_pem, &access.ca_file)?,
        certificate: read(&access.cert_pem, &access.cert_file)?,
        key: read(&access.key_pem, &access.key_file)?,
        is_insecure: access.insecure_skip_tls_verify,
    })
}
