"""Which kernel and parameters, how good is the model, and what is its φ?"""

import streamlit as st

from kwcore.analysis.effects.boundary import has_plane
from kwcore.data.raw_table import counted
from kwcore.export.libsvm_files import svm_train_options
from kwcore.figures import fit, latex
from kwcore.sentences import words
from kwcore.workspace.sections import train
from pages.parts import charts, current, navigation, parameters, scores, sections, text, waiting

navigation.guard()
run = current.run()
parameters.sidebar(run)
results = current.results(run)
model = results.model

with st.container():
    sections.show(train.scores(results), train.training(results))

if has_plane(model):
    current.class_choice(results)
    if boundary := waiting.ready(results.boundary(), "Drawing the boundary"):
        charts.show(
            fit.boundary_chart(boundary, results.sides, results.classes, model.task == "regression"),
            "boundary",
            width=720,
        )

st.subheader("The kernel, written out", anchor=False)
st.latex(latex.kernel_formula(model.kernel))
st.latex(latex.map_formula(model.kernel, len(model.features)))
named = " and ".join(f"x{'₁₂'[place]} is {words.mark(name)}" for place, name in enumerate(model.features[:2]))
text.notes(
    [
        f"The kernel maps a row x to φ(x), a list of products of its features; {named}, as scaled.",
        "The model is linear in φ(x), "
        f"and its {counted(model.vectors.shape[0], 'support vector')} add up to the weights.",
    ]
)
if model.settings is not None:
    st.code(f"svm-train {svm_train_options(model, results.data)}", language=None, wrap_lines=True)
    st.caption("The same fit with LIBSVM's own program, on the scaled rows. Share has the files.")

st.subheader("A test set", anchor=False)
scores.second_file(results, "Rows that the model has not seen, with their answers")
