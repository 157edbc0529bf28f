"""The statistics of an assisted set's pictures, as `items.measuring` stored them."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from facemash.db import db
from facemash.db.models import ImageFeatures, Item
from facemash.feature_names import FEATURES, STORED_AS
from facemash.services.sets import PictureSet


def load(picture_set: PictureSet, contender_ids: NDArray[np.int64]) -> NDArray[np.float64] | None:
    """A row for each contender, NaN until it is measured; None if the set is not assisted.

    Call in the snapshot that gave `contender_ids`.
    """
    if not picture_set.is_assisted:
        return None
    query = select(Item.contender_id, ImageFeatures.qualities).join(ImageFeatures)
    rows = db.session.execute(
        query.where(Item.set_id == picture_set.id, ImageFeatures.public_id == Item.public_id)
    ).all()
    features = np.full((len(contender_ids), len(FEATURES)), np.nan)
    measured = np.frombuffer(b"".join(row.qualities for row in rows), STORED_AS)
    places = np.searchsorted(contender_ids, [row.contender_id for row in rows])
    features[places] = measured.reshape(-1, features.shape[1])
    return features
