//! The requests and results of repositories, registries and dependencies. In JSON, fields are in camelCase, and
//! durations in seconds.

mod archive;
mod dependency;
mod options;
mod provenance;
mod repository;

pub use archive::{Archive, OciLocation, PackageRequest, PullRequest, PushRequest};
pub use dependency::{DependencyList, DependencyRequest, DependencyStatus, DependencyUpdate, ListedDependency};
pub use options::{Access, LoginRequest, SourceOptions};
pub use provenance::{Keyring, Signer, Signing, VerifyRequest};
pub use repository::{AddRepositoryRequest, IndexRequest, Repository, RepositoryUpdate, SearchRequest, SearchResult};
