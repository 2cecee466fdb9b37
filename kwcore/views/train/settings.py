"""How the model was trained."""

import pandas as pd

from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.views.parts import wording
from kwcore.views.parts.section import Caution, Note, Section, Table
from kwcore.workspace.open_run import OpenRun


def training_remarks(opened: OpenRun) -> Section:
    yield map(Caution, cautions(opened.model))
    yield map(Note, training_notes(opened.model, opened.data))


def settings_table(opened: OpenRun) -> Section:
    yield Table(pd.DataFrame({"": wording.facts_of(opened.run)}))
