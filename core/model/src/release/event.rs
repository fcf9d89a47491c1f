use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Change, Drift, ObjectRef, Seconds};
use crate::Diagnostic;

/// A step of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Waiting for another operation on the release to end or expire.
    Queue,
    /// Applying the files of `crds/`.
    Crds,
    /// Rendering the chart.
    Render,
    /// Reading the live objects and checking who owns them.
    Plan,
    /// Running the hooks before the change.
    PreHooks,
    /// Creating and updating objects.
    Apply,
    /// Deleting objects.
    Delete,
    /// Waiting for objects to be ready, or gone.
    Wait,
    /// Running the hooks after the change.
    PostHooks,
    /// Running the tests.
    Test,
    /// Undoing a failed operation. Other phases happen within it.
    Undo,
}

/// What an operation reports as it runs. In JSON, `type` names the variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "events are few, and a box would break programs that match on a warning")]
pub enum Event {
    /// A step began.
    PhaseStarted {
        /// The step.
        phase: Phase,
    },
    /// A step ended, well or not.
    PhaseEnded {
        /// The step.
        phase: Phase,
        /// How long it took.
        #[serde(with = "Seconds")]
        duration: Duration,
    },
    /// An object was applied, deleted or left alone.
    Change(Change),
    /// An awaited object is not ready, for a new reason.
    Waiting {
        /// The object.
        object: ObjectRef,
        /// The reason.
        message: String,
    },
    /// An awaited object is ready.
    Ready {
        /// The object.
        object: ObjectRef,
    },
    /// A hook began.
    HookStarted {
        /// The hook.
        object: ObjectRef,
        /// Such as `pre-install`.
        event: String,
    },
    /// A hook ended.
    HookEnded {
        /// The hook.
        object: ObjectRef,
        /// Such as `pre-install`.
        event: String,
        /// Whether it ended well.
        succeeded: bool,
        /// How long it took.
        #[serde(with = "Seconds")]
        duration: Duration,
    },
    /// The log of a hook's pod, which its `helm.sh/hook-output-log-policy` or a test request asks for.
    Log {
        /// The pod.
        object: ObjectRef,
        /// The container.
        container: String,
        /// The log.
        text: String,
    },
    /// A chart or an index is arriving.
    Download {
        /// Its URL, without credentials or query.
        url: String,
        /// The bytes so far.
        received: u64,
        /// The bytes of the whole, once that is known.
        total: Option<u64>,
    },
    /// A request failed and will be sent again.
    Retrying {
        /// The try that failed, counted from 1.
        attempt: u32,
        /// Why it failed.
        message: String,
    },
    /// The kubeconfig's OIDC tokens were refreshed. The cluster gives them on request, as events tend to be logged.
    TokensRefreshed {},
    /// Something that does not stop the operation.
    Warning(Diagnostic),
    /// A watched object drifted, or matches again.
    Drift(Drift),
}
