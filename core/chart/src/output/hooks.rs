//! The annotations that make a document a hook.

use charthouse_model::HookSchedule;
use charthouse_value::yaml::Head;
use charthouse_value::{Heap, Outcome};

const EVENTS: [&str; 9] = [
    "pre-install",
    "post-install",
    "pre-delete",
    "post-delete",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
    "test",
];

pub enum Role {
    Object,
    Hook(HookSchedule),
    /// Helm drops a document that names an event which it does not know.
    UnknownHook(String),
}

/// Counts the memory that [`role`] will take, which is a string for each comma.
pub fn reserve_role(heap: &Heap, head: &Head) -> Outcome<()> {
    let own = head.annotations.iter().filter(|(key, _)| key.starts_with("helm.sh/hook"));
    let commas: usize = own.map(|(_, text)| text.bytes().filter(|&byte| byte == b',').count()).sum();
    // A string takes an allocation too, and each parsed hook has a copy.
    heap.account(commas.saturating_mul(4 * size_of::<String>()));
    heap.spend(1)
}

pub fn role(head: &Head) -> Role {
    let annotation = |name: &str| head.annotations.iter().rfind(|(key, _)| key == name).map(|(_, text)| text);
    let words =
        |name| annotation(name).into_iter().flat_map(|text| text.split(',')).map(|word| word.trim().to_lowercase());
    let events: Vec<String> =
        words("helm.sh/hook").map(|event| if event == "test-success" { "test".into() } else { event }).collect();
    if events.is_empty() {
        return Role::Object;
    }
    if let Some(unknown) = events.iter().find(|event| !EVENTS.contains(&event.as_str())) {
        return Role::UnknownHook(unknown.clone());
    }
    let mut schedule = HookSchedule::default();
    schedule.events = events;
    schedule.weight = annotation("helm.sh/hook-weight").and_then(|text| text.parse().ok()).unwrap_or(0);
    schedule.delete_policies = words("helm.sh/hook-delete-policy").collect();
    schedule.output_log_policies = words("helm.sh/hook-output-log-policy").collect();
    Role::Hook(schedule)
}
