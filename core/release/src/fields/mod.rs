//! The fields of an object, as a manifest wants them and as the cluster has them. Nothing here sends a request.

mod added;
mod compare;
mod ignored;
mod owned;
mod projection;

pub(crate) use self::added::added_fields;
pub(crate) use self::compare::{Difference, differences};
pub(crate) use self::ignored::{Ignored, leave};
pub(crate) use self::owned::{forget_shared_fields, stray_fields};
pub(crate) use self::projection::as_manifest;
pub(crate) use charthouse_check::field_path::{FieldPath, Segment};
