#include "report/pictures/page.h"

#include "report/pictures/assets.h"
#include "report/pictures/drawings.h"
#include "report/pictures/guide.h"
#include "report/pictures/listing.h"
#include "report/render.h"
#include "support/language.h"

#include <stdlib.h>
#include <string.h>

// In bytes of markup. The listing comes last, and has what is left of the page's.
enum { PAGE_BUDGET = 1950000 };
enum { FINDINGS_BUDGET = 100000, OUTPUT_BUDGET = 100000, SECTION_BUDGET = 230000 };
enum { MAX_FINDING_BYTES = 4000 };

typedef struct {
    const char *name, *heading, *about,
        *when_empty; // with no such words, an empty section is left out
    void (*draw)(const Trace *trace, Gallery *gallery);
    size_t budget;
} Section;

static const Section sections[] = {
    {"results", N_("Results"), N_("What the program handed over on this input."), NULL,
     draw_results, SECTION_BUDGET / 2},
    {"memory", N_("Memory"),
     N_("Where each buffer lives and where each pointer leads, with the values as the kernel "
        "left them."),
     N_("The program made no buffer and launched no kernel."), draw_memory_maps, SECTION_BUDGET},
    {"threads", N_("Threads"), N_("Which thread touched which element."),
     N_("No kernel reached a buffer or a shared array."), draw_thread_maps,
     3 * (size_t)SECTION_BUDGET},
    {"chain", N_("One value"),
     N_("How one value was made. Each box is a line of the program, and an arrow leads from a line "
        "that made a value to one that used it. In a terminal, warpbook why follows any other."),
     N_("This run has no value that can be followed."), draw_chain, SECTION_BUDGET / 2},
    {"timeline", N_("Timeline"),
     N_("The host queues work and carries on. It hears how the work went only when it waits."), "",
     draw_timeline, SECTION_BUDGET},
    {"warp", N_("One warp"),
     N_("The 32 threads of a warp reach memory together: global memory in sectors of 32 bytes, and "
        "shared memory through 32 banks. The most wasteful access comes first."),
     N_("No kernel reached global or shared memory."), draw_warps, SECTION_BUDGET * 3 / 4},
    {"roofline", N_("Speed"),
     N_("What costs most in each launch, and whether memory or arithmetic sets its limit. These "
        "come "
        "from counts, and not from a clock."),
     N_("The program launched no kernel."), draw_rooflines, SECTION_BUDGET / 3},
};

static void write_attribute(Text *out, const char *name, const char *value) {
    text_format(out, " %s=\"", name);
    markup_append_line(out, value);
    text_append(out, "\"");
}

// It also carries the words of page.js.
static void write_thread_chooser(Text *out) {
    const json_t *texts = json_object_get(language_catalogue("page"), "texts");
    char *words = json_dumps(json_object_get(texts, "pictures"), JSON_COMPACT);
    text_append(out, "<div id=\"chooser\" hidden");
    write_attribute(out, "data-words", words ? words : "{}");
    write_attribute(out, "data-read", C_("elements that are", "read"));
    text_format(
        out,
        "><label>%s <input id=\"thread\" inputmode=\"numeric\" autocomplete=\"off\"></label> "
        "<button id=\"clear\" type=\"button\">%s</button><output id=\"readout\"",
        _("Thread"), _("Clear"));
    write_attribute(out, "data-prompt",
                    _("Type a thread, or choose an element or a marked line of the source, to pick "
                      "out its accesses."));
    text_append(out, "></output></div>\n");
    free(words);
}

// The same pictures, in the same order.
typedef struct {
    Gallery wide, narrow;
} Galleries;

static Galleries draw_section(const Section *section, const Trace *trace, bool interactive) {
    Galleries both = {{.width = PICTURE_WIDTH, .interactive = interactive},
                      {.width = NARROW_WIDTH, .interactive = interactive}};
    section->draw(trace, &both.wide);
    section->draw(trace, &both.narrow);
    gallery_sort(&both.wide);
    gallery_sort(&both.narrow);
    return both;
}

static void galleries_free(Galleries *both) {
    gallery_free(&both->wide);
    gallery_free(&both->narrow);
}

bool explanation_write_picture(Text *out, const Trace *trace, const char *name) {
    for (const Section *section = sections; section < sections + COUNT_OF(sections); section++) {
        if (strcmp(section->name, name) != 0) continue;
        Galleries both = draw_section(section, trace, false);
        bool has_one = both.wide.pictures.count > 0;
        if (has_one) picture_write_file(out, both.wide.pictures.items, both.narrow.pictures.items);
        galleries_free(&both);
        return has_one;
    }
    return false;
}

