//! Which hooks run. One that succeeded in an interrupted attempt at the same operation does not run again.

use charthouse_model::release::Status;

use super::course::owes_install;
use crate::store::{Hook, LastRun, Record};

pub(crate) const BEFORE_CREATION: &str = "before-hook-creation";
pub(crate) const ON_SUCCESS: &str = "hook-succeeded";
pub(crate) const ON_FAILURE: &str = "hook-failed";

/// A moment at which hooks run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    /// Such as `pre-install`.
    pub event: &'static str,
    /// The event of an upgrade, where the revision that finishes an install also changes what it had applied.
    pub also: Option<&'static str>,
}

impl Stage {
    pub const TEST: Self = Self { event: "test", also: None };

    pub fn has(self, hook: &Hook) -> bool {
        hook.is_for(self.event) || self.also.is_some_and(|event| hook.is_for(event))
    }

    /// Before and after the work of an operation that holds a record in `status`.
    pub fn around(status: Status, is_also_upgrade: bool) -> [Self; 2] {
        let [before, after] = events_of(status);
        let upgrade = events_of(Status::PendingUpgrade);
        [(before, upgrade[0]), (after, upgrade[1])]
            .map(|(event, also)| Self { event, also: is_also_upgrade.then_some(also) })
    }
}

fn events_of(status: Status) -> [&'static str; 2] {
    match status {
        Status::PendingInstall => ["pre-install", "post-install"],
        Status::PendingUpgrade => ["pre-upgrade", "post-upgrade"],
        Status::PendingRollback => ["pre-rollback", "post-rollback"],
        _ => ["pre-delete", "post-delete"],
    }
}

/// The last of `records`, as far back as each left its operation unfinished.
pub(crate) fn attempts(records: &[Record]) -> &[Record] {
    let is_unfinished = |record: &&Record| record.head.interrupted().is_some() || owes_install(&record.head);
    &records[records.len() - records.iter().rev().take_while(is_unfinished).count()..]
}

/// Whether two revisions have the same chart, options and values.
pub(crate) fn has_same_inputs(one: &Record, other: &Record) -> bool {
    let digest = one.head.digest();
    let other_digest = other.head.digest();
    digest == other_digest && one.config == other.config && (digest.is_some() || one.manifest == other.manifest)
}

/// A hook that an attempt began.
pub(crate) struct Trace {
    /// Its place in the attempt's record.
    pub index: usize,
    /// The event of its stage.
    pub stage: String,
    /// False if it was running when the record was last written.
    pub has_succeeded: bool,
}

pub(crate) fn traces(attempt: &Record) -> Vec<Trace> {
    let mut traces = Vec::new();
    let journal = attempt.head.journal();
    for (stage, indices) in journal.iter().flat_map(|journal| &journal.hooks) {
        let known = indices.iter().filter(|&&index| index < attempt.hooks.len());
        traces.extend(known.map(|&index| Trace { index, stage: stage.clone(), has_succeeded: true }));
    }
    for (index, hook) in attempt.hooks.iter().enumerate() {
        let has_succeeded = hook.last_run.phase == LastRun::SUCCEEDED;
        let stage = match &journal {
            _ if !has_succeeded && hook.last_run.phase != LastRun::RUNNING => None,
            Some(_) if has_succeeded => None,
            Some(journal) => Some(journal.stage.as_str()),
            None => stage_without_journal(hook, attempt.head.interrupted()).or((!has_succeeded).then_some("")),
        };
        traces.extend(stage.map(|stage| Trace { index, stage: stage.to_owned(), has_succeeded }));
    }
    traces
}

/// Helm's record has only a hook's last run, which is taken to be its first in the operation.
fn stage_without_journal(hook: &Hook, interrupted: Option<Status>) -> Option<&'static str> {
    let events = events_of(interrupted?);
    // An uninstall writes into the record of the revision, whose own hooks have run before.
    let may_be_older =
        interrupted == Some(Status::Uninstalling) && hook.events.iter().any(|own| !events.contains(&&**own));
    events.into_iter().find(|event| hook.is_for(event) && !may_be_older)
}

