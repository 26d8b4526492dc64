"""Whatever the labels and the encoding, the output arrives and stays text."""

import io
import json
import sys
from pathlib import Path

import pytest

from simlearn.cli.commands import app
from simlearn.cli.output import progress_bar
from simlearn.progress import report

QUICK = "--cv 2"
COMMANDS = {
    "inspect": "inspect γ.csv",
    "check": f"check γ.csv {QUICK}",
    "metadata": f"metadata γ.csv --ignore v {QUICK}",
    "sweep": f"sweep γ.csv --counts 3 --sampler random --transfer none {QUICK}",
    "compare": f"compare γ.csv --similarity rbf,cosine --n-landmarks 3 --learner svm {QUICK}",
    "tune": f"tune γ.csv --values 1 {QUICK}",
    "tasks": f"tasks γ.csv --counts 2 --n-landmarks 2 {QUICK}",
    "report": f"report γ.csv --counts 3 --sampler random --transfer none --no-baselines -o δ.html {QUICK}",
    "fit": f"fit γ.csv --n-landmarks 3 --sampler random --transfer none -o δ.model {QUICK}",
    "predict": "predict δ.model γ.csv -o δ.csv",
    "suggest": "suggest γ.csv --label none --ignore label --count 2",
    "choices": "choices",
}


def write_table(labels):
    rows = [f"{i % 3 * 9 + i / 100},{i % 3 % 2 + i / 70},{labels[i % 3]}" for i in range(30)]
    Path("γ.csv").write_text("\n".join(["u,v,label", *rows]), encoding="utf-8")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def redirected(run, monkeypatch):
    """Runs a command with the streams that Python gives a pipe under an encoding."""

    def redirected(line, encoding="cp1252"):
        out = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
        err = io.TextIOWrapper(io.BytesIO(), encoding, "backslashreplace", write_through=True)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            status = run(*line.split())[0]
        return status, *(stream.buffer.getvalue().decode(encoding) for stream in (out, err))

    write_table("αβω")
    return redirected


def test_every_command_prints_under_a_code_page(redirected):
    names = {command.name or command.callback.__name__ for command in app.registered_commands}
    assert names == {"app", *COMMANDS}
    fixed_texts = ("choices", "--help", *(f"{name} --help" for name in names))
    for line in (*COMMANDS.values(), *fixed_texts):
        status, out, err = redirected(line, "ascii" if line in fixed_texts else "cp1252")
        assert (status, err) == (0, ""), line
        assert out
    assert all(stand_in in redirected(COMMANDS["check"])[1] for stand_in in (r"\u03b1", r"\u03b2"))


def test_json_loses_nothing_under_a_code_page(redirected, run):
    for name in ("inspect", "check", "tasks", "fit"):
        line = f"{COMMANDS[name]} --json"
        found = json.loads(redirected(line)[1])
        assert found == json.loads(run(*line.split())[1])
        assert "α" in str(found)


def test_errors_are_messages_under_a_code_page(redirected):
    for line in ("check γ.csv --label λ", "check λ.csv", "app λ.csv"):
        status, out, err = redirected(line)
        assert (status, out) == (2, "")
        assert r"\u03bb" in err


def test_labels_are_neither_markup_nor_escape_sequences(run):
    write_table(["[bold]a[/x]", "b\x1b[2Jb", "c\x9b2Jc"])
    out = run(*COMMANDS["check"].split())[1]
    assert all(label in out for label in ("[bold]a[/x]", "b\ufffd[2Jb", "c\ufffd2Jc"))
    assert not {"\x1b", "\x9b"} & set(out)


def test_nor_is_a_name_in_an_error(run):
    Path("a\x1b[2J.csv").touch()
    status, _, err = run("check", "a\x1b[2J.csv")
    assert status == 2
    assert "[2J.csv" in err
    assert "\x1b" not in err


def test_nor_is_a_name_in_the_progress_bar(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar():
        report(0.5, "a[/x]\x1b[2J")
    assert "a[/x]\ufffd[2J" in capsys.readouterr().err
