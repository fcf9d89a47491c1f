"""A chart that would run away ends in a clear error, under a cap on memory and processor time."""

import gzip
import io
import json
import resource
import tarfile

import pytest

CYCLE = '{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $e := dict }}{{ $_ := set $e "self" $e }}'
DOUBLED = "{{ $l := list 1 }}{{ range until 60 }}{{ $l = list $l $l }}{{ end }}"
LARGE = '{{ $s := repeat 30000000 "a" }}'
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(30))


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # stops a hang; `make bench` reports the times


@pytest.fixture
def refusal(charthouse):
    def run(chart, *args):
        done = charthouse("template", chart, "-o", "json", *args, preexec_fn=cap)
        assert done.returncode == 1, done.stderr[-500:]
        return json.loads(done.stdout)["error"]

    return run


RUNAWAYS = {
    "include": ('{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', "includes itself"),
    "template": ('{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}', "templateDepth"),
    "tpl": ('{{ tpl "{{ tpl . . }}" "{{ tpl . . }}" }}', "templateDepth"),
    "call tree": (
        '{{ define "a" }}{{ if . }}{{ range 2 }}{{ template "a" (sub $ 1) }}{{ end }}{{ end }}{{ end }}'
        '{{ template "a" 60 }}',
        "work",
    ),
    "until": ("{{ until 2000000000 }}", "memory"),
    "range": ("{{ range 9000000000000 }}{{ end }}", "work"),
    "repeat": ('{{ repeat 4000000000 "ab" }}', "outputSize"),
    "indent": ('{{ "a" | nindent 4000000000 }}', "outputSize"),
    "output": ("{{ range 1000000000 }}" + "x" * 1000 + "{{ end }}", "outputSize"),
    "doubling": ('{{ $s := "a" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}', "outputSize"),
    "strings": (LARGE + "{{ range 1000 }}{{ $_ := upper $s }}{{ end }}", "memory"),
    "dicts": ("{{ $d := dict }}{{ range 1000000000 }}{{ $_ := set $d (print .) . }}{{ end }}", "limit"),
    "scans": (LARGE + '{{ range 1000000 }}{{ $_ := contains "b" $s }}{{ end }}', "work"),
    "comparisons": (LARGE + "{{ $t := print $s }}{{ range 1000000 }}{{ $_ := eq $s $t }}{{ end }}", "work"),
    "long keys": (LARGE + "{{ range 1000000 }}{{ $_ := dict $s 1 }}{{ end }}", "work"),
    "sorted keys": (
        LARGE + "{{ $d := dict (print $s 1) 1 (print $s 2) 1 }}{{ range 1000000 }}{{ range $d }}{{ end }}{{ end }}",
        "work",
    ),
    "merged keys": (
        LARGE + "{{ $d := dict $s 1 }}{{ $e := dict (print $s) 1 }}{{ range 1000000 }}{{ $_ := merge $d $e }}{{ end }}",
        "work",
    ),
    "long field": (
        '{{ $d := dict (repeat 4000000 "a") 1 }}{{ range 100000000 }}{{ $_ := $d.' + "a" * 4_000_000 + " }}{{ end }}",
        "work",
    ),
    "documents": ('{{ repeat 6000000 "---\\na: 1\\n" }}', "memory"),
    "print a cycle": (CYCLE + "{{ $d }}", "contains itself"),
    "copy a cycle": (CYCLE + "{{ deepCopy $d }}", "contains itself"),
    "compare cycles": (CYCLE + "{{ deepEqual $d $e }}", "contains itself"),
    "merge cycles": (CYCLE + "{{ merge $d $e }}", "contains itself"),
    "print a doubled list": (DOUBLED + "{{ $l }}", "limit"),
    "copy a doubled list": (DOUBLED + "{{ deepCopy $l }}", "limit"),
    "toYaml of a doubled list": (DOUBLED + "{{ toYaml $l }}", "limit"),
    "toJson of a doubled list": (DOUBLED + "{{ toJson $l }}", "limit"),
    "deep document": ("a: " + "[" * 100000, "valueDepth"),
    "deep fromJson": ('{{ repeat 5000 "[" | fromJsonArray }}', "valueDepth"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_template(refusal, make_chart, name):
    template, words = RUNAWAYS[name]
    error = refusal(make_chart({"templates/t.yaml": template}))
    assert error["code"] == "limit_exceeded"
    assert words in error["message"]


def test_deep_syntax_needs_no_stack(charthouse, refusal, make_chart):
    chart = make_chart({"templates/t.yaml": "{{ if 1 }}" * 200_000 + "a: 1" + "{{ end }}" * 200_000})
    assert charthouse("template", chart, preexec_fn=cap).stdout.endswith("a: 1\n")
    assert "too deeply" in refusal(make_chart({"templates/t.yaml": "{{ " + "(" * 200_000}))["message"]


@pytest.mark.parametrize(
    "values",
    [ALIASES, "a: " + "{a: " * 5000, "a: &a " + "x" * 4_000_000 + "\nb: [" + "*a, " * 90 + "]"],
    ids=["aliases", "depth", "long alias"],
)
def test_runaway_values(refusal, make_chart, values):
    error = refusal(make_chart({"values.yaml": values}))
    assert error["code"] in ("limit_exceeded", "invalid_values")
    assert error["diagnostics"][0]["file"] == "app/values.yaml"


def test_aliases_that_multiply_subcharts(refusal, make_chart):
    aliases = json.dumps([{"name": "app", "version": "0.1.0", "alias": f"a{n}"} for n in range(10)])
    metadata = f"apiVersion: v2\nname: app\nversion: 0.1.0\ndependencies: {aliases}\n"
    chart = make_chart({"charts/app/" * depth + "Chart.yaml": metadata for depth in range(14)})
    assert refusal(chart)["code"] == "limit_exceeded"


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in ({"app/Chart.yaml": b"name: app\nversion: 1.0.0\n"} | files).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def test_archive_sizes(charthouse, refusal, tmp_path):
    path, full = tmp_path / "app.tgz", bytes(5 << 20)
    path.write_bytes(archive({"app/big": full * 4 + b"x"}))
    assert "fileSize" in refusal(path)["message"]
    assert charthouse("template", path, "--limit", "fileSize=21Mi").returncode == 0
    path.write_bytes(archive({f"app/{n}": full for n in range(21)}))
    assert "chartSize" in refusal(path)["message"]
    inner = archive({f"app/{n}": full for n in range(8)})
    path.write_bytes(archive({f"app/charts/{n}.tgz": inner for n in range(50)}))
    assert "chartSize" in refusal(path)["message"]
    path.write_bytes(gzip.compress(bytes(64 << 20), 1) * 64)
    assert "chartSize" in refusal(path)["message"]


@pytest.mark.parametrize("name", ["app/../../x", "app//etc/x", "app/a/../../x", "app\\..\\x", "app/c:/x", "x"])
def test_paths_that_leave_the_chart(refusal, helm, tmp_path, name):
    (tmp_path / "app.tgz").write_bytes(archive({name: b""}))
    error = refusal(tmp_path / "app.tgz")
    assert (error["code"], helm("template", tmp_path / "app.tgz").returncode) == ("invalid_archive", 1)
    assert json.dumps(name) in error["message"]


def test_limits_can_be_changed(charthouse, refusal, make_chart):
    chart = make_chart({"templates/t.yaml": "{{ range 1000 }}{{ end }}a: 1"})
    assert "work=500" in refusal(chart, "--limit", "work=500")["message"]
    assert charthouse("template", chart, "--limit", "work=50000,memory=1Mi").returncode == 0
    assert "`templateDepth`" in refusal(chart, "--limit", "depth=1")["message"]


MANY_MAPS = "{{ range 3000 }}\n---\nkind: A\nmetadata: {name: a{{ . }} }\na: [" + "{a: 1}, " * 1000 + "]{{ end }}"


def test_objects_that_are_far_larger_than_their_text(charthouse, refusal, make_chart):
    chart = make_chart({"templates/t.yaml": MANY_MAPS})
    assert "memory" in refusal(chart)["message"]
    assert "memory" in charthouse("diff", "local", chart, "--new-set=a=1", preexec_fn=cap).stderr


def test_json_of_a_deep_and_long_list_is_not_indented(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": "a: " + "[" * 400 + '{{ repeat 1000000 "1," }}' + "]" * 400})
    printed = charthouse("template", chart, "-o", "json", preexec_fn=cap).stdout
    assert len(printed) < 5_000_000 and len(json.loads(printed)["objects"]) == 1


@pytest.mark.parametrize(
    "change",
    [
        "[" * 450 + '{{ repeat 20000000 "a" }}, {{ .Values.a }}' + "]" * 450,
        "{{ range 300000 }}\n- {{ mod (mul . (add 1 $.Values.a)) 1009 }}{{ end }}",
        '1\napiVersion: a/{{ repeat 4000000 "k" }}{{ range 100000 }}\nk{{ . }}: {{ add 1 $.Values.a }}{{ end }}',
    ],
    ids=["deep", "shuffled", "long version"],
)
def test_a_hard_diff_ends(charthouse, make_chart, change):
    chart = make_chart({"templates/t.yaml": f"kind: A\na: {change}"})
    done = charthouse("diff", "local", chart, "--new-set=a=1", "--detailed-exitcode", preexec_fn=cap)
    assert done.returncode == 2, done.stderr[-500:]


def test_patterns_that_are_slow_to_match(refusal, make_chart):
    files = {f"{'a' * 240}{number}": "" for number in range(200)}
    error = refusal(make_chart(files | {".helmignore": f"*{'a' * 120}b\n" * 500}))
    assert (error["code"], error["diagnostics"][0]["file"]) == ("limit_exceeded", ".helmignore")


KEYWORDS = b"name: s\nversion: 1.0.0\nx: &a " + b"x" * 100_000 + b"\nkeywords: [" + b"*a," * 500 + b"]"
MULTIPLIED = {
    "keywords": ({f"app/charts/{number}/Chart.yaml": KEYWORDS for number in range(40)}, "(limit "),
    "instructions": ({f"app/templates/{number}": b"{{.a.b.c.d.e.f.g.h}}" * 250_000 for number in range(19)}, "memory"),
    "path": ({"app/crds/" + "a" * 5000: b""}, "longer than 4096 bytes"),
    "name": ({"app/Chart.yaml": b"version: 1.0.0\nname: " + b"a" * 256}, "name is longer than 255 bytes"),
}


@pytest.mark.parametrize("name", MULTIPLIED)
def test_what_takes_far_more_memory_than_its_text(refusal, tmp_path, name):
    files, cause = MULTIPLIED[name]
    (tmp_path / "app.tgz").write_bytes(archive(files))
    assert cause in refusal(tmp_path / "app.tgz")["message"]
