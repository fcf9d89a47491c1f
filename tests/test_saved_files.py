"""Files as editors, shells and archivers really save them give Helm's result, or a message that names the cause."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

CONTENT = {
    "Chart.yaml": {"apiVersion": "v2", "name": "app", "version": "0.1.0", "description": "café"},
    "values.yaml": {"text": "naïve", "table": {"a": 1}},
    "../given.yaml": {"table": {"größe": "世界"}},
    "values.schema.json": {"required": ["table"], "description": "café"},
}
TEXTS = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\ndescription: café\n",
    "values.yaml": "text: |\n  naïve\n  lines\ntable:\n  a: 1\n",
    "../given.yaml": "table:\n  größe: 世界\n",
    "values.schema.json": json.dumps(CONTENT["values.schema.json"], indent=2, ensure_ascii=False) + "\n",
    "templates/_helpers.tpl": '{{- define "all" -}}\n{{ toYaml .Values }}\n# é\n{{- end }}\n',
    "templates/données 1.yaml": 'é: {{ .Chart.Description }}\nall:\n  {{- include "all" . | nindent 2 }}\n---\nb: 1\n',
    ".helmignore": "# é\n*.txt\n",
}
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252", errors="replace"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "empty": lambda text: b"",
    "comments only": lambda text: b"# nothing yet\n",
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "document markers": lambda text: f"---\n{text}...\n".encode(),
}
# What a refusal has to say, where the form itself is the cause.
CAUSES = dict.fromkeys(["powershell", "utf-16-be", "utf-16 without a mark"], "UTF-16")
CAUSES |= {"utf-32": "UTF-32", "windows-1252": "UTF-8", "tabs": "tab"}


@pytest.fixture
def compare(charthouse, helm):
    def run(*args):
        ours, theirs = charthouse("template", *args, text=False), helm("template", *args, text=False)
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), ours.stderr + theirs.stderr
        return ours.stderr.decode() if ours.returncode else None

    return run


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_files(compare, make_chart, tmp_path, name, form):
    files = TEXTS | {name: FORMS[form](TEXTS[name]), "templates/notes.txt": "ignored: false"}
    refusal = compare(make_chart(files), "-f", tmp_path / "given.yaml")
    if refusal and form in CAUSES:
        assert CAUSES[form] in refusal
        assert name.rpartition("/")[2] in refusal


def test_values_from_powershell_are_refused_with_advice(compare, make_chart, tmp_path):
    chart = make_chart(TEXTS | {"../given.yaml": FORMS["powershell"]("a: 1\n")})
    refusal = compare(chart, "-f", tmp_path / "given.yaml")
    assert "Helm cannot read this text, which is in UTF-16" in refusal and "help: save it as UTF-8" in refusal


def test_a_line_that_powershell_appended_is_named(compare, make_chart):
    refusal = compare(make_chart(TEXTS | {"values.yaml": b"a: 1\n" + "b: 2\r\n".encode("utf-16-le")}))
    assert "UTF-16" in refusal and "values.yaml:2:2" in refusal


@pytest.mark.parametrize("values", ["a: 1\nb:_2\n", "\nb:_2\nc: 3\n", "a:\n__- 1\n", "\npassword:_x\n"])
def test_a_pasted_no_break_space_is_named(compare, make_chart, values):
    refusal = compare(make_chart(TEXTS | {"values.yaml": values.replace("_", "\xa0")}))
    assert "line 2 has a no-break space" in refusal


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("name", CONTENT)
def test_json_in_place_of_yaml(compare, make_chart, tmp_path, name, indent):
    chart = make_chart(TEXTS | {name: json.dumps(CONTENT[name], indent=indent)})
    assert compare(chart, "-f", tmp_path / "given.yaml") is None


APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        \x00\x02\x00\x00\x00\x09\x00\x00\x00\x32\xb0"
FILES = {name: text.encode() for name, text in TEXTS.items() if not name.startswith("..")}
ARCHIVES = {
    "extended attributes": {f"app/{name}": data for name, data in FILES.items()},
    "backslashes": {f"app/{name}".replace("/", "\\"): data for name, data in FILES.items()},
    "decomposed names": {f"app/{name}".replace("é", "e\u0301"): data for name, data in FILES.items()},
    "inside the folder": {f"./{name}": data for name, data in FILES.items()},
    "finder files": {f"app/{name}": data for name, data in (FILES | {".DS_Store": b"\0\1", "._a": b"\0"}).items()},
}
REFUSED_ARCHIVES = {
    "COPYFILE_DISABLE": ARCHIVES["extended attributes"] | {"app/templates/._données 1.yaml": APPLE_DOUBLE},
    "macOS": {"._app": APPLE_DOUBLE} | ARCHIVES["extended attributes"],
    "folder": FILES,
    "deeper": {f"./app/{name}": data for name, data in FILES.items()},
}


def pack(files, path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.pax_headers = len(data), {"LIBARCHIVE.xattr.com.apple.provenance": "AQIA"}
            tar.addfile(entry, io.BytesIO(data))
    path.write_bytes(gzip.compress(packed.getvalue()))
    return path


@pytest.mark.parametrize("kind", ARCHIVES)
def test_archives_of_other_systems(compare, tmp_path, kind):
    assert compare(pack(ARCHIVES[kind], tmp_path / "app.tgz")) is None


@pytest.mark.parametrize("cause", REFUSED_ARCHIVES)
def test_archives_that_helm_refuses_name_the_cause(compare, tmp_path, cause):
    assert cause in compare(pack(REFUSED_ARCHIVES[cause], tmp_path / "app.tgz")).replace(str(tmp_path), "")


def test_a_zip_file_is_named(compare, tmp_path):
    with zipfile.ZipFile(tmp_path / "app.tgz", "w") as archive:
        archive.writestr("app/Chart.yaml", FILES["Chart.yaml"])
    assert "zip file" in compare(tmp_path / "app.tgz").replace(str(tmp_path), "").lower()
