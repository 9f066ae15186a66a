// A value's chain: a box for each line, the earliest at the top, with arrows down the left.
#include "report/chain.h"

#include "report/phrases.h"
#include "report/pictures/drawings.h"
#include "support/language.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BOXES = 24, TRACKS = 6, GAP = 18, PADDING = 8 };

static int track_width(const Picture *picture) {
    return is_narrow(picture) ? 4 : 10;
}

static int box_left(const Picture *picture) {
    return 14 + TRACKS * track_width(picture);
}

static int text_left(const Picture *picture) {
    return box_left(picture) + PADDING + (is_narrow(picture) ? 32 : 44);
}

typedef struct {
    size_t link;
    int top, bottom;
} Box;

typedef struct {
    Picture *picture;
    const ChainEvent *chain;
    const Finding *words;
    Box boxes[MOST_BOXES]; // in the chain's order, so from the bottom up
    size_t count;
} Drawing;

static const char *excerpt_at(const Drawing *drawing, Place place) {
    EACH_ITEM(related, drawing->words->related) {
        const Location *at = &related->at;
        if (at->excerpt && is_same_place((Place){at->file, at->line}, place))
            return at->excerpt + strspn(at->excerpt, " \t");
    }
    return "";
}

static void draw_rows(Picture *picture, const char *classes, const char *words) {
    int left = text_left(picture);
    picture->height +=
        draw_wrapped(picture, classes, left, picture->height, picture->width - left - 4, words);
}

// Takes the note.
static void draw_bad_note(Picture *picture, char *note) {
    draw_cross(picture, box_left(picture) + PADDING + 8, picture->height + LINE_HEIGHT / 2);
    draw_rows(picture, "bad", note);
    free(note);
}

static void draw_line_of_code(const Drawing *drawing, Place place) {
    Picture *picture = drawing->picture;
    if (place.line)
        draw_text(picture, "code quiet", box_left(picture) + PADDING,
                  picture->height + LINE_HEIGHT / 2, 44, "%d", place.line);
    draw_rows(picture, "code strong", excerpt_at(drawing, place));
}

// The tints let the words show through.
static void close_box(Picture *picture, int top, const char *tint) {
    picture->height += PADDING / 2;
    int left = box_left(picture), width = picture->width - left;
    draw_box(picture, tint, left, top, width, picture->height - top);
    draw_box(picture, "frame", left, top, width, picture->height - top);
}

static int open_box(Picture *picture) {
    picture->height += GAP + PADDING / 2;
    return picture->height - PADDING / 2;
}

static void draw_link(Drawing *drawing, Box *box, bool names_kernel) {
    Picture *picture = drawing->picture;
    const Link *link = &drawing->chain->links.items[box->link];
    bool is_bad = link->kind == LINK_UNWRITTEN || link->shuffled_junk;
    box->top = open_box(picture);
    draw_line_of_code(drawing, link->place);
    char *words = link_note(drawing->chain, box->link, names_kernel);
    draw_rows(picture, "", words);
    free(words);
    EACH_ITEM(birth, drawing->chain->births) {
        if (!is_same_place(birth->place, link->place)) continue;
        char *note = birth_note(birth);
        *strchrnul(note, '\n') = '\0'; // the variables are in the box already
        draw_bad_note(picture, note);
        is_bad = true;
    }
    bool is_work = link->kind == LINK_COMPUTED || link->kind == LINK_TRANSFORMED;
    close_box(picture, box->top, is_bad ? "wrong" : is_work ? "plain" : "read");
    box->bottom = picture->height;
}

static void draw_detour(const Drawing *drawing) {
    Picture *picture = drawing->picture;
    int top = open_box(picture);
    draw_line_of_code(drawing, drawing->chain->detour.place);
    draw_bad_note(picture, detour_note(drawing->chain));
    close_box(picture, top, "wrong");
}

static bool gave_to(const Drawing *drawing, const Box *giver, const Box *taker) {
    EACH_ITEM(source, drawing->chain->links.items[taker->link].from) {
        if (*source == (Number)giver->link) return true;
    }
    return false;
}

// Neighbours are joined directly. The other arrows from one box share a track.
static void draw_arrows(const Drawing *drawing) {
    Picture *picture = drawing->picture;
    int tracks_used = 0, left = box_left(picture);
    for (size_t g = 0; g < drawing->count; g++) {
        const Box *giver = &drawing->boxes[g];
        bool is_value = drawing->chain->links.items[giver->link].role == FOR_VALUE;
        const char *stroke = is_value ? "line" : "line dashed";
        int track = left - 14 - tracks_used % TRACKS * track_width(picture), x = left + 24;
        bool has_track = false;
        for (size_t t = 0; t < drawing->count; t++) {
            const Box *taker = &drawing->boxes[t];
            if (t == g || !gave_to(drawing, giver, taker)) continue;
            if (t + 1 == g) {
                draw_path(picture, stroke, "M%d %dV%d", x, giver->bottom, taker->top - 8);
                draw_path(picture, "solid", "M%d %dl-4.5 -9h9z", x, taker->top);
                continue;
            }
            draw_path(picture, stroke, "M%d %dH%dV%dH%d", left, giver->bottom - 10, track,
                      taker->top + 12, left - 8);
            draw_arrowhead(picture, "solid", left, taker->top + 12, 1);
            has_track = true;
        }
        tracks_used += has_track;
    }
}

void draw_chain(const Trace *trace, Gallery *gallery) {
    const ChainEvent *chain = trace->chain;
    if (!trace_has_chain(trace)) return;
    Drawing drawing = {.picture = gallery_add(gallery, alloc_format(_("How %s was made"),
                                                                    reading_name(&chain->subject))),
                       .chain = chain,
                       .words = trace->chain_words};
    Picture *picture = drawing.picture;
    size_t shown = 0;
    for (size_t i = 0; i < chain->links.count; i++)
        if (link_is_shown(&chain->links.items[i]) && ++shown <= MOST_BOXES)
            drawing.boxes[drawing.count++].link = i;
    draw_note(picture, trace->chain_is_wrong ? "bad" : "strong", "%s", drawing.words->message);
    if (shown > MOST_BOXES || chain->is_cut)
        draw_note(picture, "quiet", "The earliest part of its history is left out.");
    Number launch = 0;
    for (size_t i = drawing.count; i-- > 0;) {
        const Link *link = &chain->links.items[drawing.boxes[i].link];
        draw_link(&drawing, &drawing.boxes[i], link->by.launch != launch);
        if (link->has_by) launch = link->by.launch;
    }
    if (chain->has_detour) draw_detour(&drawing);
    draw_arrows(&drawing);
    if (chain->births.count || chain->has_detour) picture->concern = CONCERN_ERROR;
}
