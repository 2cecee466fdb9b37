"""Makes the sample of the present store format, bundle and model file: `python -m tests.store.make_sample`.

Run it once for each format, before that is released.
"""

import json
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from kwcore import RBF, Polynomial, save
from kwcore.analysis.validation.costs import Stakes
from kwcore.export import run_files
from kwcore.export.publication.links import publish
from kwcore.export.publication.publishing import publication_of
from kwcore.store.migrations import FORMAT_VERSION
from kwcore.views.interactions.stability import term_stability
from kwcore.views.shared.predictions import held_out_scores
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from kwcore.workspace.stakes import set_stakes
from kwcore.workspace.sweeps import start_sweep
from tests.reference import mixed_table
from tests.worded import mixed
from tests.workspace.steps import polynomial, table_file, trained

STEPS = [{"step": "keep", "of": "size", "low": 35}, {"step": "ratio", "of": ["age", "size"]}]


def make(folder, runs):
    table = mixed_table(rows=70).round(2)
    file = table_file(table.assign(income=np.exp(table["size"] / 5).round()))

    def fitted(run, kernel, **options):
        settings = run.recipe.settings.changed(**options)
        return trained(runs, run, replace(run.recipe, kernel=kernel, settings=settings))

    shaped = runs.from_files([file], {"target": "y", "steps": STEPS})
    prepared = fitted(polynomial(runs, shaped), Polynomial(), unskew=True, relevance=True, probability=True)
    landmarks = fitted(
        polynomial(runs, runs.from_files([file], {"target": "age"})), RBF(), solver="landmarks"
    )
    remarks = runs.from_files([table_file(mixed(70))], {"target": "mood", "types": {"review": "text"}})
    words = fitted(remarks, Polynomial(gamma="scale"))
    curves = trained(runs, shaped)
    amounts = trained(runs, runs.from_files([file], {"target": "age"}))
    set_stakes(OpenRun(runs, curves, {}), Stakes(str(curves.model.classes[0]), miss=5, alarm=1))
    runs.training(searched := runs.search(shaped)).result()
    searched = runs.open(searched.id)

    opened = OpenRun(runs, prepared, {})
    sweeping = start_sweep(runs, prepared, {"cost": [0.1, 9]})
    for job in (held_out_scores(opened), term_stability(opened), sweeping.job()):
        if job:
            job.result()
    runs.annotate(prepared, "A title", "A note")
    publish(runs, prepared, publication_of(OpenRun(runs, prepared, {})))
    (folder / "run.kwrun").write_bytes(run_files.bundle_of(OpenRun(runs, searched, {})))
    save(prepared.model, folder / "model.kwmodel")
    save(amounts.model, folder / "additive.kwmodel")

    shared, sweep = runs.services.links.of_run(prepared.id), sweeping.record.id
    return {
        "links": {
            f"weights?run={shared}": "Weight of each pair",
            f"explore?run={prepared.id}&sweep={sweep}&explore=paths&cell=0&scale=raw": "Weights at C 0.1",
            f"train?run={curves.id}": "cost",
            f"interactions?run={prepared.id}&interactions=own": "What matters",
            f"interactions?run={prepared.id}&interactions=stability": "Largest terms by weight",
            f"explore?run={searched.id}&explore=search": "models tried",
        },
        "decision values": {
            run.id: run.model.decision_values(run.data)[:4].round(12).tolist()
            for run in (prepared, landmarks, words, searched, curves, amounts)
        },
        "files": {"run.kwrun": searched.id, "model.kwmodel": prepared.id, "additive.kwmodel": amounts.id},
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"format_{FORMAT_VERSION}")
    if folder.exists():
        sys.exit(f"{folder} exists. Delete it first, but only if that format is not released.")
    with closing(Services(Config(folder, workers=1))) as services:
        expected = make(folder, Runs(services, "sample visitor"))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")
