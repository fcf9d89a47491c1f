//! The failures that a test has asked for.

use charthouse_model::release::{Fault, FaultPoint, FaultVerb};
use charthouse_model::{Error, ErrorCode, Result};
use http::{Method, StatusCode};
use serde_json::Value;

use crate::json::{items, text};
use crate::refusal::Refusal;
use crate::store::Address;

const DEFAULT_MESSAGE: &str = "the test has asked for this failure";

#[derive(Default)]
pub struct Faults(Vec<Fault>);

/// What is wrong with an object.
pub struct Trouble {
    pub at: FaultPoint,
    pub message: String,
}

impl Faults {
    pub fn add(&mut self, fault: &Fault) -> Result<()> {
        let is_request = fault.at == FaultPoint::Request;
        let message = if !(400..600).contains(&fault.status) {
            "a fault's status must be from 400 to 599"
        } else if is_request && !fault.image.is_empty() {
            "the fault of a request cannot name an image"
        } else if !is_request && fault.verb != FaultVerb::Any {
            "only the fault of a request can name a verb"
        } else {
            self.0.push(fault.clone());
            return Ok(());
        };
        Err(Error::new(ErrorCode::InvalidRequest, message))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that strike any number of times.
    pub fn lasting(&self) -> Self {
        Self(self.0.iter().filter(|fault| fault.times.is_none()).cloned().collect())
    }

    pub fn refusal(&mut self, method: &Method, address: &Address) -> Option<Refusal> {
        let verb = match *method {
            Method::GET => FaultVerb::Read,
            Method::DELETE => FaultVerb::Delete,
            _ => FaultVerb::Write,
        };
        let fault = self
            .strike(address, |fault| fault.at == FaultPoint::Request && [FaultVerb::Any, verb].contains(&fault.verb))?;
        Some(Refusal::new(StatusCode::from_u16(fault.status).ok()?, "", message_of(fault)))
    }

    pub fn trouble(&mut self, address: &Address, object: &Value) -> Option<Trouble> {
        let is_hook = object["metadata"]["annotations"]["helm.sh/hook"].is_string();
        let runs = matches!((&*address.group, &*address.kind), ("batch", "Job") | ("", "Pod"));
        let fault = self.strike(address, |fault| {
            let is_meant = match fault.at {
                FaultPoint::Hook => is_hook && runs,
                FaultPoint::Wait => !is_hook,
                FaultPoint::Hang => !is_hook || runs,
                _ => false,
            };
            is_meant && (fault.image.is_empty() || images(object).any(|image| image.contains(&fault.image)))
        })?;
        Some(Trouble { at: fault.at, message: message_of(fault) })
    }

    /// The first fault that fits, which is counted as having struck.
    fn strike(&mut self, address: &Address, fits: impl Fn(&Fault) -> bool) -> Option<&Fault> {
        let fault = self.0.iter_mut().find(|fault| {
            let parts =
                [(&fault.kind, &address.kind), (&fault.name, &address.name), (&fault.namespace, &address.namespace)];
            fault.times != Some(0)
                && parts.iter().all(|(wanted, own)| wanted.is_empty() || wanted == own)
                && fits(fault)
        })?;
        fault.times = fault.times.map(|times| times - 1);
        Some(fault)
    }
}

fn message_of(fault: &Fault) -> String {
    if fault.message.is_empty() { DEFAULT_MESSAGE.into() } else { fault.message.clone() }
}

fn images(object: &Value) -> impl Iterator<Item = &str> {
    let pod = object["spec"]["template"].get("spec").unwrap_or(&object["spec"]);
    items(&pod["initContainers"]).iter().chain(items(&pod["containers"])).map(|container| text(&container["image"]))
}
