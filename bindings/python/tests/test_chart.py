import copy
import dataclasses
import hashlib
import io
import pickle
import tarfile
from datetime import UTC, date, datetime
from pathlib import Path
from types import MappingProxyType

import charthouse
import pytest
from charthouse import Chart, Limits, Metadata, Values

HELLO = Path(__file__).resolve().parents[3] / "examples/charts/hello"


def chart_of(template, files=()):
    return Chart.from_files({"Chart.yaml": "{name: app, version: 1.0.0}", "templates/t.yaml": template, **dict(files)})


def merged(**options):
    return chart_of("{{ toJson .Values }}", {"values.yaml": "gone: 1"}).render(**options).objects[0].content


def test_every_source_gives_the_same_chart(tmp_path):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(HELLO, "hello")
    (tmp_path / "hello.tgz").write_bytes(archive.getvalue())
    files = {path.relative_to(HELLO): path.read_bytes() for path in HELLO.rglob("*") if path.is_file()}
    sources = [HELLO, str(HELLO), tmp_path / "hello.tgz", archive.getvalue(), archive.getbuffer()]
    charts = [*map(Chart.load, sources), Chart.from_archive(bytearray(archive.getvalue())), Chart.from_files(files)]
    assert len({chart.render().manifest for chart in charts}) == 1


def test_chart_information():
    chart = Chart.load(HELLO)
    assert (chart.metadata.name, chart.default_values["replicaCount"]) == ("hello", 1)
    texts = [(HELLO / name).read_text() for name in ("values.yaml", "values.schema.json", "README.md")]
    assert [chart.default_values_yaml, chart.schema, chart.readme] == texts
    assert (chart_of("").readme, repr(chart_of("")), charthouse.HELM_VERSION) == (None, "<Chart app 1.0.0>", "4.3.3")


def test_metadata_goes_in_and_comes_out():
    dependency = charthouse.Dependency(name="db", import_values=["data"])
    maintainer = charthouse.Maintainer(name="team")
    metadata = Metadata(name="a", version="1.0.0", app_version="2", dependencies=[dependency], maintainers=[maintainer])
    assert Chart.from_files({"pod.yaml": ""}, metadata=metadata).metadata == metadata


def test_a_render_is_a_dataclass_that_outlives_its_chart():
    rendered = Chart.load(HELLO).render(name="web", namespace="demo")
    service = rendered.objects[1]
    assert (service.source, service.api_version, service.kind) == ("hello/templates/service.yaml", "v1", "Service")
    assert service.content["metadata"]["name"] == service.name
    assert rendered.objects is rendered.objects
    assert rendered.hooks[0].events == ["test"]
    assert "port-forward" in rendered.notes
    assert rendered.checksum == "sha256:" + hashlib.sha256(rendered.manifest.encode()).hexdigest()
    assert repr(rendered) == f"Rendered(checksum={rendered.checksum!r})"
    assert dataclasses.asdict(rendered)["objects"][1]["kind"] == "Service"
    assert pickle.loads(pickle.dumps(rendered)) == copy.deepcopy(rendered) == rendered
    assert not hasattr(rendered, "object")


def test_objects_are_what_json_would_give():
    scalars = r'[9223372036854775807, 18446744073709551615, -2147483649, 1e30, ~, no, "\0\U0001F600", !!binary /w==]'
    lists = "long: {{ until 2500 | toJson }}\nwide: { {{ range until 2500 }}k{{ . }}: [], {{ end }} }\nnone: {}"
    rendered = chart_of(f"scalars: {scalars}\n{lists}\n---\n# only a comment\n---\nkind: Last").render()
    contents = [found.content for found in rendered.objects]
    assert repr(contents) == repr([found["content"] for found in rendered._result.call("objects").json()])
    assert (len(contents), contents[0]["long"], len(contents[0]["wide"])) == (2, list(range(2500)), 2500)


def test_objects_beyond_the_limits_are_refused_and_not_cut_short():
    many = 'kind: First\n---\nlist: [{{ repeat 5000 "{a: 1}," }}]'
    rendered = chart_of(many).render(limits=Limits(memory=1_000_000))
    with pytest.raises(charthouse.LimitError):
        assert not rendered.objects


def test_crds_warnings_and_files():
    chart = chart_of("metadata: {annotations: {helm.sh/hook: never}}", {"crds/a.yaml": "kind: C"})
    assert chart.render().crds[0].source == "app/crds/a.yaml"
    assert chart.render().warnings[0].code == "unknown_hook"
    assert chart_of("[{{ .Release.Name }}").render_files("r")[0].text == "[r"
    binary = chart_of("", {"crds/a.yaml": b"# \xff"}).render(include_crds=True)
    assert b"# \xff" in binary.manifest.encode(errors="surrogateescape")


