//! Prints the JSON schema of the API, from which `make generate` writes the types of the other languages.

use charthouse_model::release::*;
use charthouse_model::source::*;
use charthouse_model::unittest::*;
use charthouse_model::*;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::json;

fn main() {
    let mut requests = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let mut results = SchemaSettings::draft2020_12().for_serialize().into_generator();

    // A topic names what its methods take and give. The types within those come along, each in the first topic that
    // reaches it.
    macro_rules! topic {
        ($name:literal, $title:literal, takes [$($request:ty),* $(,)?], gives [$($result:ty),* $(,)?]) => {{
            $(requests.subschema_for::<$request>();)*
            $(results.subschema_for::<$result>();)*
            json!({
                "name": $name,
                "title": $title,
                "requests": [$(<$request>::schema_name()),*],
                "results": [$(<$result>::schema_name()),*],
            })
        }};
    }
    let topics = [
        topic!("render", "Loading and rendering",
            takes [RenderRequest, LoadOptions],
            gives [RenderResult, RenderedFile, SourceMap, Metadata]),
        topic!("lint", "Lint", takes[LintRequest], gives[LintResult]),
        topic!("unittest", "Unit tests", takes[UnitTestRequest], gives[UnitTestResult]),
        topic!("diff", "Diffs", takes [DiffRequest, ManifestDiffRequest], gives [Diff]),
        topic!("release", "Releases",
            takes [
                ClusterOptions, UpgradeRequest, InstallRequest, DiffUpgradeRequest, DiffRevisionRequest,
                RollbackRequest, UninstallRequest, TestRequest, GetRequest, HistoryRequest, ListRequest, StatusRequest,
                WaitRequest, DriftRequest, EndpointsRequest, MemoryOptions, ObjectQuery, Fault,
            ],
            gives [Outcome, Release, ReleaseStatus, Drift, Endpoint, Event, RefreshedTokens]),
        topic!("error", "Errors", takes [], gives [Error]),
        topic!("source", "Repositories and registries",
            takes [
                SourceOptions, PullRequest, PushRequest, PackageRequest, VerifyRequest, IndexRequest, SearchRequest,
                AddRepositoryRequest, LoginRequest, DependencyRequest,
            ],
            gives [Archive, OciLocation, SearchResult, RepositoryUpdate, DependencyUpdate, DependencyList]),
    ];

    // A type that goes both ways is described as it is read, which also allows all that is written.
    let mut types = results.take_definitions(true);
    types.extend(requests.take_definitions(true));
    types.sort_keys();
    let schema = json!({
        "$schema": requests.settings().meta_schema,
        "$comment": "Written by `make generate` from the types of core/model. Do not edit.",
        "title": "Charthouse",
        "x-topics": topics,
        "$defs": types,
    });
    println!("{schema:#}");
}
