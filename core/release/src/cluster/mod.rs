//! The API server: connecting, sending with retries, discovery, and objects as JSON values.

mod apis;
mod call;
mod changes;
mod client;
mod concealed;
mod connection;
mod discovery;
mod feeds;
mod fence;
mod foreseen;
mod manager;
mod meta;
mod objects;
mod outage;
mod refusal;
mod resource;
mod send;
mod target;
mod throttle;
mod transport;
mod watch;

pub(crate) use self::call::Call;
pub(crate) use self::changes::Changes;
pub use self::client::Client;
pub use self::connection::Connection;
pub(crate) use self::feeds::Subject;
pub(crate) use self::fence::Fence;
pub(crate) use self::foreseen::resources_of;
pub(crate) use self::manager::Manager;
pub(crate) use self::meta::{Meta, is_control_plane};
pub(crate) use self::objects::{Applied, PatchKind, Preconditions, Selector, WriteOptions};
pub(crate) use self::refusal::Refusal;
pub(crate) use self::resource::Resource;
pub(crate) use self::target::{Key, Target};
pub(crate) use self::transport::{KubeconfigFiles, Tokens};
pub(crate) use self::watch::{Watch, WatchEvent};
