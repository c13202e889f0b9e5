import numpy as np
import pandas as pd
import pytest

from betastar.errors import InputError
from betastar.readers.series import read_series
from betastar.readers.series.series import SeriesOptions

PUMP = "t,label,score\n1,0,0.1\n2,1,0.9\n4,0,0.3\n"
CALM = "t,label,score\n1,0,0.2\n2,0,0.2\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(files, sources=None, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        sources = sources or list(dict.fromkeys(name.split("/")[0] for name in files))
        return read_series(None, sources, SeriesOptions(**{"time": "t"} | options)).series

    return read


def scores(found):
    return {series.name: {name: row.tolist() for name, row in series.scores.items()} for series in found}


def test_a_file_is_a_series(read):
    found = read({"pump.csv": PUMP, "calm.csv": CALM})
    assert scores(found) == {"pump": {"score": [0.1, 0.9, 0.3]}, "calm": {"score": [0.2, 0.2]}}


@pytest.mark.parametrize(("chosen", "name"), [("lstm", "lstm"), ("anomaly_score", "week2")])
def test_a_method_chosen_from_one_folder_keeps_a_name_of_its_own(read, chosen, name):
    (found,) = read(
        {"week2/pump.csv": "t,label,lstm,anomaly_score\n1,0,0.1,0.2\n2,1,0.9,0.8\n"}, methods=chosen
    )
    assert list(found.scores) == [name]


def test_a_folder_is_a_method_whose_name_may_start_its_files(read):
    files = {"ash/wet/ash_pump.csv": PUMP, "ash/ash_standard_scores.csv": "a,b\n1,2\n", "ash/.hidden.csv": ""}
    (found,) = read(files | {"elm/wet/pump.csv": PUMP.replace("0.9", "0.8")}, by="folder")
    assert scores([found]) == {"wet/pump": {"ash": [0.1, 0.9, 0.3], "elm": [0.1, 0.8, 0.3]}}
    assert found.group == {"folder": "wet"}


def test_files_that_share_no_method_are_one_series(read):
    found = read({"ash.csv": PUMP.replace("score", "ash"), "elm.csv": PUMP.replace("score", "elm")})
    assert [list(series.scores) for series in found] == [["ash", "elm"]]


def test_a_column_tells_series_apart(read):
    text = "unit,site,t,label,score\na,x,1,0,0.1\nb,y,1,1,0.2\na,x,2,1,0.3\n"
    found = read({"all.csv": text}, series="unit", cluster="site")
    assert scores(found) == {"all, a": {"score": [0.1, 0.3]}, "all, b": {"score": [0.2]}}
    assert [series.cluster for series in found] == ["x", "y"]


def test_a_truth_apart_is_joined_by_time(read):
    files = {"truth/a.csv": "t,label\n1,0\n2,1\n", "ash/a.csv": "t,score\n2,0.9\n1,0.1\n"}
    assert scores(read(files, ["ash"], truth_file="truth")) == {"a": {"ash": [0.1, 0.9]}}
    files = {"truth.txt": "0\n1\n", "ash.txt": "0.1\n0.9\n", "elm.txt": "0.3\n0.2\n"}
    found = read(files, ["ash.txt", "elm.txt"], truth_file="truth.txt", time=None)
    assert scores(found) == {"truth": {"ash": [0.1, 0.9], "elm": [0.3, 0.2]}}


