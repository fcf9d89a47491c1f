//! Typed views of objects, which are held as JSON so that no field is lost. A field's name is spelt once, here.
//!
//! [`KubeObject`] and [`Crd`] read any shape, as they also serve for manifests and custom resources. The structs for
//! built-in kinds read only live objects, whose types a real server has checked. The cluster in memory checks none, so
//! the fields that charts often mistype are read with `or_default`.

mod crd;
mod object;
mod pod;
pub(crate) mod routing;
mod service;
mod workload;

pub(crate) use self::crd::Crd;
pub(crate) use self::object::{Condition, FieldsEntry, KubeObject, group_of};
pub(crate) use self::pod::{ContainerStatus, PodStatus};
pub(crate) use self::service::{LoadBalancerStatus, Service, ServicePort};
pub(crate) use self::workload::Workload;
