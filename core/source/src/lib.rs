//! Chart repositories, OCI registries and dependencies.
