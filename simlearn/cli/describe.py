"""simlearn inspect and simlearn choices"""

from simlearn.cli.data_options import with_data_options
from simlearn.cli.output import print_json, print_notes, print_table
from simlearn.cli.shared import File, Json, Loading


@with_data_options
def inspect(loading: Loading, file: File, as_json: Json = False) -> None:
    """Show how a file is read, and why. It needs no labels."""
    from simlearn.data.loading import inspect_file

    reading = inspect_file(file, **loading)
    if as_json:
        return print_json(reading.to_dict())
    print_table(reading.to_frame())
    return print_notes(reading.notes)


def choices() -> None:
    """List the file forms, similarities, probes, samplers, transfers, learners and losses."""
    import pandas as pd

    from simlearn.io import READERS
    from simlearn.learn.learners import LEARNERS
    from simlearn.learn.samplers import SAMPLERS
    from simlearn.learn.transfers import TRANSFERS
    from simlearn.similarities import SIMILARITIES
    from simlearn.studies.goodness.probes import PROBES
    from simlearn.theory.pairs import LOSSES

    for registry in (READERS, SIMILARITIES, PROBES, SAMPLERS, TRANSFERS, LEARNERS, LOSSES):
        entries = [(entry.name, entry.description) for entry in registry]
        print_table(pd.DataFrame(entries, columns=[registry.what, ""]))
