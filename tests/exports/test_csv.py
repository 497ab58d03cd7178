import csv
import io
import os
import shutil
import subprocess

import numpy as np
import pytest

from analysis.errors import PolytractError
from analysis.store.csv_text import csv_chunks, write_csv

UNCHANGED = [
    "@",
    "@@",
    "@U",
    "@:",
    "i@",
    "ʃ",
    "tʃʰ",
    "a,b",
    'a"b',
    "a\nb",
    "r\\",
    "-",
    "nan",
    "#",
    "3",
]
GUARDED = ["=1+1", "+1+1", "-1+1", "@SUM(1,1)", " =1+1", "\t=1+1", '=HYPERLINK("a")', "@A1+1", "NA"]


def text(*tables):
    return b"".join(csv_chunks(tables)).decode("utf-8")


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


@pytest.fixture
def labels(tmp_path):
    path, phones = tmp_path / "labels.csv", UNCHANGED + GUARDED
    count = len(phones)
    x = np.append(np.nan, -0.5 * np.arange(1, count))
    write_csv(path, [{"phone": phones, "x": x, "important": np.arange(count) == 1}])
    return path


def test_pieces_make_one_table_with_typed_fields():
    arrays = {"a": np.array([0.1, np.nan], "f4"), "b": np.array([-3, 10**8]), "c": ["001", None]}
    nothing = {key: values[:0] for key, values in arrays.items()}
    lists = {"a": [1e-12, float("-inf")], "b": [True, np.int16(1)], "c": np.array(["", "ŋ"])}
    assert text(nothing, arrays, lists) == (
        '\ufeffa,b,c\n0.1,-3,"001"\n,100000000,\n1e-12,TRUE,""\n,1,"ŋ"\n'
    )


def test_only_formulas_and_na_gain_an_apostrophe():
    rows = list(csv.reader(io.StringIO(text({"=A1": UNCHANGED + GUARDED})[1:])))
    assert [row[0] for row in rows] == ["'=A1", *UNCHANGED, *(f"'{label}" for label in GUARDED)]


def test_r_reads_it_with_no_options(labels):
    script = (
        "d <- read.csv('labels.csv'); cat(names(d), sapply(d, class), sum(is.na(d)), d$x[2], "
        "d$phone, sep = '|')"
    )
    read = subprocess.run(
        [program("Rscript"), "-e", script],
        cwd=labels.parent,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout.split("|")
    assert read[:8] == ["phone", "x", "important", "character", "numeric", "logical", "1", "-0.5"]
    assert read[8:] == UNCHANGED + [f"'{label}" for label in GUARDED]


def test_a_failed_export_keeps_the_earlier_file(labels):
    before = labels.read_bytes()

    def interrupted():
        yield {"a": [1]}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_csv(labels, interrupted())
    assert labels.read_bytes() == before
    assert list(labels.parent.iterdir()) == [labels]


@pytest.mark.parametrize("name", ["missing/out.csv", "."])
def test_an_unwritable_path_is_named(tmp_path, name):
    with pytest.raises(PolytractError, match=f"Cannot write .*{tmp_path.name}"):
        write_csv(tmp_path / name, [{"a": [1]}])