/// A hook that an interrupted attempt began, and that runs no longer.
pub(crate) struct Remnant {
    pub hook: Hook,
    /// The event of its stage.
    pub stage: String,
    pub ending: Ending,
    pub is_present: bool,
    /// Whether the attempt had the chart, options and values of this operation.
    pub has_same_inputs: bool,
}

/// A hook of a stage.
#[derive(Debug, PartialEq)]
pub(crate) struct HookStep {
    /// Its place in the record.
    pub index: usize,
    pub event: &'static str,
    /// The index of the remnant whose success makes this run needless, if there is one.
    pub done_by: Option<usize>,
}

/// The hooks of a stage, in Helm's order. `names_may_vary` says that the render asked for entropy or the time.
pub(crate) fn schedule(hooks: &[Hook], stage: Stage, remnants: &[Remnant], names_may_vary: bool) -> Vec<HookStep> {
    let step = |(index, hook): (usize, &Hook)| {
        let event = [Some(stage.event), stage.also].into_iter().flatten().find(|event| hook.is_for(event))?;
        Some(HookStep { index, event, done_by: None })
    };
    let mut steps: Vec<HookStep> = hooks.iter().enumerate().filter_map(step).collect();
    steps.sort_by_key(|step| (hooks[step.index].weight, &hooks[step.index].name));

    let has_namesake = |old: &Hook| hooks.iter().any(|hook| is_namesake(old, hook));
    let mut taken = vec![false; remnants.len()];
    for step in &mut steps {
        let hook = &hooks[step.index];
        let is_new_name = !remnants.iter().any(|remnant| is_namesake(&remnant.hook, hook));
        step.done_by = (0..remnants.len()).rev().find(|&index| {
            let remnant = &remnants[index];
            let is_renamed =
                || is_new_name && !has_namesake(&remnant.hook) && is_renamed(&remnant.hook, hook, names_may_vary);
            !taken[index] && stands_for(remnant, hook, stage) && (is_namesake(&remnant.hook, hook) || is_renamed())
        });
        step.done_by.into_iter().for_each(|index| taken[index] = true);
    }
    // A hook such as a ServiceAccount serves those after it. If its policy has removed it, they need it again.
    let last_to_run = steps.iter().rposition(|step| step.done_by.is_none()).unwrap_or(0);
    for step in &mut steps[..last_to_run] {
        step.done_by.take_if(|&mut index| {
            let Remnant { hook, is_present, .. } = &remnants[index];
            !runs(hook) && !is_present && has_policy(&hook.delete_policies, ON_SUCCESS)
        });
    }
    steps
}

/// Whether the remnant's run makes another needless, if it is the same hook.
fn stands_for(remnant: &Remnant, hook: &Hook, stage: Stage) -> bool {
    let is_install = stage.event.ends_with("-install");
    // A hook that Helm's upgrade would run, such as a migration, has new work once it has changed.
    let is_for_upgrades = hook.is_for(&stage.event.replace("-install", "-upgrade"));
    let is_unchanged = remnant.hook.has_text_of(hook);
    remnant.ending == Ending::Succeeded
        && remnant.stage == stage.event
        && (remnant.has_same_inputs || (is_install && (is_unchanged || !is_for_upgrades)))
}

fn is_namesake(old: &Hook, new: &Hook) -> bool {
    old.kind == new.kind && old.name == new.name && (!old.name.is_empty() || old.path == new.path)
}

/// Charts put the revision, the time or random letters into the names of their Jobs.
fn is_renamed(old: &Hook, new: &Hook, names_may_vary: bool) -> bool {
    let letters = |hook: &Hook| hook.name.replace(|letter: char| letter.is_ascii_digit(), "");
    let stem = |hook: &Hook| (hook.name.rsplit_once('-').map(|(stem, _)| stem.to_owned()), hook.name.len());
    let is_alike = letters(old) == letters(new) || (names_may_vary && stem(old) == stem(new));
    runs(new) && old.kind == new.kind && old.path == new.path && old.weight == new.weight && is_alike
}

fn runs(hook: &Hook) -> bool {
    matches!(&*hook.kind, "Job" | "Pod")
}

