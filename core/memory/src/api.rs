//! From an HTTP request to what it asks for.

use std::collections::HashMap;

use http::{Method, Request, Response, StatusCode, header};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::json::text;
use crate::kinds::Kind;
use crate::refusal::Refusal;
use crate::selector::Selector;
use crate::store::{Address, View, in_version};
use crate::write::{Edit, Write};
use crate::{Answer, State};

type Reply = Result<(StatusCode, Answer), Refusal>;

/// A request about the objects of one kind.
struct Call<'r> {
    request: &'r Request<&'r [u8]>,
    parameters: HashMap<String, String>,
    kind: Kind,
    /// It has no name for a collection.
    address: Address,
}

impl Call<'_> {
    fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    fn header(&self, name: header::HeaderName) -> &str {
        self.request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    fn body(&self) -> Result<Value, Refusal> {
        match *self.request.body() {
            [] => Ok(Value::Null),
            body => serde_json::from_slice(body).map_err(Refusal::bad_request),
        }
    }
}

fn ok(body: &Value) -> Reply {
    Ok((StatusCode::OK, whole(body)))
}

fn whole(body: &Value) -> Answer {
    Answer::Whole(body.to_string().into())
}

impl State {
    pub fn answer(&mut self, request: &Request<&[u8]>) -> Response<Answer> {
        let (status, answer) = self.route(request).unwrap_or_else(|refusal| (refusal.code, whole(&refusal.to_json())));
        let mut response = Response::new(answer);
        *response.status_mut() = status;
        response
    }

    fn route(&mut self, request: &Request<&[u8]>) -> Reply {
        let path = request.uri().path().split('/').filter(|segment| !segment.is_empty());
        let path: Vec<_> = path.map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
        let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
        let (api_version, rest) = match &path[..] {
            ["readyz"] => return ok(&"ok".into()),
            ["version"] => return ok(&self.version()),
            ["api"] => return ok(&json!({"kind": "APIVersions", "versions": ["v1"]})),
            ["apis"] => return ok(&self.groups()),
            ["api", version, rest @ ..] => ((*version).to_owned(), rest),
            ["apis", group, version, rest @ ..] => (format!("{group}/{version}"), rest),
            _ => return Err(Refusal::unknown_path()),
        };
        let (namespace, plural, name) = match *rest {
            [] => return ok(&self.resources(&api_version).ok_or_else(Refusal::unknown_path)?),
            ["namespaces", _, "pods", _, "log"] => return Ok((StatusCode::OK, Answer::Whole(Vec::new()))),
            ["namespaces", namespace, plural] => (namespace, plural, ""),
            ["namespaces", namespace, plural, name] => (namespace, plural, name),
            [plural] => ("", plural, ""),
            [plural, name] => ("", plural, name),
            _ => return Err(Refusal::unknown_path()),
        };
        let kind = self.find_kind(|kind| kind.api_version == api_version && kind.plural == plural);
        let kind = kind.ok_or_else(Refusal::unknown_path)?;
        let query = request.uri().query().unwrap_or_default();
        let parameters = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        self.serve(Call { request, parameters, address: Address::new(&kind, namespace, name), kind })
    }

    fn serve(&mut self, mut call: Call<'_>) -> Reply {
        let method = call.request.method();
        let body = call.body()?;
        if method == Method::POST {
            call.address.name = text(&body["metadata"]["name"]).into();
        }
        self.faults.refusal(method, &call.address).map_or(Ok(()), Err)?;
        let Call { kind, address, .. } = &call;
        let is_dry_run = !call.parameter("dryRun").is_empty();
        let edit = match (method.as_str(), call.header(header::CONTENT_TYPE)) {
            ("GET", _) if address.name.is_empty() => return self.list(&call),
            ("GET", _) => {
                let object = self.store.get(address).ok_or_else(|| Refusal::not_found(&kind.plural, &address.name))?;
                return ok(&in_version(&object, kind));
            }
            ("DELETE", _) => return ok(&self.delete_as_asked(kind, address, &body)?),
            ("POST", _) => Edit::Create(body),
            ("PUT", _) => Edit::Replace(body),
            ("PATCH", "application/apply-patch+yaml") => Edit::Apply { body, force: call.parameter("force") == "true" },
            ("PATCH", "application/json-patch+json") => Edit::Patch(body),
            ("PATCH", _) => Edit::Merge(body),
            _ => return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "MethodNotAllowed", "unknown method")),
        };
        let manager = call.parameter("fieldManager");
        let is_new = self.store.get(address).is_none();
        let written = self.write(Write { kind, address: address.clone(), manager, is_dry_run, edit })?;
        Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, whole(&written)))
    }

    fn list(&mut self, call: &Call<'_>) -> Reply {
        let view = View {
            kind: call.kind.clone(),
            namespace: call.address.namespace.clone(),
            selector: Selector::new(call.parameter("labelSelector"), call.parameter("fieldSelector"))?,
            is_metadata_only: call.header(header::ACCEPT).contains("as=PartialObjectMetadata"),
        };
        if call.parameter("watch") != "true" {
            return ok(&self.store.list(&view));
        }
        let since = call.parameter("resourceVersion").parse().ok().filter(|&version| version > 0);
        Ok((StatusCode::OK, Answer::Events(self.store.watch(view, since)?)))
    }
}
