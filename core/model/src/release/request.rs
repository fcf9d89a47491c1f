use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::scope::scoped;
use super::{OwnerReference, Seconds, Status};
use crate::{DiffOptions, HelmVersion, Limits, SchemaSource, Values};

/// What an operation waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitStrategy {
    /// Hooks alone.
    #[default]
    HookOnly,
    /// Every object, by the rules of kstatus: Helm 4's `--wait`.
    Watcher,
    /// Workloads, claims, Services and CRDs, by the rules of Helm 3.
    Legacy,
}

/// Whether an operation only shows what it would do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DryRun {
    /// It acts.
    #[default]
    None,
    /// It writes nothing, and `lookup` finds nothing. An install sends no request at all.
    Client,
    /// It writes nothing, but renders with the cluster's APIs and objects, and asks the server whether it would take them.
    Server,
}

/// How objects are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerSide {
    /// As the release was applied before; a new release server-side, unless Helm 3 is matched.
    #[default]
    Auto,
    /// By server-side apply.
    True,
    /// By three-way merge, as Helm 3 does.
    False,
}

/// What happens to the files of `crds/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CrdPolicy {
    /// Missing CRDs are created, and one that differs gets a warning.
    #[default]
    Create,
    /// Those that differ are applied too, unless that would drop a stored version.
    Update,
    /// Nothing.
    Skip,
}

/// What happens to the dependents of a deleted object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cascade {
    /// They go after it.
    #[default]
    Background,
    /// They go before it.
    Foreground,
    /// They stay.
    Orphan,
}

/// Fields that are set when an object is created, and then left to others, such as an autoscaler.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct IgnoreRule {
    /// Such as `Deployment`; by default any.
    pub kind: String,
    /// The object's name, in which `*` stands for any text; by default any.
    pub name: String,
    /// Paths as drift gives them, such as `spec.replicas` or `webhooks[*].clientConfig.caBundle`.
    pub fields: Vec<String>,
}

impl IgnoreRule {
    /// A rule from its parts.
    pub fn new(kind: &str, name: &str, fields: &[&str]) -> Self {
        Self { kind: kind.into(), name: name.into(), fields: fields.iter().map(|&field| field.into()).collect() }
    }
}

const FIVE_MINUTES: Duration = Duration::from_secs(300);

