use charthouse_check::diff::diff_manifests;
use charthouse_model::{Diff, DiffAction, ErrorCode, ManifestDiffRequest, ObjectDiff};

fn diff(old: &str, new: &str) -> Diff {
    diff_manifests(old.as_bytes(), new.as_bytes(), &ManifestDiffRequest::default()).unwrap()
}

fn paths(objects: &[ObjectDiff]) -> Vec<&str> {
    objects.iter().flat_map(|object| &object.fields).map(|field| field.path.as_str()).collect()
}

#[test]
fn order_comments_style_and_lists_of_objects_are_not_changes() {
    let old = "kind: A\nx: [1, 'b'] # one\n---\nkind: B\n";
    assert!(!diff(old, "kind: List\nitems:\n- kind: B\n- x:\n  - 1.0\n  - b\n  kind: A\n").has_changes());
}

#[test]
fn an_object_is_known_by_group_kind_namespace_and_name() {
    let actions = |new| {
        let changes = diff("{apiVersion: a/v1, kind: K, metadata: {name: x}}", new).changes;
        changes.iter().map(|change| change.action).collect::<Vec<_>>()
    };
    assert_eq!(actions("{apiVersion: a/v2, kind: K, metadata: {name: x, namespace: default}}"), [DiffAction::Modified]);
    for other in [
        "{apiVersion: b/v1, kind: K, metadata: {name: x}}",
        "{apiVersion: a/v1, kind: K, metadata: {name: x, namespace: other}}",
        "{apiVersion: a/v1, kind: K, metadata: {name: x, annotations: {helm.sh/hook: test}}}",
    ] {
        assert_eq!(actions(other), [DiffAction::Added, DiffAction::Removed]);
    }
}

#[test]
fn list_items_pair_up_by_name_or_value_and_their_order_counts() {
    assert_eq!(paths(&diff("l: [a, b, c]", "l: [a, c]").changes), ["l[1]"]);
    assert_eq!(paths(&diff("l: [{name: a, v: 1}]", "l: [{name: b}, {name: a, v: 2}]").changes), ["l[0]", "l[1].v"]);
    assert!(!paths(&diff("l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]").changes).is_empty());
}

#[test]
fn no_shape_of_secret_shows_its_data() {
    let shapes = [
        "",
        "kind: Secret",
        "{kind: Secret, data: {a: hunter1}}",
        "{kind: Secret, data: {a: hunter2, b: [hunter3]}}",
        "{kind: Secret, stringData: hunter4}",
        "{kind: Secret, data: [hunter5]}",
        "{kind: SecretList, items: [{data: {a: hunter6}}]}",
        "{kind: Secret, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter7}}}",
        "{kind: Secret, stringdata: {a: hunter8}}",
        "{kind: Secret, stringData: null, a: hunter9}",
        "{kind: Secret, metadata: {stringData: {a: hunter10}}}",
    ];
    for (old, new) in shapes.iter().flat_map(|old| shapes.iter().map(move |new| (old, new))) {
        let diff = diff(old, new);
        assert!(!format!("{diff:?}").contains("hunter"), "{diff}");
        assert_eq!(diff.unified.contains("@@"), old != new, "{old} to {new}");
    }
}

#[test]
fn a_custom_resource_named_secret_shows_all_but_its_data() {
    let side = |number| format!("{{apiVersion: a.example/v1, kind: Secret, spec: {number}, data: {{a: {number}}}}}");
    let changes = diff(&side(1), &side(2)).changes;
    let fields: Vec<_> = changes[0].fields.iter().map(|field| (field.new.to_string(), field.masked)).collect();
    assert_eq!(fields, [("\"(hidden, new)\"".to_owned(), true), ("2".to_owned(), false)]);
}

#[test]
fn restarts_and_immutable_fields_follow_the_kind() {
    for (head, old, new, restarts, immutable) in [
        ("apps/v1, kind: StatefulSet", "spec: {template: {a: 1}}", "spec: {template: {a: 2}}", true, false),
        ("apps/v1, kind: Deployment", "spec: {template: {}}", "spec: {template: {a: null}}", false, false),
        ("apps/v1, kind: Deployment", "spec: {template: 1}", "spec: {template: 2, paused: true}", false, false),
        ("apps/v1, kind: StatefulSet", "spec: {serviceName: a}", "spec: {serviceName: b}", false, true),
        ("apps/v1, kind: StatefulSet", "spec: {}", "spec: {podManagementPolicy: OrderedReady}", false, false),
        ("batch/v1, kind: Job", "spec: {template: {a: 1}}", "spec: {template: {a: 2}}", false, true),
        ("v1, kind: Pod", "spec: {containers: [{image: a}]}", "spec: {containers: [{image: b}]}", true, false),
        ("v1, kind: ConfigMap", "data: {a: b}", "data: {a: c}", false, false),
        ("v1, kind: ConfigMap, immutable: true", "data: {a: b}", "data: {a: c}", false, true),
        ("v1, kind: Service", "spec: {}", "spec: {clusterIP: None}", false, true),
        ("v1, kind: PersistentVolumeClaim", "spec: {resources: 1}", "spec: {resources: 2}", false, false),
        ("other/v1, kind: Deployment", "spec: {selector: 1}", "spec: {selector: 2}", false, false),
    ] {
        let changes =
            diff(&format!("{{apiVersion: {head}, {old}}}"), &format!("{{apiVersion: {head}, {new}}}")).changes;
        let found = (changes[0].restarts_pods, changes[0].fields.iter().any(|field| field.immutable));
        assert_eq!(found, (restarts, immutable), "{head}: {new}");
    }
}

#[test]
fn bad_yaml_is_named_by_its_side_and_line() {
    let new = b"---\n# Source: a\na: 1\n---\n# Source: b\nb: c: d\n";
    let error = diff_manifests(b"", new, &ManifestDiffRequest::default()).unwrap_err();
    assert!(error.message.starts_with("the new manifest:6:"), "{error}");
}

#[test]
fn the_size_of_a_diff_is_bounded() {
    let side = |value| format!("{}: [{}]", "k".repeat(1000), [value; 1000].join(","));
    let mut request = ManifestDiffRequest::default();
    request.limits.output_size = 100_000;
    let error = diff_manifests(side("a").as_bytes(), side("b").as_bytes(), &request).unwrap_err();
    assert_eq!(error.code, ErrorCode::LimitExceeded);
}