def timed(times):
    return {"a.csv": "timestamp;label;score\n" + "".join(f"{time};1;0.5\n" for time in times)}


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-13 11:59:00", "2024-03-13 12:00:30"],
        ["2024-03-13T11:59:00.5Z", "2024-03-13T12:00:30.5Z"],
        ["2024-10-27T02:59:00+02:00", "2024-10-27T02:00:30+01:00"],
        ["2024/03/13 11:59:00", "2024/03/13 12:00:30"],
        ["13.03.2024 11:59:00", "13.03.2024 12:00:30"],
        ["3/13/2024 11:59:00 AM", "3/13/2024 12:00:30 PM"],
        ["1/2/2024 9:59:00", "1/2/2024 10:00:30"],
        ["2 Mar 2024 11:59:00", "2 Mar 2024 12:00:30"],
        ["March 2, 2024 11:59:00", "March 2, 2024 12:00:30"],
        ["3/13/24 11:59:00", "3/13/24 12:00:30"],
        ["11:59:00 am", "12:00:30 pm"],
        ["11:59:00", "12:00:30"],
        ["0,5", "90,5"],
        ["1e-99", "90"],
    ],
)
def test_times_as_people_write_them(read, times):
    (found,) = read(timed(times), time=None)
    assert np.diff(found.times.values).tolist() == [90]


@pytest.mark.parametrize(
    ("times", "days"),
    [
        (["24-03-01", "24-03-03"], {"%y-%m-%d": 2, "%d-%m-%y": 730}),
        (
            ["01/02/24 9:00", "01/03/24 9:00"],
            {"%y/%m/%d %H:%M": 28, "%d/%m/%y %H:%M": 29, "%m/%d/%y %H:%M": 1},
        ),
        (
            ["1.2.2024 9:00:00.5", "1.3.2024 9:00:00.5"],
            {"%d.%m.%Y %H:%M:%S.%f": 29, "%m.%d.%Y %H:%M:%S.%f": 1},
        ),
        (["31/03/24", "01/04/24"], {"%d/%m/%y": 1}),
        # As days and months these are out of order, which is no reason to take them for months and days.
        (["01/03/2024", "02/01/2024"], {"%m/%d/%Y": 29}),
        ([20240131, 20240201], {"%Y%m%d": 1, "number": 70 / 86_400}),
        ([2024013123, 2024020123], {"%Y%m%d%H": 1, "number": 7000 / 86_400}),
    ],
)
def test_each_reading_of_a_date_is_an_answer(read, times, days):
    with pytest.raises(InputError, match=r"row 3: .* more than one way") as stop:
        read(timed(times), time=None)
    assert stop.value.answers == [{"time_format": form} for form in days]
    for form, step in days.items():
        (found,) = read(timed(times), time=None, time_format=form)
        assert np.diff(found.times.values) == pytest.approx([step * 86_400])


@pytest.mark.parametrize(
    ("times", "pattern", "step"),
    [
        ([20240131, 20240132], None, 1),
        ([1700000000, 1700000060], None, 60),
        (["01-Mar-24", "02-Mar-24"], None, 86_400),
        (["31/03/2024", "01/04/2024"], None, 86_400),
        (["2024-01", "2024-02"], "%Y-%m", 31 * 86_400),
        (["59:58.5", "59:59.25"], "%M:%S.%f", 0.75),
        (["day 2024.059", "day 2024.061"], "day %Y.%j", 2 * 86_400),
        (["1/2/24 1:00 +0100", "1/2/24 1:00 +0000"], "%d/%m/%y %H:%M %z", 3600),
    ],
)
def test_times_with_one_reading(read, times, pattern, step):
    (found,) = read(timed(times), time=None, time_format=pattern)
    assert np.diff(found.times.values).tolist() == [step]


@pytest.mark.parametrize(
    ("pattern", "row"), [("%y-%m-%d", 3), ("%Y-%m-%d", 2), ("%Q", 2), ("%d%d", 2), ("number", 2)]
)
def test_times_that_do_not_fit_the_pattern(read, pattern, row):
    with pytest.raises(InputError, match=f"row {row}: .* cannot be read as a time"):
        read(timed(["24-03-01", "24-02-31"]), time=None, time_format=pattern)


