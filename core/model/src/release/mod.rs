//! The requests, results and events of operations on a cluster. In JSON, fields are in camelCase, the names of variants
//! in snake_case, and durations in seconds.

mod cause;
mod cluster;
mod event;
mod inspection;
mod memory;
mod outcome;
mod owner;
mod request;
mod scope;
mod seconds;

#[doc(hidden)]
pub use cause::Cause;
pub use cluster::{ClusterOptions, Driver, Kubeconfig, RefreshedTokens, RetryPolicy};
pub use event::{Event, Phase};
pub use inspection::{Drift, DriftKind, Endpoint, ObjectState, ObjectStatus, ReleaseStatus};
pub use memory::{Fault, FaultPoint, FaultVerb, MemoryOptions, ObjectQuery};
pub use outcome::{
    Action, ApplyMethod, Change, HookPhase, HookRun, KeepReason, ObjectRef, Outcome, Reason, Release, ReleaseHook,
    Status,
};
pub use owner::OwnerReference;
pub use request::{
    Cascade, CrdPolicy, DiffRevisionRequest, DiffUpgradeRequest, DriftRequest, DryRun, EndpointsRequest, GetRequest,
    HistoryRequest, IgnoreRule, InstallRequest, ListRequest, RollbackRequest, ServerSide, StatusRequest, TestRequest,
    UninstallRequest, UpgradeRequest, WaitRequest, WaitStrategy,
};
#[doc(hidden)]
pub use scope::{Scope, Scoped};
pub(crate) use seconds::Seconds;
