"""New items to try a model on."""

import pandas as pd

from simlearn.data import Dataset
from simlearn.model.model import Model, inputs_of
from simlearn.model.new_items import example_of


def example_items(data: Dataset, model: Model) -> dict[str, pd.DataFrame]:
    """Copies of a few training items, laid out as new items must be. They show the form, not the accuracy.

    Parameters
    ----------
    data : Dataset
        From `load`.
    model : Model
        Fitted to `data`.

    Returns
    -------
    dict of DataFrame
        A table for each input of the model, by the name of its similarity. `Model.predict` takes the dict as it is.

    Examples
    --------
    >>> import simlearn as sl
    >>> data = sl.load(sl.sample_file("rings.csv"))
    >>> model = sl.fit(data, n_landmarks=5)
    >>> len(model.predict(sl.example_items(data, model)))
    5
    """
    return {name: example_of(data.parts[name], model.landmark_ids) for name in inputs_of(model)}
