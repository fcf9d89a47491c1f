use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Driver;

/// What a cluster in memory starts with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct MemoryOptions {
    /// The namespace of requests that name none, which exists from the start. By default `default`.
    pub namespace: Option<String>,
    /// The version of Kubernetes, which also decides on its own kinds. By default that of a render.
    pub kube_version: Option<String>,
    /// Further APIs, as `group/version` or, for a kind that lives in namespaces, `group/version/Kind`.
    pub api_versions: Vec<String>,
    /// Objects to put into it, in order.
    pub objects: Vec<Value>,
    /// Where records are kept.
    pub driver: Driver,
    /// The namespace of the records of requests that name none, which exists from the start.
    pub storage_namespace: Option<String>,
    /// The name under which fields are written. By default `helm`.
    pub field_manager: Option<String>,
}

/// Which objects of a cluster in memory are meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ObjectQuery {
    /// Such as `Deployment`; by default any.
    pub kind: String,
    /// By default any.
    pub name: String,
    /// By default that of the cluster handle. Kinds that have no namespace match whatever it is.
    pub namespace: Option<String>,
    /// Looks in every namespace.
    pub all_namespaces: bool,
    /// A label selector, such as `app=web`.
    pub selector: String,
}

impl ObjectQuery {
    /// The objects of this kind and name in the handle's namespace. An empty one stands for any.
    pub fn new(kind: &str, name: &str) -> Self {
        Self { kind: kind.into(), name: name.into(), ..Self::default() }
    }
}

/// What goes wrong in a cluster in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultPoint {
    /// The server refuses a request.
    #[default]
    Request,
    /// A hook's Job or Pod fails.
    Hook,
    /// A workload, a claim or a custom resource fails, which ends a wait for it at once.
    Wait,
    /// A hook, a workload, a claim or a custom resource makes no progress, so that a wait for it runs out.
    Hang,
}

/// The requests that a fault refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultVerb {
    /// All.
    #[default]
    Any,
    /// Those that get, list or watch.
    Read,
    /// Those that create, update or patch.
    Write,
    /// Those that delete.
    Delete,
}

/// A failure for a cluster in memory to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["at"])))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Fault {
    /// What goes wrong.
    pub at: FaultPoint,
    /// The object's kind; by default any.
    pub kind: String,
    /// The object's name; by default any.
    pub name: String,
    /// The object's namespace; by default any.
    pub namespace: String,
    /// Text that the image of one of the object's containers must contain. It does not apply to a fault of requests.
    pub image: String,
    /// Which requests are refused.
    pub verb: FaultVerb,
    /// The HTTP status of the refusal. By default 403. As on any cluster, 429 and most of 5xx are tried again.
    pub status: u16,
    /// The reason that the cluster gives.
    pub message: String,
    /// How many requests, or writes of an object, it affects. By default it affects all, and also the objects that
    /// exist already.
    pub times: Option<u32>,
}

impl Fault {
    /// A fault that strikes every object, or every request.
    pub fn new(at: FaultPoint) -> Self {
        Self {
            at,
            kind: String::new(),
            name: String::new(),
            namespace: String::new(),
            image: String::new(),
            verb: FaultVerb::Any,
            status: 403,
            message: String::new(),
            times: None,
        }
    }
}

impl Default for Fault {
    fn default() -> Self {
        Self::new(FaultPoint::default())
    }
}
