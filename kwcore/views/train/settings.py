"""How the model was trained."""

import pandas as pd

from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.views.parts import wording
from kwcore.views.parts.evidence import Instead, overall
from kwcore.views.parts.section import Caution, Note, Section, Table
from kwcore.workspace.open_run import OpenRun


def training_remarks(opened: OpenRun) -> Section:
    yield overall(map(Caution, cautions(opened.model)))
    yield map(Note, training_notes(opened.model, opened.data))


def settings_table(opened: OpenRun) -> Section:
    # Shaping quotes cells, such as the level whose rows are left out.
    every, unshaped = (
        Table(pd.DataFrame({"": facts(opened.run)})) for facts in (wording.facts_of, wording.model_facts)
    )
    yield Instead(every, lambda: overall(unshaped))
