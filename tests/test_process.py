"""What a process expects of its start, which the statically linked command does for itself."""

import os
import subprocess


def test_a_reader_that_leaves_early_is_no_failure(charthouse, make_chart):
    reader, writer = os.pipe()
    os.close(reader)
    chart = make_chart({"templates/t.yaml": "a: 1"})
    done = charthouse("template", chart, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_closed_stream_is_replaced_by_the_null_device(charthouse, make_chart, tmp_path):
    (program := tmp_path / "streams").write_text("#!/bin/sh\ncat\nreadlink /proc/$PPID/fd/2 >streams.txt")
    program.chmod(0o755)
    chart = make_chart({"templates/t.yaml": "kind: A"})
    done = charthouse("template", chart, "--post-renderer", program, cwd=tmp_path, preexec_fn=lambda: os.close(2))
    assert done.returncode == 0
    assert (tmp_path / "streams.txt").read_text().strip() == os.devnull


def test_a_name_of_the_hosts_file_resolves(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": 'address: {{ getHostByName "localhost" | quote }}'})
    assert charthouse("template", chart, "--enable-dns").stdout.split()[-1] in ('"127.0.0.1"', '"::1"')


def test_the_home_folder_is_found_without_its_variable(binary):
    printed = subprocess.run([binary, "env", "HELM_CACHE_HOME"], env={}, capture_output=True, text=True, check=True)
    assert printed.stdout.strip().endswith("helm")