/// Whether the hook first deletes an object of its name. That is the default, but Helm never deletes a CRD.
pub(crate) fn clears_its_name(hook: &Hook) -> bool {
    (hook.delete_policies.is_empty() || has_policy(&hook.delete_policies, BEFORE_CREATION))
        && hook.kind != "CustomResourceDefinition"
}

pub(crate) fn has_policy(policies: &[String], policy: &str) -> bool {
    policies.iter().any(|own| own == policy)
}

/// How a hook of a dead operation came to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Succeeded,
    Failed,
    CannotStart,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::fixtures::head;

    /// `KIND NAME EVENTS`, then any text for its manifest.
    fn hook(line: &str) -> Hook {
        let words: Vec<&str> = line.split(' ').collect();
        Hook {
            kind: words[0].into(),
            name: words[1].into(),
            events: words[2].split(',').map(str::to_owned).collect(),
            manifest: words[3..].join(" "),
            delete_policies: vec![ON_SUCCESS.into()],
            ..Hook::default()
        }
    }

    /// The names of the hooks that run, given that `old` succeeded at the same stage and is gone.
    fn running(stage: Stage, old: &str, new: &[&str], has_same_inputs: bool) -> String {
        let stage_name = stage.event.to_owned();
        let ending = Ending::Succeeded;
        let remnant = Remnant { hook: hook(old), stage: stage_name, ending, is_present: false, has_same_inputs };
        let hooks: Vec<Hook> = new.iter().map(|line| hook(line)).collect();
        let steps = schedule(&hooks, stage, &[remnant], false);
        let names = steps.iter().filter(|step| step.done_by.is_none()).map(|step| &*hooks[step.index].name);
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_succeeded_does_not_run_again_and_the_rest_does() {
        let [install, _] = Stage::around(Status::PendingInstall, false);
        let [both, _] = Stage::around(Status::PendingInstall, true);
        let [upgrade, _] = Stage::around(Status::PendingUpgrade, false);
        let table: [(Stage, &str, &[&str], bool, &str); 11] = [
            (install, "Job a pre-install", &["Job a pre-install", "Job b pre-install"], true, "b"),
            (install, "Secret a pre-install old", &["Secret a pre-install new"], false, ""),
            (install, "Job a pre-install", &["Job b pre-install", "Job c pre-upgrade"], false, "b"),
            (install, "Job a-1 pre-install", &["Job a-2 pre-install"], false, ""),
            (install, "Job a-1 pre-install", &["Job a-1 pre-install", "Job a-2 pre-install"], false, "a-2"),
            (install, "Role a pre-install", &["Role a pre-install", "Job b pre-install"], true, "a b"),
            (both, "Job a pre-install", &["Job a pre-install", "Job b pre-upgrade"], false, "b"),
            (both, "Job a pre-install,pre-upgrade v1", &["Job a pre-install,pre-upgrade v1"], false, ""),
            (both, "Job a pre-install,pre-upgrade v1", &["Job a pre-install,pre-upgrade v2"], false, "a"),
            (upgrade, "Job a pre-upgrade", &["Job a pre-upgrade"], true, ""),
            (upgrade, "Job a pre-upgrade", &["Job a pre-upgrade"], false, "a"),
        ];
        for (stage, old, new, has_same_inputs, expected) in table {
            assert_eq!(running(stage, old, new, has_same_inputs), expected, "{old} then {new:?}");
        }
    }

    #[test]
    fn a_record_without_a_journal_tells_only_what_is_certain() {
        for (state, line, expected) in [
            ("killed:pending-install", "Job a pre-install,post-install", Some("pre-install")),
            ("killed:pending-install", "Job a post-install,pre-upgrade", Some("post-install")),
            ("killed:uninstalling", "Job a pre-delete", Some("pre-delete")),
            ("killed:uninstalling", "Job a pre-install,pre-delete", None),
        ] {
            let mut ran = hook(line);
            ran.last_run.phase = LastRun::SUCCEEDED.into();
            let attempt = Record { head: head(state, 1), hooks: vec![ran], ..Record::default() };
            assert_eq!(traces(&attempt).first().map(|trace| &*trace.stage), expected, "{state}: {line}");
        }
    }
}
