//! Tells the values that a chart makes anew each time from those that someone changed.
//!
//! A stand-in render has a fixed text in the place of each random value, which changes only with that value's inputs.
//! A revision's [`Account`] says which stand-in each of its random fields had. A field of a new render is regenerated
//! if it still has that stand-in. Every other difference is a change.

mod account;
mod counterparts;
mod kept;
mod settle;

pub use self::account::Account;
pub use self::kept::{can_keep_values, kept_objects, may_forget, restore_forgotten};
pub use self::settle::{Evidence, settle};
