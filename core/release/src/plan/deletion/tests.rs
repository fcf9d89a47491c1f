use std::collections::HashSet;

use charthouse_model::release::KeepReason::{
    self, HoldsData, InUse, NotCreated, NotOwned, ResourcePolicy, StillShipped,
};
use charthouse_model::release::ObjectRef;
use serde_json::{Value, json};

use super::{Contents, Judge, Member, Rules, Sighting, Verdict};
use crate::cluster::{Key, Meta, Preconditions, Resource, Target};
use crate::plan::{Earlier, Owner};
use crate::retention::RESOURCE_POLICY;
use crate::store::Origin;

const MAP: &str = "v1 ConfigMap";
const CLAIM: &str = "v1 PersistentVolumeClaim";
const WIDGET: &str = "example.com/v1 Widget";
const CRD: &str = "apiextensions.k8s.io/v1 CustomResourceDefinition";
const NAMESPACE: &str = "v1 Namespace";

fn rules() -> Rules {
    Rules::new(Owner { name: "web".into(), namespace: "shop".into() }, false)
}

fn object(kind: &str, origin: Origin, is_in_base: bool) -> Earlier {
    let (api_version, name) = kind.split_once(' ').unwrap();
    let target = Target::new(&Resource::new(api_version, name, "", ![CRD, NAMESPACE].contains(&kind)), "shop", "x");
    Earlier {
        target,
        contents: vec![json!({})],
        revision: 1,
        named_at: Some("2026-01-01T10:00:05Z".into()),
        origin,
        is_deployed: false,
        is_in_base,
    }
}

