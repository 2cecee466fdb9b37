import io
import json
import struct
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from kwcore import InputError, expand
from kwcore.analysis.search.tune import candidate_table
from kwcore.cli.main import main
from kwcore.export import run_files
from kwcore.formats.source import Source
from kwcore.store.archive import MANIFEST
from kwcore.store.blobs import add_blob
from kwcore.store.bundle import import_bundle, read_bundle
from kwcore.store.store import Store
from kwcore.views.shared.scores import run_scores
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from kwcore.workspace.sweeps import Sweeping, start_sweep
from tests.drawing import drawer
from tests.reference import mixed_table
from tests.workspace.conftest import services
from tests.workspace.steps import printed_links, table_file, trained

__all__ = ["services"]


@pytest.fixture(scope="module")
def made(services):
    """The results of a sweep's cell, which was opened as a run."""
    runs = Runs(services, "maker")
    sweeping = start_sweep(
        runs, trained(runs, runs.from_files([table_file(mixed_table())])), {"cost": [0.1, 9]}
    )
    sweeping.job().result()
    run = runs.open(sweeping.open_cell(1).id)
    runs.annotate(run, "A <title>", "気温")
    opened = OpenRun(runs, run, {"sweep": sweeping.record.id})
    run_scores(opened).result()
    return opened


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_bundle_opens_in_an_empty_home_with_the_same_numbers_and_no_fit(made, home):
    content = run_files.bundle_of(made)
    assert made.run.id.encode() not in b"".join(members_of(content).values())
    with closing(Services(Config(home, workers=0))) as elsewhere:
        runs = Runs(elsewhere, "taker")
        link = runs.from_bundle(Source("run.kwrun", content))
        run = runs.open(link["run"])
        assert runs.owns(run)
        assert (runs.entry(run).title, runs.entry(run).note) == ("A <title>", "気温")
        pd.testing.assert_frame_equal(run.data.table, made.run.data.table)
        assert expand(run.model).top(99, "effect").equals(expand(made.model).top(99, "effect"))
        scores = run_scores(OpenRun(runs, run, link))
        assert scores.done()
        assert scores.result().frame().equals(run_scores(made).result().frame())
        sweeping = Sweeping(runs, run, link["sweep"])
        assert sweeping.job() is None
        assert sweeping.so_far().scores.equals(
            Sweeping(made.runs, made.run, made.params["sweep"]).so_far().scores
        )


def test_a_bundle_carries_the_steps_and_the_search_that_chose_its_model(services, home):
    maker, steps = Runs(services, "searcher"), [{"step": "ratio", "of": ["age", "size"]}]
    run = maker.search(maker.from_files([table_file(mixed_table(rows=40))], {"target": "y", "steps": steps}))
    maker.training(run).result()
    here = OpenRun(maker, maker.open(run.id), {})
    with closing(Services(Config(home, workers=0))) as elsewhere:
        runs = Runs(elsewhere, "taker")
        link = runs.from_bundle(Source("run.kwrun", run_files.bundle_of(here)))
        there = OpenRun(runs, runs.open(link["run"]), link)
        assert (there.run.recipe, there.data.steps) == (here.run.recipe, here.data.steps)
        assert candidate_table(there.search()).equals(candidate_table(here.search()))
        assert run_scores(there).result().frame().equals(run_scores(here).result().frame())
        assert (there.model.decision_values(mixed_table()) == here.model.decision_values(mixed_table())).all()


def with_manifest(change):
    def spoil(content):
        members = members_of(content)
        change(manifest := json.loads(members[MANIFEST]), members)
        return zipped(members | {MANIFEST: json.dumps(manifest)})

    return spoil


def with_arrays(write=np.savez, **changes):
    """A model that is well packed and hashed, and wrong inside."""

    def change(manifest, members):
        entry, blobs = manifest["runs"][0], {}
        write(
            buffer := io.BytesIO(), **dict(np.load(io.BytesIO(members[f"blobs/{entry['model']}"]))) | changes
        )
        entry["model"] = add_blob(blobs, buffer.getvalue())
        members[f"blobs/{entry['model']}"] = buffer.getvalue()

    return with_manifest(change)


def declaring_a_gigabyte(content):
    place = content.rindex(b"PK\x01\x02") + 24
    return content[:place] + struct.pack("<I", 10**9) + content[place + 4 :]


SPOILT = {
    "cut short": (lambda content: content[: len(content) // 2], "damaged"),
    "bytes changed": (lambda content: content[:3000] + bytes(20) + content[3020:], "damaged"),
    "too large": (declaring_a_gigabyte, "larger than 500 MB when unpacked"),
    "newer": (with_manifest(lambda manifest, _: manifest.update(format=99)), "newer release"),
    "no run": (with_manifest(lambda manifest, _: manifest.update(runs=[])), "damaged"),
    "title": (with_manifest(lambda manifest, _: manifest["runs"][0].update(title=[1])), "damaged"),
    "search": (
        with_manifest(lambda manifest, _: manifest["runs"][0]["results"].update(search={})),
        "damaged",
    ),
    "cell": (with_manifest(lambda _, members: members.update({"cells/0/1": b"x"})), "damaged"),
    "other content": (
        with_manifest(lambda _, members: members.update({name: b"x" for name in members if "blobs" in name})),
        "not what was saved",
    ),
    "pickle": (with_arrays(vectors=np.array([{}], dtype=object)), "damaged"),
    "narrow vectors": (with_arrays(vectors=np.zeros((3, 2))), "damaged"),
    "packed arrays": (with_arrays(np.savez_compressed), "compressed"),
}


@pytest.mark.parametrize("kind", SPOILT)
def test_a_bad_bundle_is_refused_before_anything_is_stored(made, home, kind):
    (spoil, cause), store = SPOILT[kind], Store(home)
    before = store.database.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        import_bundle(store, read_bundle(Source("run.kwrun", spoil(run_files.bundle_of(made))), "taker"))
    assert store.database.path.read_bytes() == before


def test_the_commands_move_a_run_which_only_the_owners_link_gives_away(
    made, home, monkeypatch, tmp_path, capsys
):
    file = str(tmp_path / "run.kwrun")
    with monkeypatch.context() as first_home:
        first_home.setenv("KERNEL_WEIGHTS_HOME", str(made.runs.services.config.home))
        assert main(["runs", "export", made.run.id, file]) == 0
        assert main(["runs", "export", made.run.id, str(tmp_path / "no" / "folder")]) == 2
    assert main(["runs", "import", file]) == 0
    owners, plain = printed_links(capsys)
    with closing(Services(Config(home, workers=0))) as elsewhere:
        first, second, third = (Runs(elsewhere, name) for name in ("first", "second", "third"))
        for runs, link in ((first, plain), (second, owners), (third, owners)):
            assert not drawer(runs, monkeypatch)("data", **link).error
        assert [runs.owns(runs.open(plain["run"])) for runs in (first, second, third)] == [False, True, False]
        assert Sweeping(second, second.open(plain["run"]), plain["sweep"]).is_own
