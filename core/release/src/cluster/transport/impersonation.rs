//! Whom one request impersonates, in place of whomever the kubeconfig or the options name.

use charthouse_model::Result;
use charthouse_model::release::Scope;
use http::{HeaderValue, Request};

use crate::failure::invalid_request;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::cluster) struct Impersonation {
    user: HeaderValue,
    groups: Vec<HeaderValue>,
}

impl Impersonation {
    pub fn of(scope: &Scope<'_>) -> Result<Option<Self>> {
        // To take an empty name for none would give a caller who lost the tenant's name all the handle's rights.
        let header = |name: &str| {
            let header = HeaderValue::try_from(name).ok().filter(|_| !name.trim().is_empty());
            header.ok_or_else(|| invalid_request("a name to impersonate is empty, or has a control character"))
        };
        match (scope.as_user, scope.as_groups) {
            (None, []) => Ok(None),
            (None, _) => Err(invalid_request("a request that impersonates groups must name a user too")),
            (Some(user), groups) => {
                let groups = groups.iter().map(|group| header(group)).collect::<Result<_>>()?;
                Ok(Some(Self { user: header(user)?, groups }))
            }
        }
    }

    /// Writes the headers of the one among the request's extensions, if there is one.
    pub(super) fn apply<B>(mut request: Request<B>) -> Request<B> {
        let Some(Self { user, groups }) = request.extensions_mut().remove() else { return request };
        let headers = request.headers_mut();
        let earlier: Vec<_> =
            headers.keys().filter(|name| name.as_str().starts_with("impersonate-")).cloned().collect();
        for name in earlier {
            headers.remove(name);
        }
        headers.insert("impersonate-user", user);
        for group in groups {
            headers.append("impersonate-group", group);
        }
        request
    }
}
