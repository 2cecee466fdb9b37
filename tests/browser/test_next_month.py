from tests.months import of_spend


def test_next_months_file_is_mapped_scored_and_repeated(owner_at, tmp_path):
    of_spend(0, 250).to_csv(tmp_path / "march.csv", index=False)
    of_spend(1, 250, plan=-1).rename(columns={"age": "years"}).to_csv(tmp_path / "april.csv", index=False)
    tab = owner_at("", tmp_path / "march.csv")
    tab.sees("has 250 rows")
    march = tab.params["run"]
    tab.upload(tmp_path / "april.csv")
    tab.press("Score it")
    tab.sees("april.csv has no column 'age'")
    tab.choose("What has become of", "It is now 'years'")
    tab.sees("The model does worse")
    assert tab.params["run"] == march

    tab.press("Repeat it")
    assert tab.chart("changed-curves")["title"] == "The effect of plan has changed"
    assert (tab.params["other"], tab.faults()) == (march, [])
