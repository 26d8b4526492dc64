import re
import shlex
import subprocess
import sys

from simlearn.assets import APP_FOLDER

REFERENCE = (APP_FOLDER / "docs" / "reference.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", REFERENCE, re.DOTALL)


def test_the_python_examples_run():
    names = {}
    exec("\n".join(blocks("python")), names)
    assert names["goodness"].verdict == "good"
    assert (names["predicted"] == names["y"][1::2]).mean() > 0.9


def test_the_shell_examples_run():
    commands = "".join(blocks("sh")).splitlines()
    runs = [
        subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=APP_FOLDER, capture_output=True)
        for line in commands
    ]
    assert [run.returncode for run in runs] == [0, 0]