static void write_element(Text *out, const char *tag, const char *words) {
    text_format(out, "<%s>", tag);
    markup_append_line(out, words ? words : "");
    text_format(out, "</%s>\n", tag);
}

// False when it would make the page longer than `limit`.
static bool write_figure(Text *out, const Picture *wide, const Picture *narrow, bool is_open,
                         size_t limit) {
    Text figure = {0};
    text_format(&figure, "<details%s>", is_open ? " open" : "");
    write_element(&figure, "summary", wide->title);
    text_append(&figure, "<div class=\"picture\"");
    if (wide->data.length) {
        text_append(&figure, " data-launch=\"");
        markup_append_line(&figure, text_string(&wide->data));
        text_append(&figure, "\"");
    }
    text_append(&figure, ">");
    picture_write(&figure, wide);
    picture_write(&figure, narrow);
    text_append(&figure, "</div>");
    bool fits = out->length + figure.length <= limit;
    bool has_room = out->length + figure.length + wide->appendix.length <= limit;
    if (fits)
        text_format(out, "%s%s</details>\n", text_string(&figure),
                    has_room ? text_string(&wide->appendix)
                             : _("<p>Its values are left out for room.</p>"));
    text_free(&figure);
    return fits;
}

static void write_section(Text *out, const Section *section, const Galleries *both) {
    size_t count = both->wide.pictures.count;
    if (!count && !section->when_empty) return;
    text_format(out, "<section id=\"%s\"><h2>%s</h2>\n<p>%s</p>\n", section->name,
                _(section->heading), _(count ? section->about : section->when_empty));
    if (section->draw == draw_thread_maps && count) write_thread_chooser(out);
    size_t limit = out->length + section->budget, left_out = 0;
    for (size_t i = 0; i < count; i++) {
        const Picture *wide = &both->wide.pictures.items[i];
        left_out += !write_figure(out, wide, &both->narrow.pictures.items[i],
                                  !i || wide->concern >= CONCERN_ERROR, limit);
    }
    if (left_out) text_format(out, _("<p>Pictures left out for room: %zu.</p>\n"), left_out);
    text_append(out, "</section>\n");
}

// At most `limit` bytes of the text, since escaping can only make each a few times longer.
static void write_preformatted(Text *out, const char *classes, const char *words, size_t limit) {
    Text kept = {0};
    text_append_bytes(&kept, words, strnlen(words, limit));
    if (words[kept.length]) text_append(&kept, _("\n[cut short]"));
    text_format(out, "<pre class=\"%s\">\n", classes);
    markup_append_lines(out, text_string(&kept));
    text_append(out, "</pre>\n");
    text_free(&kept);
}

static void write_finding(Text *out, const Finding *finding, bool is_open, bool has_guide) {
    Text words = {0};
    render_finding_body(&words, finding, (RenderStyle){0});
    const char *rest = text_string(&words) + strcspn(text_string(&words), "\n");
    bool is_elsewhere = json_object_get(finding->details, DETAIL_ELSEWHERE) != NULL;
    char *first = alloc_format("%.*s%s", (int)smaller(rest - words.bytes, MAX_FINDING_BYTES),
                               words.bytes, is_elsewhere ? _(" (on another input)") : "");
    text_format(out, "<details class=\"%s\"%s>", severity_name(finding->severity),
                is_open ? " open" : "");
    write_element(out, "summary", first);
    write_preformatted(out, "finding", rest + (*rest != '\0'), MAX_FINDING_BYTES);
    if (is_elsewhere)
        text_format(out,
                    _("<p>These pictures do not show it. To draw its input, add "
                      "<code>--finding %d</code> to the command.</p>\n"),
                    (int)json_integer_at(finding->details, DETAIL_NUMBER));
    char *name = guide_name(finding->kind);
    if (has_guide)
        text_format(out, "<p>%s<a href=\"#about-%s\">%s</a></p>\n", _("More: "),
                    kind_name(finding->kind), name);
    text_append(out, "</details>\n");
    free(name);
    free(first);
    text_free(&words);
}

// Findings from two inputs can become the same, once both are told as they happened on this one.
static bool is_repeated(const FindingList *findings, const Finding *finding) {
    for (const Finding *earlier = findings->items; earlier < finding; earlier++)
        if (earlier->at.line == finding->at.line && !strcmp(earlier->message, finding->message))
            return true;
    return false;
}