/// Declares a request about one release. Each word after `with` adds a group of fields, so that requests stay flat and
/// share their names; serde's `flatten` would let misspelt fields pass.
///
/// A last word `into_upgrade` adds a conversion that carries every field over to [`UpgradeRequest`]. A field that
/// an upgrade lacks does not compile until it is marked `=> dropped`.
macro_rules! request {
    ($(#[$doc:meta])* $name:ident with $($group:ident)* { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name { $($fields)* });
    };
    (@add [writing $($group:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name {
            $($fields)*
            /// What to wait for.
            wait: WaitStrategy,
            /// The limit of each wait: for the turn at the release, for each hook, and for the objects. By default five
            /// minutes.
            #[serde(with = "Seconds")]
            timeout: Duration = FIVE_MINUTES,
            /// Runs no hook.
            no_hooks: bool,
            /// Only shows what would be done.
            dry_run: DryRun,
            /// The revision's description, in place of the usual one.
            description: Option<String>,
            /// Takes over a pending revision that Helm wrote, which has no heartbeat to show whether Helm still runs.
            recover: bool,
            /// Deletes a CRD or a namespace even though it is still in use. It also lets `recreate_immutable` delete an
            /// object that holds data.
            force_delete: bool,
            /// Reports the log of every hook as events, whatever its `helm.sh/hook-output-log-policy` says.
            hook_logs: bool,
        });
    };
    (@add [applying $($group:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name {
            $($fields)*
            /// Waits for Jobs to end, not only to start.
            wait_for_jobs: bool,
            /// How objects are applied.
            server_side: ServerSide,
            /// Takes fields that another manager owns, in server-side apply.
            force_conflicts: bool,
            /// Replaces objects whole. It cannot go with server-side apply.
            force_replace: bool,
            /// Deletes an object whose change the server refuses as immutable, and creates it again. One that holds
            /// data also needs `force_delete`.
            recreate_immutable: bool,
            /// Deletes the pods of the workloads that were there before, so that they start anew.
            recreate_pods: bool,
            /// The most revisions to keep, or 0 for all. By default 10.
            history_max: u32 = 10,
            /// Fills [`Release::record`](super::Release::record) and [`all_values`](super::Release::all_values).
            include_record: bool,
        });
    };
    (@add [deploying $($group:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name {
            $($fields)*
            /// Labels of the release's record. An upgrade keeps the earlier ones; the value `null` removes one.
            labels: BTreeMap<String, String>,
            /// Creates the namespace of a new release if it is missing.
            create_namespace: bool,
            /// Undoes a failed operation: an install is uninstalled, an upgrade rolled back. It implies waiting.
            rollback_on_failure: bool,
            /// Leaves the content of Secrets out of a dry run's manifest.
            hide_secret: bool,
        });
    };
    (@add [ignoring $($group:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name {
            $($fields)*
            /// The fields of existing objects that are neither compared nor written.
            ignore: Vec<IgnoreRule>,
        });
    };
    (@add [rendering $($group:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        request!(@add [$($group)*] $(#[$doc])* $name {
            $($fields)*
            /// Layers over the chart's defaults. A later layer wins.
            values: Vec<Values>,
            /// The Helm to match: 3 or 4.
            helm_version: HelmVersion,
            /// Labels for every object, hooks and pod templates included.
            common_labels: BTreeMap<String, String>,
            /// Annotations for every object, hooks and pod templates included.
            common_annotations: BTreeMap<String, String>,
            /// Adds the common labels to selectors too.
            common_labels_in_selectors: bool,
            /// Owners for the release's objects, except those that they cannot own or that should outlast the release.
            owner_references: Vec<OwnerReference>,
            /// What happens to the files of `crds/`.
            crds: CrdPolicy,
            /// Adopts objects that exist and do not belong to the release.
            take_ownership: bool,
            /// A program and its arguments. It reads the rendered documents and prints those to use.
            post_renderer: Vec<String>,
            /// Does not check the values against `values.schema.json`.
            skip_schema_validation: bool,
            /// Further JSON or OpenAPI schemas that the values must meet. They apply even with `skip_schema_validation`.
            schemas: Vec<SchemaSource>,
            /// Lets the API server drop fields that it does not know, rather than refuse them.
            disable_openapi_validation: bool,
            /// Adds the notes of subcharts to those of the chart.
            render_subchart_notes: bool,
            /// Lets `getHostByName` resolve names.
            enable_dns: bool,
            /// Bounds on the render.
            limits: Limits,
        });
    };
    (@add [into_upgrade] $(#[$doc:meta])* $name:ident {
        $($(#[$meta:meta])* $field:ident: $type:ty $(= $default:expr)? $(=> $dropped:ident)?,)*
    }) => {
        request!(@add [] $(#[$doc])* $name { $($(#[$meta])* $field: $type $(= $default)?,)* });

        /// Keeps every field that the two requests share. The others have their defaults.
        impl From<$name> for UpgradeRequest {
            fn from(request: $name) -> Self {
                let mut upgrade = Self::new(request.name);
                upgrade.namespace = request.namespace;
                upgrade.storage_namespace = request.storage_namespace;
                upgrade.as_user = request.as_user;
                upgrade.as_groups = request.as_groups;
                $(request!(@carry $field from request to upgrade $($dropped)?);)*
                upgrade
            }
        }
    };
    (@add [] $(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty $(= $default:expr)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            /// The release's name.
            pub name: String,
            /// The release's namespace; by default that of the cluster handle.
            pub namespace: Option<String>,
            $($(#[$meta])* pub $field: $type,)*
            /// The namespace of the release's records; by default that of the cluster handle, or else the release's.
            pub storage_namespace: Option<String>,
            /// The user to impersonate, in place of whomever the cluster handle does.
            pub as_user: Option<String>,
            /// That user's groups.
            pub as_groups: Vec<String>,
        }

        scoped!($name);

        impl $name {
            /// A request about the release of this name, with defaults for the rest.
            pub fn new(name: impl Into<String>) -> Self {
                Self {
                    name: name.into(),
                    namespace: None,
                    $($field: request!(@or $($default)?),)*
                    storage_namespace: None,
                    as_user: None,
                    as_groups: Vec::new(),
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new("")
            }
        }
    };
    (@carry $field:ident from $request:ident to $upgrade:ident) => { $upgrade.$field = $request.$field };
    (@carry $field:ident from $request:ident to $upgrade:ident dropped) => {};
    (@or $default:expr) => { $default };
    (@or) => { Default::default() };
}

request! {
    /// How to install a chart.
    InstallRequest with rendering ignoring deploying applying writing into_upgrade {
        /// Reuses the name of a release that failed or was uninstalled.
        replace: bool => dropped,
    }
}

request! {
    /// How to upgrade a release. With `install` and `skip_unchanged` it ensures that the release is as asked.
    UpgradeRequest with rendering ignoring deploying applying writing {
        /// Installs the release if it is absent.
        install: bool,
        /// Writes nothing if the chart, the values, the options and the live objects are as they were. Any layer of
        /// `values`, even an empty one, then means exactly the given values.
        skip_unchanged: bool,
        /// Uses the given values alone, even if there are none.
        reset_values: bool,
        /// Puts the given values over the release's, and those over the defaults of its old chart.
        reuse_values: bool,
        /// Puts the given values over the release's, and those over the defaults of the new chart.
        reset_then_reuse_values: bool,
        /// Deletes the objects that a failed upgrade created.
        cleanup_on_fail: bool,
    }
}

request! {
    /// Which upgrade to show the changes of. The fields that it shares with [`UpgradeRequest`] mean the same.
    DiffUpgradeRequest with rendering ignoring into_upgrade {
        /// Takes an absent release as empty.
        install: bool,
        /// Uses the given values alone, even if there are none.
        reset_values: bool,
        /// Puts the given values over the release's, and those over the defaults of its old chart.
        reuse_values: bool,
        /// Puts the given values over the release's, and those over the defaults of the new chart.
        reset_then_reuse_values: bool,
        /// How objects are applied.
        server_side: ServerSide,
        /// Shows the fields that are taken back from other managers.
        force_conflicts: bool,
        /// Shows the deletion of a CRD or a namespace that is in use.
        force_delete: bool,
        /// The Kubernetes version in `.Capabilities`, in place of the cluster's.
        kube_version: Option<String> => dropped,
        /// API versions for `.Capabilities`, beside the cluster's.
        api_versions: Vec<String> => dropped,
        /// Compares with the objects in the cluster, not with the stored manifest.
        live: bool => dropped,
        /// How to show the difference.
        options: DiffOptions => dropped,
    }
}

request! {
    /// Which two revisions to compare.
    DiffRevisionRequest with {
        /// The revision of the old side; by default the one before the new side's.
        old: Option<u32>,
        /// The revision of the new side; by default the latest.
        new: Option<u32>,
        /// How to show the difference.
        options: DiffOptions,
    }
}

request! {
    /// How to roll a release back.
    RollbackRequest with ignoring applying writing {
        /// The revision to return to; by default the one before the latest.
        revision: Option<u32>,
        /// Deletes the objects that a failed rollback created.
        cleanup_on_fail: bool,
    }
}

request! {
    /// How to uninstall a release.
    UninstallRequest with writing {
        /// Keeps the records.
        keep_history: bool,
        /// Succeeds if there is no such release.
        ignore_not_found: bool,
        /// What happens to the dependents of the objects.
        cascade: Cascade,
    }
}

request! {
    /// How to run a release's test hooks.
    TestRequest with {
        /// The names of the tests to run; by default all.
        include: Vec<String>,
        /// The names of tests to leave out.
        exclude: Vec<String>,
        /// Reports the logs of the tests' pods as events.
        logs: bool,
        /// The limit for each test. By default five minutes.
        #[serde(with = "Seconds")]
        timeout: Duration = FIVE_MINUTES,
    }
}

request! {
    /// Which revision to read.
    GetRequest with {
        /// By default the latest.
        revision: Option<u32>,
        /// Fills [`Release::all_values`](super::Release::all_values).
        all_values: bool,
        /// Fills [`Release::record`](super::Release::record).
        include_record: bool,
    }
}

request! {
    /// Which revisions to list.
    HistoryRequest with {
        /// The most revisions, counted from the latest, or 0 for all. By default 256.
        max: u32 = 256,
    }
}

request! {
    /// Which revision to report on, with the state of its objects.
    StatusRequest with {
        /// By default the latest.
        revision: Option<u32>,
        /// Fills [`Release::record`](super::Release::record).
        include_record: bool,
    }
}

request! {
    /// How to wait for the objects of an existing release.
    WaitRequest with {
        /// The rules of readiness. By default `"watcher"`.
        wait: WaitStrategy = WaitStrategy::Watcher,
        /// Waits for Jobs to end, not only to start.
        wait_for_jobs: bool,
        /// By default five minutes.
        #[serde(with = "Seconds")]
        timeout: Duration = FIVE_MINUTES,
    }
}

request! {
    /// Which release to compare with its live objects.
    DriftRequest with ignoring {
        /// Also reports the fields that others have added.
        added: bool,
    }
}

request! {
    /// Which release to find the addresses of.
    EndpointsRequest with {}
}

/// Which releases to list. Each appears once, at its latest revision, in order of name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ListRequest {
    /// By default the namespace of the cluster handle.
    pub namespace: Option<String>,
    /// Looks in every namespace.
    pub all_namespaces: bool,
    /// Keeps releases in one of these states; by default all.
    pub statuses: Vec<Status>,
    /// Keeps releases whose record matches this label selector.
    pub selector: Option<String>,
    /// Keeps releases whose name matches this regular expression.
    pub filter: Option<String>,
    /// Sorts by the time of the last deployment.
    pub by_date: bool,
    /// Reverses the order.
    pub reverse: bool,
    /// How many releases to skip.
    pub offset: u32,
    /// The most releases, or 0 for all.
    pub max: u32,
    /// The namespace of the records; by default that of the cluster handle, or else each release's own.
    pub storage_namespace: Option<String>,
    /// The user to impersonate, in place of whomever the cluster handle does.
    pub as_user: Option<String>,
    /// That user's groups.
    pub as_groups: Vec<String>,
}

scoped!(ListRequest);
