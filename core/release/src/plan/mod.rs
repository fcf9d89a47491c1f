//! Deciding what an operation does, from what was observed. Nothing here sends a request.

pub(crate) mod course;
pub(crate) mod crds;
pub(crate) mod deletion;
mod earlier;
#[cfg(test)]
mod fixtures;
pub(crate) mod hooks;
mod objects;
mod owner;
pub(crate) mod repair;
pub(crate) mod sides;
mod step;
pub(crate) mod trial;

pub(crate) use self::earlier::{Earlier, earlier_objects};
pub(crate) use self::objects::{Adoption, Plan, Policy, plan, served};
pub(crate) use self::owner::Owner;
pub(crate) use self::step::{Step, Verb};
