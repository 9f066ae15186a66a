"""Pairs of slow and fast kernels: the first piece of advice names what the fast one changed."""

import pytest
from harness import ROOT

FOLDER = ROOT / "tests/advice"
# These stand at the launch, and the others at a line that is marked.
OF_THE_LAUNCH = {"occupancy", "block-size", "small-grid"}


@pytest.mark.parametrize(("name", "count"), [("tuning", 15), ("held-out", 16)])
def test_the_first_advice_names_the_change(warpbook, name, count):
    result = warpbook.run("--counters", FOLDER / f"{name}.cu")
    pairs = [line.split()[:2] for line in result.stdout.splitlines()]
    launches = result.report["launches"]
    assert (result.code, len(pairs), len(launches)) == (0, count, 2 * count)

    wrong, still_advised = [], []
    for (pair, kind), slow, fast in zip(pairs, launches[::2], launches[1::2], strict=True):
        first = slow["advice"][0] if slow["advice"] else {"kind": None, "excerpt": ""}
        mark = f'"{pair} ' if kind in OF_THE_LAUNCH else "<--"
        if first["kind"] != kind or kind not in first["excerpt"].partition(mark)[2]:
            wrong.append((pair, first))
        still_advised += [(pair, advice["kind"]) for advice in fast["advice"]]
    assert wrong == []
    # The first is the slow kernel of another pair, and the second still has a long queue.
    assert set(still_advised) <= {("swapped", "reloads"), ("centres", "atomics")}


@pytest.mark.parametrize(("name", "count"), [("tuning", 15), ("held-out", 16), ("copies", 3)])
def test_the_card_agrees_which_is_faster(name, count):
    header, *rows = (FOLDER / f"{name}.gpu.txt").read_text(encoding="utf-8").splitlines()
    assert header.startswith("# Format 1.")
    assert len(rows) == count
    assert [row for row in rows if float(row.split()[-2]) <= float(row.split()[-1])] == []
