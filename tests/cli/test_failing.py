"""The command on other machines, and when something goes wrong."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import typer.core

import connote as cn
from connote.cli import main

COMMAND = [sys.executable, "-c", "from connote.cli.main import main; main()"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cn.Vectors(["мир", "война", "tax", "taxes"], np.eye(4) + 1).save("v.connote")
    return tmp_path


def test_windows_does_not_expand_a_glob_against_file_names(folder, monkeypatch, capsys):
    (folder / "tax_notes").touch()
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    arguments = ["similar", "мир", "v.connote", "--candidates", "tax*", "--format", "json"]
    monkeypatch.setattr(sys, "argv", ["connote", *arguments])
    main._run(None)
    assert {row["word"] for row in json.loads(capsys.readouterr().out)} == {"tax", "taxes"}


@pytest.mark.parametrize(("query", "stream"), [("мир", "stdout"), ("войнa", "stderr")])
def test_redirected_output_is_utf8_under_a_code_page(folder, query, stream):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    arguments = [*COMMAND, "similar", query, "v.connote"]
    done = subprocess.run(arguments, env=environment, capture_output=True)
    assert "война" in getattr(done, stream).decode("utf-8")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs the device /dev/full")
@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["similar", "tax", "v.connote"]])
def test_a_full_disk_for_the_output_is_one_message(folder, arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.stderr == "Error: Cannot write the result: No space left on device.\n"
    assert done.returncode == 1


def test_warnings_are_shown_before_the_failure_that_they_explain(folder, command):
    Path("t.csv").write_text("text,party\ncut taxes,R\n,D\n")
    done = command("regress", "tariff ~ party", "t.csv")
    assert done.status == 1
    assert done.err.startswith("Note: Dropped 1 of 2 documents")
    assert "\nError: 'tariff' never occurs" in done.err


@pytest.mark.parametrize("text", ["(", "a{99999999999999999999}", "(" * 999 + ")" * 999, "(?au)a"])
def test_a_malformed_regex_is_one_message(folder, command, text):
    done = command("regress", f"/{text}/ ~ party", "t.csv")
    assert done.status == 1
    assert "is not a regular expression" in done.err
