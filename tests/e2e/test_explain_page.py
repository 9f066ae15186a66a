"""What a reader of `warpbook explain`'s page sees in a browser, on a desktop and on a phone."""

import functools
import re

import pytest
from browsing import phone, scrolls_sideways_on_a_phone, select, unreadable_words
from harness import ROOT, line_of
from lesson_data import LESSONS, starter_of
from selenium.webdriver.common.keys import Keys

PROGRAM = ROOT / "tests/e2e/programs/pictures.cu"


@pytest.fixture(scope="module")
def visit(module_warpbook, browser):
    """Opens the page of a lesson's starter, or of a case of the program. Each is made once."""

    @functools.cache
    def page_of(what, *options):
        page = module_warpbook.cwd / f"{what}{''.join(map(str, options))}.html"
        is_lesson = isinstance(what, int)
        run = (
            (what, "--file", starter_of(LESSONS[what - 1])) if is_lesson else (PROGRAM, "--", what)
        )
        assert module_warpbook("explain", "--out", page, *options, *run).code == 0
        return page

    return lambda *words: browser.get(page_of(*words).as_uri())


def words(browser, selector):
    """What can be seen of those elements, on one line."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((e) => !e.closest("details:not([open]) > :not(summary)"))
        .map((e) => e.textContent)"""
    return " ".join(" ".join(browser.execute_script(script, selector)).split())


def readout_for(browser, thread):
    box = select(browser, "#thread")[0]
    box.clear()
    box.send_keys(thread)
    return select(browser, "#readout")[0].text


@pytest.mark.parametrize(
    ("lesson", "section", "mark", "remedy"),
    [
        (22, "warp", "32 sectors: 1024 bytes move", "4 sectors would do"),
        (24, "warp", "line 19", "with all 32, it is full"),
        (26, "timeline", "rule is broken here", "on streams that overlap, they take 50%"),
        (9, "chain", "but should be", "but should be"),
    ],
)
def test_a_failure_that_is_no_fault_is_marked_with_what_would_be_right(
    visit, browser, lesson, section, mark, remedy
):
    visit(lesson)
    assert select(browser, f"nav a[href='#{section}'] .flag")
    assert mark in words(browser, f"#{section} text.bad")
    assert remedy in words(browser, f"#{section} text")


def test_wrong_results_are_marked_one_by_one(visit, browser):
    visit(9)
    heading = words(browser, "#chain text.bad").split()
    element, wanted = heading[0], heading[heading.index("be") + 1]
    assert "Wrong: 1977 of 3001" in words(browser, "#results text.bad")
    assert words(browser, f".is-wrong[data-element='{element}'] text").split()[-1] == wanted
    visit(22)
    assert "Right: 131072 of 131072" in words(browser, "#results text")
    assert select(browser, ".is-wrong") == []
    visit("short")
    assert select(browser, "#results, a[href='#results']") == []


@pytest.mark.parametrize("lesson", [44, 45, 49])
def test_a_lessons_own_comparison_still_marks_the_values_that_it_names(visit, browser, lesson):
    visit(lesson)
    first = words(browser, "#findings details:first-of-type")
    element, wanted = re.findall(r"(\S+) is \S+, but should be (\S+)", first)[0]
    assert words(browser, f".is-wrong[data-element='{element}'] text").split()[-1] == wanted
    count = re.findall(r"\d+ of \d+(?= values are wrong)", first)[0]
    assert f"Wrong: {count}." in words(browser, "#results text.bad")


def test_a_result_that_is_judged_as_a_whole_has_no_wrong_value(visit, browser):
    visit(42)
    assert "as a whole" in words(browser, "#results text")
    assert select(browser, ".is-wrong") == []


@pytest.mark.parametrize("lesson", [37, 39, 43])
def test_a_race_is_drawn_with_the_lines_that_its_finding_names(visit, browser, lesson):
    visit(lesson)
    first = words(browser, "#findings details:first-of-type")
    own, other = re.findall(r"\.cu:(\d+): ", first)[:2]
    drawn = words(browser, "#threads text.bad")
    assert re.findall(r"Line (\d+): [^.]* at line (\d+)\.", drawn) == [(own, other)]