@pytest.mark.parametrize(
    ("other", "answer"),
    [
        ("time,label,a,b\n2,1,0.5,0.4\n1,0,0.1,0.2\n", "--time none"),
        ("time,label,a,b\n2024-01-01,1,0.5,0.4\n2024-01-02,0,0.1,0.2\n", "--time none"),
        ("time,label,a\n1,1,0.5\n2,0,0.1\n", "--method a"),
    ],
)
def test_answers(cli, tmp_path, other, answer):
    (tmp_path / "x.csv").write_text("time,label,a,b\n1,1,0.5,0.4\n2,0,0.1,0.2\n")
    (tmp_path / "y.csv").write_text(other)
    call = "events", tmp_path / "x.csv", tmp_path / "y.csv"
    assert cli.answers(*call) == [answer.split()]
    assert "time" not in [scorer["method"] for scorer in cli.json(*call, *answer.split())["scorers"]]


@pytest.mark.parametrize(("rows", "probation"), [(6, 0), (1539, 230), (5007, 750)])
def test_nab_leaves_out_the_probation(read, rows, probation):
    lines = (f"{row % 9},3.5,{row / 8},0.1,{row % 2},0.0\n" for row in range(rows))
    files = {
        "htm/htm_cpu.csv": "timestamp,value,anomaly_score,raw_score,label,S(t)_standard\n" + "".join(lines)
    }
    (found,) = read(files, time=None, convention="nab")
    assert scores([found]) == {"cpu": {"htm": [row / 8 for row in range(probation, rows)]}}
    assert (found.first_step, found.moment(0)) == (probation, f"row {probation + 2}")


def test_each_series_of_an_array_has_its_probation():
    rows = np.arange(60)
    found = read_series(rows % 2, rows / 2, SeriesOptions(series=rows // 40, convention="nab"))
    assert [len(series.truth) for series in found.series] == [34, 17]


def test_a_frame_with_dates():
    frame = pd.DataFrame(
        {"time": pd.date_range("2024", periods=2, freq="h"), "label": [0, 1], "m": [0.1, 0.2]}
    )
    (found,) = read_series(None, frame, SeriesOptions()).series
    assert np.diff(found.times.values).tolist() == [3600]


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        (
            {"a.csv": PUMP.replace("4,", "0,")},
            {},
            'a.csv, column "t", row 4: Time runs backwards, from 2 to 0',
        ),
        (timed(["2024-01-02", "2024-01-01"]), {"time": None}, "row 3: Time runs backwards"),
        (timed(["2024-01-02", "soon"]), {"time": None}, 'row 3: "soon" cannot be read as a time'),
        (timed(["01/02/2024", "01/03/2024"]), {"time": None}, "more than one way"),
        (
            {"a/s.csv": PUMP, "b/s.csv": PUMP.replace("4,0", "4,1")},
            {},
            "b/s.csv, .* row 4: The truth differs",
        ),
        ({"a/s.csv": PUMP, "b/s.csv": PUMP.replace("4,0", "5,0")}, {}, "b/s.csv, .* row 4: The time is 5"),
        ({"a/s.csv": PUMP, "b/s.csv": CALM}, {}, "b/s.csv, .* It has 2 rows"),
        ({"a/s.csv": PUMP, "a/t.csv": CALM, "b/s.csv": PUMP}, {}, "a/t.csv: There is no file .* in b"),
        (
            {"a.csv": PUMP, "b.csv": "t,label,score,svm_prob\n1,0,0.1,0.2\n2,1,0.5,0.6\n"},
            {},
            "b.csv: Its methods are",
        ),
        ({"a.csv": PUMP, "b/s.csv": PUMP}, {}, "b is a folder, among files"),
        ({"a/notes.md": ""}, {}, "no folder of tables"),
        ({"a.csv": PUMP}, {"by": "t", "time": None}, "row 3: It changes .* within a series"),
    ],
)
def test_bad_input(read, files, options, words):
    with pytest.raises(InputError, match=words):
        read(files, **options)


def test_too_many_series_are_refused():
    rows = np.arange(100_001)
    with pytest.raises(InputError, match="100,001 series, and the limit is 100,000"):
        read_series(rows % 2, rows / 2, SeriesOptions(series=rows))
