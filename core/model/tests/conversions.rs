//! Requests that become an upgrade keep all that an upgrade can hold.

use charthouse_model::release::{DiffUpgradeRequest, InstallRequest, UpgradeRequest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Turns every switch on and sets a field of each other sort, then compares the request with its upgrade.
fn assert_carried_over<T: Default + Serialize + DeserializeOwned + Into<UpgradeRequest>>() {
    let mut given = json!(T::default());
    for field in given.as_object_mut().unwrap().values_mut().filter(|field| field.is_boolean()) {
        *field = json!(true);
    }
    given["name"] = json!("web");
    given["namespace"] = json!("shop");
    given["values"] = json!([{ "set": "a=1" }]);
    given["helmVersion"] = json!(3);
    given["crds"] = json!("update");
    given["limits"]["work"] = json!(7);

    let upgrade: UpgradeRequest = serde_json::from_value::<T>(given.clone()).unwrap().into();
    let Value::Object(upgrade) = json!(upgrade) else { panic!("a request is an object") };
    let defaults = json!(UpgradeRequest::default());
    for (name, found) in &upgrade {
        assert_eq!(found, given.get(name).unwrap_or(&defaults[name]), "{name}");
    }
}

#[test]
fn an_install_becomes_an_upgrade() {
    assert_carried_over::<InstallRequest>();
}

#[test]
fn the_diff_of_an_upgrade_becomes_an_upgrade() {
    assert_carried_over::<DiffUpgradeRequest>();
}
