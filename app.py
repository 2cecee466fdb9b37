"""Kernel Weights. Start it with `kernel-weights` or `streamlit run app.py`."""

import streamlit as st

from pages.parts import frame, navigation

st.set_page_config(page_title="Kernel Weights", page_icon="🟪", layout="wide")
frame.show(navigation.enter())