// `guides` gains the book's page on each kind, so that the links work wherever the page is sent.
static void write_findings(Text *out, const Report *report, Text *guides) {
    text_format(out, "<section id=\"findings\"><h2>%s</h2>\n", _("Findings"));
    if (!report->findings.count) text_append(out, _("<p>The simulator found nothing wrong.</p>\n"));
    size_t limit = out->length + FINDINGS_BUDGET;
    bool has_guide[KIND_COUNT] = {false};
    EACH_ITEM(finding, report->findings) {
        if (out->length > limit) break;
        if (is_repeated(&report->findings, finding)) continue;
        bool wants_guide = finding->severity != SEVERITY_NOTE;
        const char *kind = kind_name(finding->kind);
        Text guide = {0};
        if (wants_guide && !has_guide[finding->kind] && guide_write(&guide, finding->kind)) {
            text_format(guides, "<h3 id=\"about-%s\">%s</h3>\n%s", kind, kind, text_string(&guide));
            has_guide[finding->kind] = true;
        }
        text_free(&guide);
        write_finding(out, finding, finding == report->findings.items,
                      wants_guide && has_guide[finding->kind]);
    }
    text_append(out, "</section>\n");
}

static void open_element(Text *out, const char *opening, const char *nonce) {
    text_format(out, "<%s", opening);
    if (nonce) {
        text_append(out, " nonce=\"");
        markup_append_line(out, nonce);
        text_append(out, "\"");
    }
    text_append(out, ">\n");
}

static void write_head(Text *out, const Explanation *explanation) {
    const Report *report = explanation->report;
    const char *title = report->title ? report->title : report->file;
    text_format(out,
                "<!doctype html>\n<html lang=\"%s\">\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
                language_tag());
    if (!explanation->nonce)
        text_append(out,
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    write_element(out, "title", title);
    open_element(out, "style", explanation->nonce);
    text_format(out, "%s%s</style>\n", asset_page_css, asset_pictures_css);
    text_append(out, explanation->nonce ? "<body class=\"framed\"><header>" : "<header>");
    if (explanation->nonce) return;
    write_element(out, "h1", title);
    text_format(out, "<p>%s<b id=\"verdict\">%s</b>%s ", _("On the simulator: "),
                verdict_name(report->verdict), FULL_STOP);
    if (explanation->inputs) write_element(out, "span", explanation->inputs);
    text_append(out, "</p>\n");
}

static void write_navigation(Text *out, const Galleries *galleries, bool is_whole) {
    text_append(out, "<nav>");
    if (is_whole) text_format(out, "<a href=\"#findings\">%s</a>", _("Findings"));
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const Gallery *gallery = &galleries[i].wide;
        if (!gallery->pictures.count && !sections[i].when_empty) continue;
        bool shows_bug =
            gallery->pictures.count && gallery->pictures.items->concern >= CONCERN_ERROR;
        text_format(out, " <a href=\"#%s\">%s", sections[i].name, _(sections[i].heading));
        if (shows_bug)
            text_format(out, " <b class=\"flag\" title=\"%s\">×</b>", _("shows an error"));
        text_append(out, "</a>");
    }
    if (is_whole)
        text_format(out, " <a href=\"#output\">%s</a> <a href=\"#source\">%s</a>", _("Output"),
                    _("Source"));
    text_append(out, "</nav>\n");
}

static void write_output(Text *out, const char *output) {
    text_format(out, "<section id=\"output\"><h2>%s</h2>\n", _("Output"));
    if (*output)
        write_preformatted(out, "printed", output, OUTPUT_BUDGET / 8);
    else
        text_append(out, _("<p>The program printed nothing.</p>\n"));
    text_append(out, "</section>\n");
}

void explanation_write_page(Text *out, const Explanation *explanation) {
    Galleries galleries[COUNT_OF(sections)];
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        galleries[i] = draw_section(&sections[i], explanation->trace, true);
    write_head(out, explanation);
    bool is_whole = !explanation->nonce;
    write_navigation(out, galleries, is_whole);
    text_append(out, "</header>\n<main>\n");
    Text guides = {0};
    if (is_whole) write_findings(out, explanation->report, &guides);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        write_section(out, &sections[i], &galleries[i]);
        galleries_free(&galleries[i]);
    }
    if (is_whole) write_output(out, explanation->output);
    if (guides.length)
        text_format(out, "<section id=\"about\"><h2>%s</h2>\n%s</section>\n",
                    _("About these findings"), text_string(&guides));
    text_free(&guides);
    text_append(out, "</main>\n");
    if (is_whole) {
        text_append(out, "<aside id=\"source\">\n");
        listing_write(out, &explanation->sources, explanation->trace,
                      &explanation->report->findings, PAGE_BUDGET);
        text_append(out, "</aside>\n");
    }
    open_element(out, "script type=\"module\"", explanation->nonce);
    text_format(out, "%s</script>\n</html>\n", asset_page_js);
}
