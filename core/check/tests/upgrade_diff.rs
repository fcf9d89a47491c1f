//! What a diff says beyond the changed fields: lost data, kept objects and `crds/`.

use charthouse_check::diff::{Comparison, CrdPair, Kept, diff_manifests, parse_manifest};
use charthouse_model::{Limits, ManifestDiffRequest, Object};

fn objects(text: &str) -> Vec<Object> {
    parse_manifest("test", text.as_bytes(), Limits::default()).unwrap()
}

fn crd(source: &str, name: &str, scope: &str) -> String {
    let kind = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition";
    format!("---\n# Source: {source}\n{{{kind}, metadata: {{name: {name}}}, spec: {{group: {scope}}}}}\n")
}

#[test]
fn a_removed_object_says_whether_it_holds_data() {
    for (object, holds_data) in [
        ("apiVersion: v1, kind: PersistentVolumeClaim", true),
        ("apiVersion: v1, kind: PersistentVolume", true),
        ("apiVersion: v1, kind: Namespace", true),
        ("apiVersion: v1, kind: Secret", true),
        ("apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition", true),
        ("apiVersion: example.com/v1, kind: Database", true),
        ("apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot", true),
        ("apiVersion: v1, kind: ConfigMap", false),
        ("apiVersion: apps/v1, kind: Deployment", false),
        ("apiVersion: rbac.authorization.k8s.io/v1, kind: Role", false),
        ("apiVersion: v1, kind: Secret, metadata: {annotations: {helm.sh/hook: test}}", false),
        ("apiVersion: v1, kind: Secret, metadata: {annotations: {helm.sh/resource-policy: keep}}", false),
    ] {
        let text = format!("{{{object}}}");
        let removed = diff_manifests(text.as_bytes(), b"", &ManifestDiffRequest::default()).unwrap();
        assert_eq!(removed.changes[0].holds_data, holds_data, "{object}");
        assert_eq!(removed.unified.contains("DATA LOSS"), holds_data, "{object}");
        assert!(!diff_manifests(b"", text.as_bytes(), &ManifestDiffRequest::default()).unwrap().changes[0].holds_data);
    }
}

#[test]
fn between_manifests_only_a_new_crd_is_applied() {
    let old = [crd("a/crds/x.yaml", "changed", "a"), crd("a/charts/b/crds/x.yaml", "dropped", "a")].concat();
    let new = [crd("a/crds/x.yaml", "changed", "b"), crd("a/crds/y.yaml", "new", "a")].concat();
    let new = new + &crd("a/templates/crds/x.yaml", "templated", "a");
    let diff = diff_manifests(old.as_bytes(), new.as_bytes(), &ManifestDiffRequest::default()).unwrap();
    let marks: Vec<_> = diff.changes.iter().map(|it| (&*it.name, it.in_crds, it.unapplied)).collect();
    let expected =
        [("templated", false, false), ("changed", true, true), ("new", true, false), ("dropped", true, true)];
    assert_eq!(marks, expected);
    assert!(diff.changes.iter().all(|change| !change.holds_data));
}

#[test]
fn what_an_upgrade_leaves_alone_is_shown_and_only_a_kept_object_counts() {
    let claim = objects("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}");
    let [old, new] = ["a", "b"].map(|group| objects(&crd("a/crds/x.yaml", "x", group)));
    let mut comparison = Comparison {
        crds: vec![CrdPair { old: old.first(), new: new.first(), applied: false }],
        kept: vec![Kept { object: &claim[0], reason: "it asks to be kept".into() }],
        ..Comparison::default()
    };
    let diff = comparison.diff(&ManifestDiffRequest::default()).unwrap();
    assert!(diff.changes.is_empty() && diff.has_changes());
    assert!(diff.unified.starts_with("# Kept PersistentVolumeClaim data: it asks to be kept\n# Modified"));
    assert_eq!((diff.kept.len(), diff.unapplied.len()), (1, 1));

    comparison.kept.clear();
    assert!(!comparison.diff(&ManifestDiffRequest::default()).unwrap().has_changes());

    comparison.crds[0].applied = true;
    let diff = comparison.diff(&ManifestDiffRequest::default()).unwrap();
    assert_eq!((diff.changes.len(), diff.unapplied.len()), (1, 0));
}
