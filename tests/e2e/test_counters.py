"""The simulator's counts of memory traffic."""

import csv

import pytest
from harness import ROOT

HARDWARE = ROOT / "tests/corpus/hardware"
ADVICE = ROOT / "tests/advice"
PROBES = ADVICE / "probes.cu"
METRICS = {
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": "global_load_requests",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": "global_load_sectors",
    "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum": "global_store_requests",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum": "global_store_sectors",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum": "shared_load_conflicts",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum": "shared_store_conflicts",
    "smsp__inst_executed_op_shared_ld.sum": "shared_load_requests",
}


def test_counts_equal_nsight_computes(warpbook):
    launches = warpbook.run("--counters", HARDWARE / "access-patterns.cu").report["launches"]
    rows = list(csv.DictReader((HARDWARE / "access-patterns.h100.csv").read_text().splitlines()))
    counted = [launches[int(row["launch"])][METRICS[row["metric"]]] for row in rows]
    assert len(rows) == 56
    assert counted == [int(row["value"]) for row in rows]


@pytest.fixture(scope="module")
def probes(module_warpbook):
    return module_warpbook.run("--counters", PROBES).report["launches"]


def column(probes, kernel, field):
    launches = [launch for launch in probes if launch["kernel"].startswith(kernel)]
    return [{**launch, **launch["occupancy"]}.get(field, 0) for launch in launches]


@pytest.mark.parametrize(
    ("kernel", "field", "wanted"),
    [
        # 4 in each round, and 1 at the end, for each half of a pair.
        ("calculate<__half2>", "half_operations", [2 * 1024 * 41]),
        ("store<float>", "limit", ["threads", "blocks", "threads", *["shared-memory"] * 2]),
        ("hold_registers", "limit", ["registers"] * 2),
    ],
)
def test_unrecorded_counts_follow_the_documented_rules(probes, kernel, field, wanted):
    assert column(probes, kernel, field) == wanted


def recorded_rows(source):
    header, *lines = source.with_suffix(".gpu.csv").read_text(encoding="utf-8").splitlines()
    assert header.startswith("# Format 1.")
    return [{metric: int(n) for metric, n in row.items()} for row in csv.DictReader(lines)]


def differences(launches, wanted):
    """Each is the launch's index, the field, our count and the card's."""
    return [
        (index, field, launch.get(field, 0), value)
        for index, (launch, row) in enumerate(zip(launches, wanted, strict=True))
        for field, value in row.items()
        if launch.get(field, 0) != value
    ]


def moves_as_recorded(row):
    return {
        f"{space}_{access}_{what}": row[f"l1tex__t_{what}_pipe_lsu_mem_{space}_op_{op}.sum"]
        for space in ("global", "local")
        for access, op in (("load", "ld"), ("store", "st"))
        for what in ("requests", "sectors")
    }


def as_recorded(row):
    def operations(size):
        metric = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum"
        add, multiply, both = (row[metric.format(size + name)] for name in ("add", "mul", "fma"))
        return add + multiply + 2 * both

    requests = "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum"
    return {
        "registers": row["launch__registers_per_thread"],
        "warps": row["sm__maximum_warps_avg_per_active_cycle"],
        "global_ideal_sectors": row["memory_l2_theoretical_sectors_global_ideal"],
        "global_atomic_requests": row[requests.format("atom")] + row[requests.format("red")],
        "shared_atomic_requests": row["smsp__inst_executed_op_shared_atom.sum"],
        "float_operations": operations("f"),
        "double_operations": operations("d"),
        **moves_as_recorded(row),
    }


def test_further_counts_equal_nsight_computes(probes):
    counted = [{**launch, **launch["occupancy"]} for launch in probes]
    for launch in counted:  # Ours is what ptxas prints. Nsight Compute shows no fewer than 16.
        launch["registers"] = max(launch["registers"], 16)
    assert differences(counted, map(as_recorded, recorded_rows(PROBES))) == []


def traffic_as_recorded(row):
    def executed(op):
        return row[f"smsp__inst_executed_op_{op}_pred_on_any.sum"]

    def shared(what, op):
        return row[f"l1tex__data_{what}_mem_shared_op_{op}.sum"]

    copies = executed("ldgsts")
    load_passes, store_passes = (shared("pipe_lsu_wavefronts", op) for op in ("ld", "st"))
    # ptxas loads some tiles through generic addresses, from either memory.
    generic = executed("generic_ld") if load_passes else 0
    wanted = {
        **moves_as_recorded(row),
        "global_ideal_sectors": row["memory_l2_theoretical_sectors_global_ideal"],
        "shared_load_requests": executed("shared_ld") + executed("ldsm") + generic,
        # Now and then the card counts a store that no lane makes, and that takes no pass.
        "shared_store_requests": min(executed("shared_st"), store_passes) + copies,
        "shared_load_conflicts": shared("bank_conflicts_pipe_lsu", "ld"),
        "write_conflicts": sum(shared("bank_conflicts_pipe_lsu", op) for op in ("st", "ldgsts")),
        "read_passes": load_passes,
    }
    if not copies:
        return {**wanted, "write_passes": store_passes}
    # For a copy that goes round the cache, the cache's own count is of the destination's sectors.
    asked = row["memory_l2_theoretical_sectors_global"]
    return {**wanted, "global_load_sectors": asked - wanted["global_store_sectors"]}


def with_sums(launch):
    shared = [pattern for pattern in launch["patterns"] if pattern["space"] == "shared"]
    passes = {
        f"{kind}_passes": sum(pattern["pieces"] for pattern in shared if pattern["kind"] == kind)
        for kind in ("read", "write")
    }
    conflicts = launch["shared_store_conflicts"] + launch.get("copy_source_conflicts", 0)
    return {**launch, **passes, "write_conflicts": conflicts}


@pytest.mark.parametrize("name", ["tiles", "widths", "scatter", "branches", "neighbours"])
def test_traffic_equals_nsight_computes(warpbook, name):
    source = ADVICE / f"{name}.cu"
    counted = map(with_sums, warpbook.run("--counters", source).report["launches"])
    assert differences(counted, map(traffic_as_recorded, recorded_rows(source))) == []


def units_as_recorded(launch, row):
    def total(start):
        return sum(count for metric, count in row.items() if metric.startswith(start))

    doubles = row["sm__ops_path_tensor_src_fp64.sum"]
    wanted = {
        "tensor_operations": total("sm__ops_path_tensor") - doubles,
        "double_operations": doubles,
        "texture_requests": total("smsp__inst_executed_op_"),
    }
    # This counts instructions, among them some with which ptxas sets other kernels' constants.
    if each := {"fuse<__half>": 2, "fuse_pairs": 4}.get(launch["kernel"]):
        wanted["half_operations"] = each * total("smsp__sass_thread_inst_executed_op_h")
    return wanted


def test_the_work_of_special_units_equals_nsight_computes(warpbook):
    source = ADVICE / "units.cu"
    launches = warpbook.run("--counters", source).report["launches"]
    assert differences(launches, map(units_as_recorded, launches, recorded_rows(source))) == []