def test_a_copy_that_a_thread_overtakes_is_not_blamed_on_the_host(visit, browser):
    visit(34)
    assert "a copy has not arrived" in words(browser, "#timeline text.bad")
    assert "host" not in words(browser, "text.bad")
    line = line_of(starter_of(LESSONS[33]), "__pipeline_memcpy_async(&tiles->a")
    assert f"in a race with thread 0 at line {line}." in words(browser, "#threads text.bad")


@pytest.mark.parametrize(
    ("lesson", "cause"), [(14, "is made from memory"), (18, "depends on something")]
)
def test_a_result_made_from_junk_is_not_headed_with_a_replays_number(visit, browser, lesson, cause):
    visit(lesson)
    assert f"[0] {cause} that has no value" in words(browser, "#chain text.bad")


def test_a_mistake_that_fails_two_goals_is_listed_once(visit, browser):
    visit(10)
    assert words(browser, "#findings summary").count("of `d_turned`, which holds") == 1


def test_waste_that_breaks_no_rule_is_shown_but_not_marked(visit, browser):
    visit("strided")
    assert "4 sectors would do" in words(browser, "#warp text")
    assert select(browser, ".flag, text.bad") == []


def test_findings_and_pictures_name_the_same_threads_and_elements(visit, browser):
    visit(16)
    findings, drawn = words(browser, "#findings summary"), words(browser, "#threads text.bad")
    [race] = re.findall(r"thread (\d+) writes element (\d+) .*? which thread (\d+)", findings)
    assert "thread {} writes element {} in a race with thread {} ".format(*race) in drawn
    [unset] = re.findall(r"thread (\d+) read element (\d+).* \(on another input\)", findings)
    visit(16, "--finding", 2)
    drawn = words(browser, "#threads text.bad")
    assert "thread {} reads element {}, which has no value".format(*unset) in drawn


def test_a_finding_from_another_input_says_so_and_can_be_drawn(warpbook, browser):
    solution = next((ROOT / "solutions").glob("16-*/*.cu")).read_text(encoding="utf-8")
    leaks_once = solution.replace("CHECK(cudaFree(d_counts));", "if (n == 1) cudaFree(d_counts);")
    overruns_once = leaks_once.replace(
        "cudaMalloc(&d_pixels, n)", "cudaMalloc(&d_pixels, n - (n == 1))"
    )
    (warpbook.cwd / "mine.cu").write_text(overruns_once, encoding="utf-8")

    def elsewhere(*options):
        assert warpbook("explain", 16, "--file", "mine.cu", "--out", "p.html", *options).code == 0
        browser.get((warpbook.cwd / "p.html").as_uri())
        [label] = [s for s in select(browser, "#findings summary") if "another input" in s.text]
        label.click()
        return label.text

    assert "never freed" in elsewhere()
    assert "--finding 2" in words(browser, "#findings code")
    assert "never released" not in words(browser, "#timeline text")
    assert "never freed" not in elsewhere("--finding", 2)
    assert "never released" in words(browser, "#timeline text.bad")
    refused = warpbook("explain", 16, "--file", "mine.cu", "--finding", 9)
    assert (refused.code, "there is no finding 9" in refused.stderr) == (2, True)


def test_what_has_no_value_is_never_drawn_with_a_number(visit, browser):
    visit(16, "--why", "counts[12]")
    assert "? " * 16 in words(browser, "#memory text")
    chain = words(browser, "#chain text")
    assert "counts[12] is made from memory that has no value" in chain
    assert set(re.findall(r"d_counts\[12\] = (\w+|\?)", chain)) == {"?"}
    assert re.search(r"d_pixels\[\d+\] = \d+", chain)
    assert set(words(browser, ".result text.bad").split()) == {"?"}
    labels = words(browser, ".target:first-of-type .cell text").split()
    assert {label[0] for label in labels} == {"t", "?"}


