import bz2
import gzip
import io
import lzma
import pickle
import zlib

import pytest

from kwcore.errors import InputError
from kwcore.formats import limits, source
from kwcore.formats.source import Source, decode, is_model, load
from kwcore.formats.tables.data_file import read_data
from tests.formats.reading import cells, read

TABLE = b"a,y\n1.5,0\n2.5,1\n"
MODEL = (
    "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 2\nlabel 1 0\nSV\n0.5 1:3\n-0.5 1:1\n"
)


def test_an_upload_reads_the_same_twice():
    upload = io.BytesIO(TABLE)
    upload.name = "folder/sales.csv"
    first, second = read_data(upload), read_data(upload)
    assert cells(first) == cells(second) == {"a": [1.5, 2.5], "y": [0, 1]}
    assert first.name == "sales.csv"


@pytest.mark.parametrize("packing", [gzip, bz2, lzma])
def test_packed_files_are_told_by_content(tmp_path, packing):
    path = tmp_path / "table.csv"
    path.write_bytes(packing.compress(TABLE))
    assert load(path) == load(str(path)) == Source("table.csv", TABLE)
    with pytest.raises(InputError, match="cut short"):
        read(packing.compress(TABLE)[:-9])


def test_what_is_no_file_is_refused(tmp_path):
    (tmp_path / "blank").write_text(" \n")
    for given, cause in [
        (tmp_path / "absent", "no file"),
        (tmp_path, "folder"),
        (tmp_path / "blank", "empty"),
        (io.StringIO("a"), "binary"),
        (3, "not a file"),
    ]:
        with pytest.raises(InputError, match=cause):
            load(given)


def test_limits(monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="larger than"):
        load(io.BytesIO(b"1" * 1001))
    with pytest.raises(InputError, match="when unpacked"):
        read(gzip.compress(b"1" * 1001))
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    monkeypatch.setattr(limits, "MAX_COLUMNS", 3)
    for content, what in [("1,2\n" * 6, "6 rows"), ("1 1:2\n" * 6, "6 rows"), ("1,2,3,4\n", "4 columns")]:
        with pytest.raises(InputError, match=what):
            read(content)


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("気温,売上\n20,100\n30,180\n", "cp932 utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32"),
        ("sex,y\n男,1\n", "cp932"),
        ("나이,소득,도시\n20,100,서울\n30,180,부산\n", "cp949"),
        ("température,Größe\n1,2\n", "cp1252"),
        ("temp °C,price £,créé,määrä\n1,2,3,4\n", "cp1252"),
        ("name,price €\nO’Brien,2\n", "cp1252"),
        ("t (°C),µm,área,coração\n1,2,3,4\n", "cp1252"),
        ("температура,продажи,город\n20,100,Москва\n30,180,Казань\n", "cp1251"),
        ("年龄,收入,城市,是否购买\n20,100,北京,是\n30,180,上海,否\n", "gb18030"),
    ],
)
def test_encodings_are_guessed(text, encodings):
    for encoding in encodings.split():
        assert decode(Source("file", text.encode(encoding)))[0] == text, encoding


def test_a_chosen_encoding_is_used_or_refused():
    file = Source("file", "a\nŁódź\n".encode("cp1250"))
    assert decode(file, "cp1250") == ("a\nŁódź\n", "cp1250")
    with pytest.raises(InputError, match="line 2"):
        decode(file, "utf-8")
    for wrong in ("klingon", "hex"):
        with pytest.raises(InputError, match="no text encoding"):
            decode(file, wrong)


def test_zero_bytes_are_padding_after_a_word_and_damage_elsewhere():
    assert cells(read(b"c,y\nred\0\0,1\nblue,2\n"))["c"] == ["red", "blue"]
    assert cells(read("y,c\0\n1,Köln\0\n2,Ayr\n".encode()))["c"] == ["Köln", "Ayr"]
    with pytest.raises(InputError, match="damaged"):
        read(b"a,y\n1,2\n3\0\0\0\0,6\n7,8\n")


@pytest.mark.parametrize(
    "content",
    [
        MODEL.encode(),
        MODEL.encode("utf-16"),
        ("# note\n" + MODEL).encode("utf-8-sig"),
        MODEL[:14].encode(),
        MODEL[15:].encode(),
        b"solver_type L2R_LR\nnr_class 2\n",
        b"SVM-light Version V6.02\n0 # kernel type\n",
    ],
)
def test_models_are_told_by_content(content):
    assert is_model(Source("data.csv", content))
    with pytest.raises(InputError, match="model, not data"):
        read(content)


@pytest.mark.parametrize(
    "text", ["1 1:2\n", "svm_type,kernel_type\nc_svc,rbf\n", "kernel_type score\nrbf 1\n"]
)
def test_data_is_no_model(text):
    assert not is_model(Source("x.model", text.encode()))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"7z\xbc\xaf\x27\x1c", "archive"),
        (pickle.dumps(Source("a", b""), 0), "pickle"),
        (zlib.compress(pickle.dumps([1]), 3), "joblib"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3", mtime=0), "R data.*write.csv"),
        (gzip.compress(b"X\n\0\0\0\3\0\4", mtime=0), "R data"),
        (b"\xac\xed\0\5sr\0\x1eweka.classifiers.functions.SMO", "Weka model"),
        (pickle.dumps({"a": 1}), "pickle"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b"x\n-1 1\n1 0 20\n3 10 30\n", "range file"),
        (b"y\n0 1\n3 9\nx\n-1 1\n1 0 20\n", "range file"),
        (bytes(range(256)), "damaged"),
    ],
)
def test_other_files_are_named_for_what_they_are(content, kind):
    with pytest.raises(InputError, match=kind):
        read(content)