fn meta(release: &str, more: Value) -> Meta {
    let annotations = json!({"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": "shop"});
    let mut metadata = json!({"uid": "u", "resourceVersion": "7", "annotations": annotations});
    metadata["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
    metadata.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    Meta::of(&json!({"metadata": metadata}))
}

fn kept(release: &str) -> Meta {
    let mut live = meta(release, Value::Null);
    live.annotations.insert(RESOURCE_POLICY.into(), " Keep".into());
    live
}

fn verdict(rules: &Rules, object: &Earlier, live: Meta, contents: Contents) -> Verdict {
    Judge::new(rules, HashSet::new()).decide(object, &Sighting::Present(Box::new(live), contents))
}

/// None if it is deleted.
fn reason(rules: &Rules, object: &Earlier, live: Meta) -> Option<KeepReason> {
    reason_with(rules, object, live, Contents::Nothing)
}

fn reason_with(rules: &Rules, object: &Earlier, live: Meta, contents: Contents) -> Option<KeepReason> {
    match verdict(rules, object, live, contents) {
        Verdict::Delete(_) => None,
        Verdict::Keep(reason, _) => Some(reason),
        other => panic!("{other:?}"),
    }
}

fn own() -> Meta {
    meta("web", Value::Null)
}

#[test]
fn what_helm_would_leave_goes_only_if_it_is_ours_and_holds_no_data() {
    for (kind, origin, is_in_base, expected) in [
        (CLAIM, Origin::Released, true, None),
        (CLAIM, Origin::Created, true, None),
        (CLAIM, Origin::Unknown, true, None),
        (CLAIM, Origin::Adopted, true, Some(NotCreated)),
        (MAP, Origin::Released, false, None),
        (MAP, Origin::Created, false, None),
        (MAP, Origin::Adopted, false, Some(NotCreated)),
        (MAP, Origin::Unknown, false, Some(NotCreated)),
        (CLAIM, Origin::Released, false, Some(HoldsData)),
        (CLAIM, Origin::Created, false, Some(HoldsData)),
        ("v1 PersistentVolume", Origin::Created, false, Some(HoldsData)),
        ("v1 Secret", Origin::Created, false, Some(HoldsData)),
        (NAMESPACE, Origin::Created, false, Some(HoldsData)),
        (CRD, Origin::Created, false, Some(HoldsData)),
        (WIDGET, Origin::Created, false, Some(HoldsData)),
    ] {
        assert_eq!(
            reason(&rules(), &object(kind, origin, is_in_base), own()),
            expected,
            "{kind} {origin:?} {is_in_base}"
        );
    }
    let mut set = object("apps/v1 StatefulSet", Origin::Created, false);
    assert_eq!(reason(&rules(), &set, own()), None);
    set.contents = vec![json!({"spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}})];
    assert_eq!(reason(&rules(), &set, own()), Some(HoldsData));
}

#[test]
fn without_a_journal_the_live_object_has_to_show_who_created_it() {
    for (second, manager, expected) in
        [(5, "helm", None), (4, "helm", Some(NotCreated)), (6, "kubectl", Some(NotCreated))]
    {
        let managers = json!([{"manager": "kube-controller-manager"}, {"manager": manager}]);
        let live = meta(
            "web",
            json!({"creationTimestamp": format!("2026-01-01T10:00:0{second}Z"), "managedFields": managers}),
        );
        assert_eq!(reason(&rules(), &object(MAP, Origin::Unknown, false), live), expected, "{second} {manager}");
    }
}

#[test]
fn the_live_object_and_the_manifest_must_both_allow_it() {
    let map = object(MAP, Origin::Released, true);
    assert_eq!(reason(&rules(), &map, meta("other", Value::Null)), Some(NotOwned));
    assert_eq!(reason(&rules(), &map, Meta::default()), Some(NotOwned));
    assert_eq!(reason(&rules(), &map, kept("web")), Some(ResourcePolicy));
    for (policy, is_uninstall, expected) in
        [("keep", false, Some(ResourcePolicy)), ("other", false, None), ("other", true, Some(ResourcePolicy))]
    {
        let contents = vec![json!({"metadata": {"annotations": {RESOURCE_POLICY: policy}}})];
        assert_eq!(reason(&Rules { is_uninstall, ..rules() }, &Earlier { contents, ..map.clone() }, own()), expected);
    }
}

#[test]
fn what_the_chart_still_ships_is_not_dropped() {
    for kind in [CLAIM, CRD] {
        let object = object(kind, Origin::Released, true);
        let shipped = [Key { namespace: "shop".into(), ..object.target.key() }].into();
        assert_eq!(reason(&Rules { shipped, ..rules() }, &object, own()), Some(StillShipped));
    }
}

#[test]
fn an_undo_removes_only_what_its_run_created() {
    let claim = object(CLAIM, Origin::Created, true);
    for (created, expected) in
        [(None, Some(NotCreated)), (Some(None), None), (Some(Some("u")), None), (Some(Some("old")), Some(NotCreated))]
    {
        let undoing = Some(created.map(|uid| (claim.target.key(), uid.map(str::to_owned))).into_iter().collect());
        assert_eq!(reason(&Rules { undoing, ..rules() }, &claim, own()), expected, "{created:?}");
    }
}

#[test]
fn a_grant_is_for_the_object_that_was_seen() {
    let rules = rules();
    let claim = object(CLAIM, Origin::Released, true);
    let mut judge = Judge::new(&rules, HashSet::new());
    let seen = |live| Sighting::Present(Box::new(live), Contents::Nothing);
    let Verdict::Delete(grant) = judge.decide(&claim, &seen(own())) else { panic!("it is kept") };
    assert_eq!(grant.preconditions(), Preconditions { uid: Some("u".into()), resource_version: Some("7".into()) });
    assert!(matches!(judge.decide(&claim, &seen(meta("web", json!({"uid": "new"})))), Verdict::Keep(NotCreated, _)));
}

fn member(kind: &str, meta: Meta) -> Member {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    Member { id: ObjectRef::new(api_version, kind, "x", &meta.name), meta }
}

#[test]
fn a_crd_stays_while_a_resource_would_be_lost() {
    let crd = object(CRD, Origin::Released, true);
    let holding = |members| Contents::Resources(["example.com".into(), "Widget".into()], members);
    let leaving = || meta("", json!({"uid": "parent", "deletionTimestamp": "2026-01-01T00:00:00Z"}));
    let child = |owner: &str| meta("", json!({"uid": "child", "ownerReferences": [{"uid": owner}]}));
    for (members, expected) in [
        (vec![], None),
        (vec![leaving(), child("parent")], None),
        (vec![child("stranger")], Some(InUse)),
        (vec![child("child")], Some(InUse)),
        (vec![Meta::default()], Some(InUse)),
        (vec![kept("web")], Some(InUse)),
    ] {
        let contents = || holding(members.iter().map(|meta| member(WIDGET, meta.clone())).collect());
        assert_eq!(reason_with(&rules(), &crd, own(), contents()), expected, "{members:?}");
        assert_eq!(reason_with(&Rules { force: true, ..rules() }, &crd, own(), contents()), None);
    }
    let staying = [object(WIDGET, Origin::Released, true).target.key()].into();
    assert_eq!(reason_with(&Rules { staying, ..rules() }, &crd, own(), holding(vec![])), Some(InUse));
    assert_eq!(reason_with(&rules(), &crd, own(), Contents::Unknown("no".into())), Some(KeepReason::Unverified));
}

#[test]
fn a_namespace_stays_while_it_holds_a_kept_object_or_another_release() {
    let namespace = object(NAMESPACE, Origin::Released, true);
    let record = json!({"name": "sh.helm.release.v1.db.v1", "labels": {"owner": "helm", "name": "db"}});
    for (kind, live, expected) in [
        ("v1 ServiceAccount", Meta::default(), None),
        ("apps/v1 ReplicaSet", meta("web", json!({"ownerReferences": [{"uid": "gone"}]})), None),
        (CLAIM, kept(""), Some(InUse)),
        (CLAIM, own(), Some(InUse)),
        (MAP, meta("other", Value::Null), Some(InUse)),
        ("v1 Secret", meta("", record), Some(InUse)),
    ] {
        assert_eq!(
            reason_with(&rules(), &namespace, own(), Contents::Objects(vec![member(kind, live)])),
            expected,
            "{kind}"
        );
    }
    let home =
        Rules { force: true, home: "x".into(), owner: Owner { name: "web".into(), namespace: "x".into() }, ..rules() };
    let mut live = own();
    live.annotations.insert("meta.helm.sh/release-namespace".into(), "x".into());
    assert_eq!(reason(&home, &namespace, live.clone()), Some(InUse));
    assert_eq!(reason(&Rules { keeps_records: false, ..home }, &namespace, live), None);
}
