"""Models with a chosen number of support vectors, made without training."""

import numpy as np
from scipy import sparse

from kwcore import Polynomial
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Schema
from kwcore.model.model import Model
from kwcore.model.series.decision import SeriesDecisions
from kwcore.svm.dual import Dual, Layout


def model_of(vectors, degree, gamma=None):
    count, width = vectors.shape
    coefficients = np.random.default_rng(1).uniform(0.1, 1, count) * np.where(
        np.arange(count) < count // 2, 1, -1
    )
    dual = Dual.from_layout(Layout(coefficients[None], np.zeros(1), (1, 0), (count // 2, count - count // 2)))
    schema = Schema(tuple(f"x{j + 1}" for j in range(width)), indexed=True, sparse=sparse.issparse(vectors))
    kernel = Polynomial(degree, gamma or 1 / width)
    return Model(
        "c-svc", kernel, schema, Scaler.identity(width), SeriesDecisions(vectors, kernel, dual), (-1, 1)
    )


def dense_model(count, width, degree):
    return model_of(np.random.default_rng(0).normal(size=(count, width)), degree)


def sparse_model(count, width, filled, degree):
    random = np.random.default_rng(0)
    columns = np.concatenate([np.sort(random.choice(width, filled, replace=False)) for _ in range(count)])
    parts = (random.uniform(0.1, 1, count * filled), columns, np.arange(count + 1) * filled)
    return model_of(sparse.csr_array(parts, shape=(count, width)), degree, gamma=1.0)
