"""Tables with a row for each method, case and class."""

import numpy as np
import pytest

import betastar

CASES = "ward,scan,method,tp,fp,fn // p,x,a,3,1,1 // p,y,a,0,0,2 // q,z,a,1,0,0 // p,x,b,4,0,0 // p,y,b,1,5,1"
WHOLE = f"{CASES} // q,z,b,0,0,1"


def test_cases_and_their_clusters(read):
    table = read(f"{WHOLE} // ,Total,a,4,1,3 // ,Total,b,5,5,2", case="scan", cluster="ward")
    assert (table.methods, table.cases, table.clusters.tolist()) == (("a", "b"), ("x", "y", "z"), [0, 0, 1])
    assert table.outcomes.by_case().tp.tolist() == [[3, 4], [0, 1], [1, 0]]


def test_a_method_that_lacks_a_case(read, refusal):
    assert '"b" has no row for the case "z"' in refusal(CASES, case="scan")
    assert "--where 'method!=b'" in refusal(CASES, case="scan")
    assert read(CASES, case="scan", where={"method!": "b"}).methods == ("a",)


def test_a_case_that_is_called_like_a_summary(readings):
    found = readings(WHOLE.replace("z", "max").replace("y", "all"), case="scan")
    assert (found["keep"].cases, found["where"].cases) == (("x", "all", "max"), ("x",))


def test_classes_without_cases(read):
    table = read(WHOLE, class_column="scan")
    assert (table.classes, table.case_noun) == (("x", "y", "z"), None)


def test_rates_are_no_counts(refusal):
    assert "--by" in refusal("method,scan,p,r // a,x,.9,.5", case="scan")


def test_each_unit_is_a_table(read):
    tables = read("unit,image,method,tp,fp,fn,tn // image,x,a,1,0,0,0 // defect,x,a,2,1,1,", case="image")
    assert [own.outcomes.by_class().tp.item() for own in tables.values()] == [1, 2]


@pytest.mark.parametrize("average", ["micro", "macro", "samples"])
def test_written_counts_give_the_same_result(tmp_path, average):
    rng = np.random.default_rng(0)
    case, class_, method = np.indices((20, 3, 4)).reshape(3, -1)
    counts = dict(zip(("tp", "fp", "fn"), rng.integers(0, 9, (3, len(case))), strict=True))
    table = betastar.CountTable.from_counts(
        method=method, case=case, class_=class_, cluster=case // 2, **counts
    )
    (path := tmp_path / "counts.csv").write_text(betastar.render(table, "csv"))
    first = betastar.rank(table, average=average, resamples=50)
    again = betastar.rank(
        path, case="case", class_column="class", cluster="cluster", average=average, resamples=50
    )
    assert betastar.render(again, "csv") == betastar.render(first, "csv")


def test_a_class_with_positives_needs_a_row_for_every_method(read, readings):
    table = "m,scan,class,tp,fp,fn // a,1,x,1,0,0 // a,1,y,{},1,0 // b,1,x,1,0,0"
    options = {"case": "scan", "class_column": "class"}
    assert list(readings(table.format(5), **options)["where"].methods) == ["a"]
    assert read(table.format(0), **options).notes[1:] == ()
    assert "different numbers of positives" in read(table.format(5) + " // b,1,y,2,0,0", **options).notes[1]
