"""ComBat, as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from radiogenomics.stats.site_effects import estimate_site_effects


class ComBat(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Removes each site's shift and scale from the features, with neuroCombat's values. It never reads y.

    Pass each sample's site as `sites` to `fit` and `transform`. Samples are left as they are if their site
    is not given, was not seen, or had under three samples.

    Parameters
    ----------
    keep : sequence of int
        Columns to leave alone.

    Attributes
    ----------
    effects_ : SiteEffects

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(40, 5)) + np.repeat([[0], [3]], 20, axis=0)
    >>> adjusted = rg.ComBat().fit_transform(X, sites=["a"] * 20 + ["b"] * 20)
    >>> bool(abs(adjusted[:20].mean() - adjusted[20:].mean()) < 0.3)
    True
    """

    def __init__(self, keep: Any = ()) -> None:
        self.keep = keep

    def fit(self, X: Any, y: Any = None, sites: Any = None) -> Self:
        """This transformer, with each site's effects estimated."""
        X = validate_data(self, X, dtype=np.float64)
        adjust = np.ones(X.shape[1], dtype=bool)
        adjust[list(self.keep)] = False
        self.effects_ = estimate_site_effects(X, _site_names(X, sites), adjust)
        return self

    def transform(self, X: Any, sites: Any = None) -> np.ndarray:
        """The features without their sites' effects."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.effects_.remove(X, _site_names(X, sites))

    def fit_transform(self, X: Any, y: Any = None, sites: Any = None) -> np.ndarray:
        return self.fit(X, sites=sites).transform(X, sites)


def _site_names(X: np.ndarray, sites: Any) -> np.ndarray:
    check_consistent_length(X, sites)
    return np.full(len(X), "") if sites is None else np.asarray(sites, dtype=str)
