//! Whether a live object is ready, judged from the object alone.

mod checks;
mod kstatus;
mod legacy;
#[cfg(test)]
mod tests;

use charthouse_model::release::WaitStrategy;
use serde_json::Value as Json;

use self::checks::{Check, refuse, require};
pub(crate) use self::checks::{Readiness, builtin_kind};
use crate::json::typed;
use crate::view::{KubeObject, PodStatus, Workload};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadinessRules {
    /// Helm 4's `--wait`.
    Kstatus { jobs: bool },
    /// Helm 3's.
    Legacy { jobs: bool },
    /// A Job or Pod must end well; other kinds pass.
    Hook,
}

impl ReadinessRules {
    /// None if no object is awaited.
    pub fn of(strategy: WaitStrategy, jobs: bool) -> Option<Self> {
        match strategy {
            WaitStrategy::Watcher => Some(Self::Kstatus { jobs }),
            WaitStrategy::Legacy => Some(Self::Legacy { jobs }),
            _ => None,
        }
    }

    /// `now` is in Unix seconds.
    pub fn judge(self, object: &Json, now: i64) -> Readiness {
        let verdict = match (self, builtin_kind(object)) {
            (Self::Hook | Self::Kstatus { jobs: true } | Self::Legacy { jobs: true }, "Job") => finished_job(object),
            (Self::Hook, "Pod") => finished_pod(object),
            (Self::Hook, _) => Ok(()),
            // A paused Deployment would never become ready.
            (_, "Deployment") if typed::<Workload>(object).spec.paused => Ok(()),
            (Self::Kstatus { .. }, _) => kstatus::check(object, now),
            (Self::Legacy { .. }, _) => legacy::check(object),
        };
        verdict.err().unwrap_or(Readiness::Ready)
    }
}

fn finished_job(job: &Json) -> Check {
    refuse(job.condition("Failed", "True"), Readiness::Failed)?;
    require(job.condition("Complete", "True").is_some(), "the job has not finished")
}

fn finished_pod(pod: &Json) -> Check {
    match PodStatus::of(pod).phase.as_str() {
        "Failed" => Err(Readiness::Failed("the pod failed".to_owned())),
        phase => require(phase == "Succeeded", "the pod has not finished"),
    }
}
