"""The test cluster does what the other tests rely on."""

from clients import eventually


def test_a_pod_ends_as_its_image_says_and_has_logs(kubectl):
    kubectl.ok("run", "job", "--image=exit-1", "--restart=Never")
    eventually(lambda: kubectl.json("get", "pod", "job")["status"]["phase"] == "Failed")
    assert kubectl.ok("logs", "job", "--tail=2") == "job says 49\njob says 50\n"


def test_an_account_is_confined_and_its_requests_are_recorded(kubectl, account):
    user = account()
    assert "Forbidden" in kubectl.using(user.kubeconfig).fails("get", "--raw", "/api/v1/secrets")
    assert user.requests() == [("list", "/api/v1/secrets")]
    assert user.requests() == []


def test_both_helms_are_the_pinned_ones(helm, helm3):
    assert helm.ok("version", "--short").startswith("v4.3.3")
    assert helm3.ok("version", "--short").startswith("v3.22.2")