@pytest.mark.parametrize("case", ["gives-up", "short", "race"])
def test_the_page_has_the_verdict_of_run(visit, browser, module_warpbook, case):
    visit(case)
    assert words(browser, "#verdict") == module_warpbook.run(PROGRAM, "--", case).verdict
    assert ("ends with status 2" in words(browser, "text.bad")) == (case == "gives-up")


@pytest.mark.parametrize(
    ("what", "first"),
    [
        (4, "reads packet.body[0], in the host's memory, which a kernel cannot reach"),
        ("null", "writes address 0x0, which is in no buffer"),
        ("misaligned", "writes values[0], at a misaligned address"),
    ],
)
def test_the_readout_opens_with_the_access_that_faults(visit, browser, what, first):
    visit(what)
    assert readout_for(browser, "0").splitlines()[0].endswith(f"thread 0 {first}")
    assert first.split(", ")[1] in words(browser, "#threads text.bad")


def test_a_struct_goes_by_its_fields(visit, browser):
    visit(4)
    assert "1 Packet of 24 bytes" in words(browser, "#threads text")
    assert "packet_on_device->body, packet_on_device->body_length" in readout_for(browser, "0")
    assert "body → packet.body head_length = 4" in words(browser, "#memory text")
    visit("structs")
    assert "cloud.points → cloud.points cloud.count = 3" in words(browser, "#memory text")
    assert "writes cloud.points[2].y" in readout_for(browser, "2")
    select(browser, ".values summary")[0].click()
    assert "[2].x ? [2].y 11.5 [2].tags[0] ? [2].tags[1] ? [2].mark ?" in words(
        browser, ".values li"
    )


def test_every_value_of_a_buffer_can_be_seen(visit, browser):
    visit("structs")
    assert "1 2 3 4 5 6 7 8 9.5" in words(browser, "#memory text")
    visit("short")
    select(browser, ".values summary")[0].send_keys(Keys.ENTER)
    assert words(browser, ".values li").split() == [*map(str, range(768)), *"?" * 232]


@pytest.mark.parametrize("what", [4, 9, 16, 22, 24, 26, "conflict", "streams", "unwaited"])
def test_nothing_is_lost_at_either_width(visit, browser, what):
    def look():
        visit(what)
        browser.execute_script(
            "for (const d of document.querySelectorAll('details')) d.open = true"
        )
        assert unreadable_words(browser) == []
        readout_for(browser, "0")
        readout = select(browser, "#readout")[0]
        assert readout.get_property("scrollHeight") <= readout.get_property("clientHeight")
        assert "Device" in words(browser, "#memory .heading")
        return sorted(words(browser, "text.bad").replace(" ", ""))

    on_a_desktop = look()
    with phone(browser):
        assert look() == on_a_desktop
    assert not scrolls_sideways_on_a_phone(browser)


def test_only_threads_that_exist_are_answered(visit, browser):
    visit(16)
    for typed in ("-1", "1.5", "1e2", "one"):
        assert readout_for(browser, typed).startswith(f"There is no thread {typed}: ")
        assert select(browser, ".chosen") == []
    for typed in ("256", "300", "9" * 30):
        wanted = f"There is no thread {typed}: histogram<<<1, 256>>> has threads 0 to 255."
        assert readout_for(browser, typed) == wanted
    assert readout_for(browser, "255") == "Thread 255 touched none of these buffers."
    visit("blocks")
    assert "tile is drawn for block 0, and this thread is in block 1" in readout_for(browser, "40")


def test_more_leads_to_the_findings_page_of_the_book(visit, browser):
    visit(16)
    link = select(browser, "#findings a")[0]
    assert link.text == "book/findings/race.md"
    link.send_keys(Keys.ENTER)
    assert words(browser, ":target") == "race"
    assert "Many threads update one total. += is a read" in words(browser, ":target ~ ul li")
    assert not re.search(r"\]\(|`", words(browser, "#about"))
