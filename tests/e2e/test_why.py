"""`warpbook why`, and the same chain under `run`, in `explain` and in the workbook."""

import json
from xml.etree import ElementTree

import pytest
from harness import ROOT, lesson_file, line_of, replace_once, solution_text
from terminal import Terminal

CHAINS = ROOT / "tests/e2e/why/chains.cu"
JUNK = ROOT / "tests/e2e/why/junk.cu"
SHIFTED = replace_once(solution_text(15), "start - radius + slot", "start + slot")


def ask(warpbook, *words):
    result = warpbook("why", "--report", "why.json", *words)
    assert (result.code, result.stderr) == (0, "")
    result.report = json.loads((warpbook.cwd / "why.json").read_text())
    return result


def notes_by_line(finding):
    notes: dict[int, str] = {}
    for place in finding["related"]:
        notes[place["line"]] = notes.get(place["line"], "") + place["note"]
    return notes


def assert_tells(finding, wanted, source=CHAINS):
    notes = notes_by_line(finding)
    for marker, words in wanted.items():
        assert words in notes[line_of(source, marker)]


@pytest.mark.sanitize
def test_a_sum_is_followed_through_every_kind_of_step_and_folded(warpbook):
    result = ask(warpbook, CHAINS, "answer")
    assert result.stdout.startswith(f"note: answer is {sum(10 * i + 7 for i in range(96))}\n")
    wanted = {
        "// adds atomically": "ran 3 times, in 3 threads",
        "// shuffles": "sum = 12752 from lane 1",
        "// takes a term": "It read d_copy[0..95].",
        "// copies": "copied here from d_reversed[0..95]",
        "// empties the tile": "in reverse (launch 1)",
        "// fills the tile": "It read d_in[0..95]. It wrote tile[0..31].",
        "int bonus[2]": "bonus[1] = 7",
        "// clears": "d_total[0] was set",
        "// uploads": "d_in[0..95] came from the host",
    }
    assert_tells(result.findings[0], wanted)
    assert list(notes_by_line(result.findings[0])) == [line_of(CHAINS, key) for key in wanted]
    [upload] = [link for link in result.report["chain"]["links"] if link["kind"] == "uploaded"]
    assert upload["wrote"][0]["runs"] == [{"first": 0, "last": 95, "step": 1}]


@pytest.mark.parametrize(
    ("element", "heading", "wanted"),
    [
        (
            "reversed[33]",
            "reversed[33] is 627",
            {
                "// empties the tile": "thread 1 of block 1 stored d_reversed[33] = 627",
                "// fills the tile": "thread 30 of block 1 stored tile[30] = 620",
                "// uploads": "d_in[62] came from the host",
            },
        ),
        ("greys[40]", "greys[40] is 204", {"// shades": "set grey = 204"}),
        (" d_points[ 3 ].y", "d_points[3].y is 15", {"// halves": "i = 3 and d_in[3] = 30"}),
        ("calls", "calls is 3", {"int calls;": "calls = 0"}),
        ("values[3]", "values[3] is 30", {"// uploads": "d_in[3] came from the host"}),
        (
            "d_spectrum[1].y",
            "d_spectrum[1].y is 40",
            {
                "// transforms": "made by cufftExecR2C from d_picked[0..3]",
                "// picks": "This chose an index.",
                "cudaMallocManaged": "picks[0..3] were written by the host",
            },
        ),
        (
            "greys[95]",
            "greys[95] was never written",
            {"// turns away": "thread 31 of block 2 would have written greys[95]"},
        ),
    ],
)
def test_any_element_has_its_chain(warpbook, element, heading, wanted):
    [finding] = ask(warpbook, CHAINS, element).findings
    assert finding["message"] == heading
    assert_tells(finding, wanted)


@pytest.mark.parametrize(
    ("kernel", "element", "heading", "wanted"),
    [
        (
            0,
            "out[12]",
            "is made from memory that has no value",
            {"// adds it up": "own[3] = ?", "// declares an array": "own[3] was given room here"},
        ),
        (1, "out[12]", "depends on something that has no value", {"// shuffles": "gave junk"}),
        (1, "out[2]", "is 12", {"// shuffles": "value = 10 from lane 10"}),
        (
            2,
            "out[12]",
            "is made from memory that has no value",
            {"// uses it": "choice = ?", "// declares a number": "choice was given room here"},
        ),
        (2, "out[2]", "is 3", {"// uses it": "choice = 1"}),
        (3, "out[12]", "is 3", {}),
    ],
)
def test_junk_from_a_variable_or_a_shuffle_has_no_number(
    warpbook, kernel, element, heading, wanted
):
    finding = ask(warpbook, JUNK, element, "--", kernel).findings[0]
    assert finding["message"] == f"{element} {heading}"
    assert_tells(finding, wanted, JUNK)


def test_a_value_can_be_taken_after_an_earlier_launch(warpbook):
    [finding] = ask(warpbook, CHAINS, "d_inverses[1]", "--launch", 5).findings
    assert finding["message"] == "d_inverses[1] is infinity"


BIRTHS = {
    "// multiplies infinity": "the NaN was born here: thread 1 worked out infinity * 0",
    "// divides by zero": "the infinity was born here: thread 1 worked out 1 / 0",
}


