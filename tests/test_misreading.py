"""Files that would give a plausible but wrong result if taken at face value."""

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from test_reading import FRAME, HEADER, LINES, assert_clean, text_of

import zellner as zn
from zellner.reading import chunks
from zellner.reading.table import Block
from zellner.reading.totals import rows_from_totals

SUMS = ",".join(f"{total:.2f}" for total in FRAME.iloc[:, :3].sum())


@pytest.mark.parametrize(
    "ending",
    [
        ["", SUMS + ","],
        [SUMS + ",Alle zusammen"],
        [SUMS + ",All", "24,24,24,N", "", "Source: us"],
        ["N,24,24,", "Mean,5,40,", "SD,1,9,", "Min,1,20,", "Max,9,60,"],
    ],
)
def test_summary_rows_are_left_out_whatever_their_label(saved, ending):
    path = saved(text_of(HEADER, *LINES, *ending))
    assert [note[:20] for note in assert_clean(path).notes] == ["Left out as a footer"]
    assert_clean(zn.read(path))


def test_rows_that_only_resemble_a_summary_stay(saved):
    assert len(zn.read(saved(text_of("name,a,b", "Al,1,0", "Bo,0,1", "Cy,0,0", "Di,0,0", "Max,1,1")))) == 5


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_skewed_counts_are_not_taken_for_totals(columns):
    tables = np.random.default_rng(0).negative_binomial(0.3, 0.1, (2000, columns, 12)).astype(float)
    assert not any(rows_from_totals(Block(dict(zip("abc", table, strict=False)), 12)) for table in tables)


def test_totals_under_a_long_table_are_refused(saved, monkeypatch):
    monkeypatch.setattr(chunks, "_HEAD_BYTES", 2000)
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 9000)
    table = oracle.random_table(0, 900, 2) + 10
    path = saved(pd.concat([table, table.sum().to_frame().T]).to_csv(index=False))
    with pytest.raises(zn.DataError, match="as totals would"):
        zn.read(path)
    assert len(zn.read(path, footer=1)) == 900


def test_units_and_questions_under_the_header(saved):
    assert_clean(saved(text_of(HEADER, "points,mg,,", *LINES)))
    assert_clean(saved(text_of(HEADER, "Your score?,What dose?,How old?,Where?", "{Q1},{Q2},{Q3},{Q4}", *LINES)))


def test_what_could_be_misread_is_settled_or_refused(saved):
    assert list(zn.read(saved(text_of('"state","y"', '"CA",1', "NA,2", '"NY",3'))).state.isna()) == [False, True, False]
    with pytest.raises(zn.DataError, match="could be 1200"):
        zn.read(saved(text_of("pay\ty", "850\t1", "1.200\t2", "950\t3")))
    with pytest.raises(zn.DataError, match=r"'250\.1' and '250\.10' are the same number"):
        zn.fit("y ~ factor(icd)", saved(text_of("icd,y", "250.1,1", "250.10,2", "250.2,4", "250.2,3")))
    with pytest.raises(zn.OptionError, match="one by one"):
        zn.read(FRAME, missing="9,99")


@pytest.mark.parametrize("name", ["PatientID", "ResponseId", "ID_number", "X"])
def test_row_numbers_under_usual_names(name):
    assert_clean(pd.concat([pd.Series(range(1, 25), name=name), FRAME], axis=1))


def test_missing_codes_reach_value_labels_and_new_rows(tmp_path, command):
    table = FRAME.assign(site=np.resize([1.0, 2.0, 9.0], 24))
    labels = {"site": {1: "here", 2: "there", 9: "refused"}}
    pyreadstat.write_sav(table, path := str(tmp_path / "data.sav"), variable_value_labels=labels)
    assert list(zn.read(path, missing=9).site.cat.categories) == ["here", "there"]
    assert list(zn.read(path, codes="site").site) == list(table.site)
    predicted = zn.fit("score ~ site", zn.scan(path, missing=9)).predict(path)
    assert list(predicted["mean"].isna()) == list(table.site == 9)
    expected = zn.compare("score ~ site", table).predict(table)
    pd.testing.assert_frame_equal(zn.compare("score ~ site", zn.scan(path, codes="site")).predict(path), expected)
    assert command("predict", path, "score ~ site", path, "--codes", "site")[1] == expected.to_csv(index=False)


def test_partitioned_parquet_and_wide_integers(tmp_path):
    FRAME.to_parquet(tmp_path / "parts", partition_cols=["site"])
    assert_clean(tmp_path / "parts")
    assert_clean(pl.from_pandas(FRAME).cast({"age": pl.Int128}))


def test_outputs_are_what_their_names_say(command, tmp_path):
    assert command("simulate", "--output", tmp_path / "rows.tsv")[0] == 0
    assert (tmp_path / "rows.tsv").read_text().startswith("y\tx1")
    assert "End its name in .csv" in command("simulate", "--output", tmp_path / "rows.xlsx")[2]
    twice = ["--export", tmp_path / "o.csv", "--save-draws", tmp_path / "o.csv"]
    assert "same name" in command("compare", tmp_path / "rows.tsv", "y ~ .", *twice)[2]
