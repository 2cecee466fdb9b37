"""The browser keeps a control's label, which can change while the choice behind it stays."""

from playwright.sync_api import expect


def sweep_over_cost(tab, values):
    tab.enter("Values of C", values)
    tab.settle()
    tab.press("Run the sweep")
    tab.settle()
    tab.sees("that score is optimistic")
    tab.settle()


def test_a_cell_opens_on_a_click_and_a_control_shows_the_present_label_of_its_choice(owner_at):
    tab = owner_at("explore", "gapminder")
    tab.choose("And", "nothing else")
    sweep_over_cost(tab, "0.001, 0.1")
    cell, colour = (tab.page.get_by_role("combobox", name=name) for name in ("Click a cell", "Colour by"))
    expect(cell).to_have_value("C 0.1")

    before = tab.link
    tab.click_cell("grid", 0, 0)
    tab.plot("heatmap")
    tab.sees("C 0.001")
    tab.page.go_back()
    tab.plot("grid")
    assert tab.link == before

    tab.choose("Score", "Mean absolute error")
    expect(colour).to_have_value("Mean absolute error")

    tab.page.get_by_text("Another sweep").click()
    tab.choose("And", "nothing else")
    sweep_over_cost(tab, "0.002, 0.2")
    expect(cell).to_have_value("C 0.2")

    tab.switch("Weight paths")
    tab.press("Earlier sweep")
    # As a list, since the slider that is being replaced may still be there for a moment.
    expect(tab.page.get_by_test_id("stSliderThumbValue")).to_have_text(["0.1"])


def test_a_click_on_a_pair_of_words_shows_its_sentences(server, visit):
    tab = visit(server.url)
    tab.press("Generated reviews")
    tab.sees("Solid pairs were found")
    tab.settle()
    assert set(tab.chart("word-pairs")["labels"][:2]) == {"bad × not", "good × not"}
    tab.click_cell("word-pairs", 0.1, tab.chart("word-pairs")["labels"].index("bad × not"))
    tab.sees("was not bad")
    assert tab.params["word"] == "bad × not"
