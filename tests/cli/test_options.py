"""Every option of every command reaches the library, under its own name."""

from inspect import signature
from pathlib import Path

import pytest
from typer.main import get_command

import simlearn as sl
from simlearn.cli.commands import app

RINGS = sl.sample_file("rings.csv")
STUDY = {"cv": 3, "max_items": 77, "n_jobs": 4, "random_state": 9}
RECIPE = {"sampler": "dselect", "transfer": "sign", "learner": "winnow", "C": [2, 0.5], "n_pairs": 6}
RECIPES = {name: value if name == "C" else [value] for name, value in RECIPE.items()}
LOADING = {
    **{name: f"the {name}" for name in ("label", "group", "split", "kind", "similarity", "name", "order", "gaps")},
    **{"labels": Path("labels.csv"), "scale": "soft", "id_column": "key", "id_matching": "case", "ignore": ["note"]},
    **{"columns": "a b c", "ids": Path("ids.txt"), "transpose": False, "missing": ["-9"], "encoding": "gbk"},
    **{"task": "regression", "strata": "run", "apart": 0.4, "lines": "2:", "delimiter": "tab", "decimal": ","},
    **{"header": False, "ends": "1,3", "triangle": "upper", "categorical": ["zip"]},
    **{"symmetrize": True, "normalize": True, "threshold": 1.5, "similarity_params": {"width": "2"}},
}
# command -> the function that it calls, and a value other than the default for each option
CALLS = {
    "sweep": (
        "sweep_landmarks",
        STUDY
        | RECIPES
        | {"counts": [3, 8], "n_landmarks": 7, "baselines": True, "class_weight": "balanced", "unlabelled": True},
    ),
    "report": (
        "write_report",
        STUDY
        | RECIPE
        | {"counts": [3, 8], "n_landmarks": 7, "baselines": False, "class_weight": "balanced", "unlabelled": True},
    ),
    "compare": (
        "compare_similarities",
        STUDY | {"n_landmarks": 7, "class_weight": "balanced", "learner": "winnow", "drop_costs": True},
    ),
    "tune": ("tune_similarity", STUDY | {"parameter": "width", "values": [0.5, 2]}),
    "tasks": ("share_landmarks", STUDY | {"counts": [3, 8], "n_landmarks": 7, "n_candidates": 11}),
    "fit": (
        "fit",
        RECIPE | {"n_landmarks": 7, "class_weight": "balanced", "unlabelled": True, "cv": 3, "random_state": 9},
    ),
}
NEEDED = {"compare": ["--similarity=rbf,cosine"], "fit": ["--output=model"]}
TESTED_BY_THEIR_EFFECT = {"file", "files", "as_json", "scheduler", "also"}
OUTPUTS = {"output", "predictions", "landmark_ids", "save_mix"}


class Called(Exception):
    pass


def flags(options):
    for name, value in options.items():
        word = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{word}" if value else f"--no-{word}"
        elif isinstance(value, dict):
            yield from (f"--{word}={key}={own}" for key, own in value.items())
        else:
            yield f"--{word}={','.join(map(str, value)) if isinstance(value, list) else value}"


def options_of(command):
    return {option.name for option in get_command(app).commands[command].params} - TESTED_BY_THEIR_EFFECT - OUTPUTS


@pytest.fixture
def received(run, monkeypatch, tmp_path):
    """What a function of the library is called with, when a command is run."""
    monkeypatch.chdir(tmp_path)

    def received(function, *words):
        takes = signature(getattr(sl, function))

        def record(*arguments, **keywords):
            raise Called(takes.bind(*arguments, **keywords).arguments | keywords)

        monkeypatch.setattr(sl, function, record)
        with pytest.raises(Called) as call:
            run(*words)
        return call.value.args[0]

    return received


@pytest.mark.parametrize("command", CALLS)
def test_a_commands_own_options(received, command):
    function, options = CALLS[command]
    assert options_of(command) == {*options, *LOADING}
    found = received(function, command, RINGS, *NEEDED.get(command, []), *flags(options))
    assert {name: found.get(name) for name in options} == options


@pytest.mark.parametrize("command", ["check", "sweep", "report", "tune", "tasks"])
def test_the_options_of_load(received, command):
    found = received("load", command, RINGS, *flags(LOADING))
    assert {name: found.get(name) for name in LOADING} == LOADING
