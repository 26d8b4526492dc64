"""simlearn metadata"""

import simlearn as sl
from simlearn.cli.output import print_json, print_notes, print_table, say
from simlearn.cli.shared import File, Json, Loading, Study, with_study_options


@with_study_options
def metadata(loading: Loading, study: Study, file: File, as_json: Json = False) -> None:
    """Rank the other columns of the labels file, such as batch or age, by how well the similarity tells each."""
    from simlearn.studies.metadata import MAIN_COLUMNS

    data = sl.load(file, **loading)
    with study.running(data) as shared:
        result = sl.rank_metadata(data, **shared)
    if as_json:
        return print_json(result.to_dict())
    say(result.summary, "bold")
    print_table(result.table[list(MAIN_COLUMNS)])
    return print_notes(result.notes)