def test_layers_apply_in_their_order(tmp_path):
    file = tmp_path / "v.yaml"
    file.write_text("b: file")
    layers = [{"gone": None, "a": 1, "b": 1}, "a: text", file, Values.set("c=1"), Values.yaml("c: 2", name="last")]
    assert merged(values=layers) == {"a": "text", "b": "file", "c": 2}
    odd = MappingProxyType({"gone": None, "day": date(2025, 1, 31), "pair": (1, 2), "path": Path("/a")})
    assert merged(values=odd) == {"day": "2025-01-31", "pair": [1, 2], "path": "/a"}


def test_keywords_apply_in_helms_order(tmp_path):
    (tmp_path / "f").write_text("file")
    assert merged(
        set_literal="f=a,b",
        set_file=[f"{key}={tmp_path}/f" for key in "ef"],
        set_string="d=1,e=1",
        set=["c=2", "d=2"],
        set_json="b=[3],c=3",
        values={"a": 4, "b": 4, "gone": None},
    ) == {"a": 4, "b": [3], "c": 2, "d": "1", "e": "file", "f": "a,b"}


def test_every_option_is_known():
    chart = chart_of("""text: {{ list .Release.Name .Release.Namespace .Release.Revision .Release.IsUpgrade
        .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "x/v1") now.Year
        (lookup "v1" "Node" "" "one").kind | join " " }}""")
    options = {
        keyword: False if kind is bool else None for keyword, kind in charthouse.RenderOptions.__annotations__.items()
    }
    options |= {"namespace": "ns", "revision": 7, "is_upgrade": True, "kube_version": "1.30.0", "api_versions": "x/v1"}
    options |= {"seed": 2**64 - 1, "show_only": ["templates/*"]}
    options["limits"] = Limits(
        **{limit.name: 1000 if "depth" in limit.name else 2**30 for limit in dataclasses.fields(Limits)}
    )
    options["lookup"] = charthouse.parse_objects("live.yaml", "{apiVersion: v1, kind: Node, metadata: {name: one}}")
    for now in datetime(2001, 6, 1, tzinfo=UTC), datetime(2001, 6, 1), "2001-06-01T00:00:00Z":
        rendered = chart.render("r", **options | {"now": now})
        assert rendered.objects[0].content["text"] == "r ns 7 true 30 true 2001 Node"


def test_common_labels():
    chart = chart_of("{apiVersion: v1, kind: Pod, metadata: {name: p}}")
    (pod,) = chart.render(common_labels={"team": "a"}, common_annotations={"by": "b"}).objects
    assert pod.content["metadata"] == {"name": "p", "labels": {"team": "a"}, "annotations": {"by": "b"}}


def test_an_error_has_its_family_code_and_places():
    chart = chart_of('a: {{ include "x" . }}', {"templates/_x.tpl": '{{ define "x" }}\n{{ fail "no" }}{{ end }}'})
    with pytest.raises(charthouse.TemplateError) as caught:
        chart.render()
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, charthouse.Error) and (error.code, error.retryable) == ("chart_refused", False)
    (place,) = error.diagnostics
    assert (place.file, place.line, place.stack[0].name, place.excerpt.first_line) == (
        "app/templates/_x.tpl",
        2,
        "x",
        1,
    )
    assert str(error) == str(place)


LOOP = {}
LOOP["again"] = LOOP


@pytest.mark.parametrize(
    ("options", "family"),
    [
        ({"values": {"a": b"hunter2"}}, charthouse.ValuesError),
        ({"values": {"a": float("nan")}}, charthouse.ValuesError),
        ({"values": LOOP}, charthouse.ValuesError),
        ({"values": "hunter2"}, charthouse.ValuesError),
        ({"values": b"hunter2"}, charthouse.RequestError),
        ({"values": Path("absent")}, charthouse.IoError),
        ({"set": {"a": "hunter2"}}, charthouse.RequestError),
        ({"seed": -1}, charthouse.RequestError),
        ({"name": "\ud800"}, charthouse.RequestError),
        ({"limits": Limits(work=1)}, charthouse.LimitError),
        ({"kubeVersion": "1.34.0"}, TypeError),
    ],
)
def test_bad_options(options, family):
    with pytest.raises(family) as caught:
        Chart.load(HELLO).render(**options)
    assert "hunter2" not in str(caught.value)


def test_bad_charts():
    with pytest.raises(charthouse.ChartError):
        Chart.load(b"<html>")
    with pytest.raises(charthouse.IoError):
        Chart.load(f"{HELLO}\0")
    with pytest.raises(charthouse.LimitError):
        Chart.load(HELLO, limits=Limits(file_size=1))
    with pytest.raises(TypeError, match="Chart.load"):
        Chart(HELLO)
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(Chart.load(HELLO))


def test_either_helm_renders():
    chart = chart_of("helm: {{ .Capabilities.HelmVersion.Version }}")
    assert [chart.render(helm_version=major).objects[0].content["helm"][:2] for major in (3, 4)] == ["v3", "v4"]
    with pytest.raises(charthouse.RequestError):
        chart.render(helm_version=2)
