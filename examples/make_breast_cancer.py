"""Write breast_cancer.csv: out-of-fold scores of two models. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# With all 30 features both curves hug the corner, and show little.
FEATURES = ["mean radius", "mean texture", "mean smoothness"]

data = load_breast_cancer()
features = data.data[:, [list(data.feature_names).index(name) for name in FEATURES]]
malignant = (data.target_names[data.target] == "malignant").astype(int)

splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(features, malignant))
fold = np.empty(len(malignant), dtype=int)
for number, (_, held_out) in enumerate(splits, 1):
    fold[held_out] = number

models = {
    "score_logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "score_bayes": GaussianNB(),
}
scores = {
    name: cross_val_predict(model, features, malignant, cv=splits, method="predict_proba")[:, 1]
    for name, model in models.items()
}
table = pl.DataFrame({"fold": fold, "malignant": malignant, **scores}).with_row_index("id", 1)
table.write_csv(Path(__file__).with_name("breast_cancer.csv"))