def test_with_no_element_it_follows_the_first_nan(warpbook):
    [finding] = ask(warpbook, CHAINS).findings
    assert finding["message"] == "d_inverses[1] is NaN"
    assert_tells(finding, BIRTHS)


@pytest.mark.sanitize
def test_run_notes_where_a_nan_was_born_and_still_passes(warpbook):
    result = warpbook.run(CHAINS)
    assert (result.code, result.stdout) == (0, "46272\n")
    [note] = result.findings
    assert (note["severity"], note["line"]) == ("note", line_of(CHAINS, "// brings the NaN back"))
    assert_tells(note, BIRTHS)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["out[3]"], "no buffer on the device is called `out`. The names are"),
        (["d_in[96]"], "`d_in` has 96 elements"),
        (["d_in[-1]"], "there is no d_in[-1]"),
        (["d_in"], "say which, as in 'd_in[0]'"),
        (["d_in[i]"], "plain numbers"),
        (["d_in[99999999999999999999]"], "is not an element"),
        (["d_points[3].c"], "no part called `.c`"),
        (["d_in[0]", "--launch", 7], "only 6 launches"),
        (["d_in[0]", "--seed", 1], "--seed is for a lesson"),
        (["d_in[0]", "--report", "mine.cu"], "would write over"),
    ],
)
def test_a_question_with_no_answer_says_why(warpbook, words, cause):
    result = warpbook("why", CHAINS, *words)
    assert (result.code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_fault_in_the_run_is_mentioned_and_a_crash_is_shown(warpbook):
    (warpbook.cwd / "faulty.cu").write_text(
        "__global__ void shift(int *values) { values[threadIdx.x] = values[threadIdx.x + 4]; }\n"
        "int main(int argc, char **) {\n"
        "    int *values;\n"
        "    cudaMalloc(&values, 16);\n"
        "    shift<<<1, 4>>>(values);\n"
        "    cudaFree(values);\n"
        "    if (argc > 1) __builtin_trap();\n"
        "}\n"
    )
    _, fault = ask(warpbook, "faulty.cu", "values[2]").findings
    assert (fault["kind"], fault["severity"], fault["line"]) == ("out-of-bounds", "note", 1)
    crashed = warpbook("why", "faulty.cu", "values[2]", "--", "crash")
    assert crashed.code == 1
    assert "there is no value to follow" in crashed.stderr


def test_explain_draws_the_chain_from_the_inputs_down(warpbook):
    words = ["explain", CHAINS, "--picture", "chain", "--out", "chain.svg"]
    assert warpbook(*words, "--why", "reversed[33]").code == 0
    picture = ElementTree.parse(warpbook.cwd / "chain.svg").getroot()
    drawn = " ".join(text.text or "" for text in picture.findall("{*}text"))
    order = ["reversed[33] is 627", "// uploads", "tile[30] = 620", "stored d_reversed[33] = 627"]
    assert sorted(order, key=drawn.index) == order
    assert len([path for path in picture.findall("{*}path") if path.get("class") == "line"]) == 3
    assert warpbook(*words, "--why", "nothing[0]").code == 2
    assert warpbook("explain", CHAINS, "--out", "page.html").code == 0
    assert "the NaN was born here" in (warpbook.cwd / "page.html").read_text()


def test_a_lesson_is_followed_on_the_input_that_fails(warpbook, workspace):
    lesson_file(workspace, 15).write_text(SHIFTED)
    check = warpbook.check(15)
    assert "why 15\n" in check.stdout
    [finding] = ask(warpbook, 15).findings
    assert finding["message"] == check.errors[0]["message"].splitlines()[0]
    assert "values[0..4] came from the host" in finding["related"][-1]["note"]
    assert "should be" not in ask(warpbook, 15, "sums[3]", "--solution").stdout


def test_the_workbook_has_keys_for_why_and_debug(warpbook, workspace):
    lesson_file(workspace, 15).write_text(SHIFTED)
    terminal = Terminal([warpbook.program, "watch", 15], workspace, warpbook.env)
    try:
        terminal.wait_for("Not yet", "w why", "d debug")
        terminal.press("w")
        terminal.wait_for("note: sums[0] is", "stored d_out[0]", "q back")
        terminal.press("qd")
        terminal.wait_for("Try `info locals`")
        terminal.press("print slot\n")
        terminal.wait_for("$1 = 0")
        terminal.press("quit\n")
        terminal.wait_for("FAIL", "w why")
        assert not terminal.shows("could not go on")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
        assert terminal.settings() == terminal.settings_before
    finally:
        terminal.close()


def test_the_debugger_follows_values_in_a_launch_that_has_not_ended(warpbook):
    stop = f"break {line_of(CHAINS, '// empties the tile')} if i == 33"
    commands = [stop, "run", "why tile[30]", "why i", "next", "why reversed[33]"]
    result = warpbook("debug", CHAINS, "--batch", *(w for c in commands for w in ("-ex", c)))
    for words in ("stored tile[30] = 620", "set i = 33", "stored d_reversed[33] = 627"):
        assert words in result.stdout
