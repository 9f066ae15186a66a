#include "sim/replay/links.h"

#include "protocol/question.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 1 << 22, FIRST_VALUES = 4 };

int32_t trace_tally(Trace *trace, LinkKind kind, const void *owner, Place place) {
    for (size_t i = 0; i < trace->tallies.count; i++) {
        const Tally *tally = &trace->tallies.items[i];
        if (tally->link.kind == kind && tally->owner == owner &&
            tally->link.place.line == place.line && tally->link.place.file == place.file)
            return (int32_t)i;
    }
    ARRAY_PUSH(trace->tallies, (Tally){.link = {.kind = kind, .place = place}, .owner = owner});
    return (int32_t)trace->tallies.count - 1;
}

static void gatherings_clear(Gatherings *gatherings) {
    for (size_t i = 0; i < gatherings->count; i++) free(gatherings->items[i].cells.items);
    gatherings->count = 0;
}

bool tally_take_role(Trace *trace, int32_t index, unsigned role) {
    Tally *tally = &trace->tallies.items[index];
    if (tally->order && tally->link.role <= role_named(role)) return false;
    tally->order = ++trace->met;
    tally->link.role = role_named(role);
    tally->link.times = tally->link.threads = 0;
    gatherings_clear(&tally->read);
    gatherings_clear(&tally->wrote);
    return true;
}

void tally_link(Trace *trace, int32_t user, int32_t source) {
    if (user == NO_TALLY || source == NO_TALLY || user == source) return;
    Numbers *from = &trace->tallies.items[user].link.from;
    for (size_t i = 0; i < from->count; i++)
        if (from->items[i] == source) return;
    ARRAY_PUSH(*from, source);
}

Gathering *gathering_for(const Gatherings *gatherings, const void *key) {
    for (size_t i = 0; i < gatherings->count; i++)
        if (gatherings->items[i].key == key) return &gatherings->items[i];
    return NULL;
}

Gathering *gathering_add(Gatherings *gatherings, const void *key, ArrayShape shape) {
    ARRAY_PUSH(*gatherings, (Gathering){.key = key, .shape = shape});
    return &gatherings->items[gatherings->count - 1];
}

void gather_from_buffer(Gatherings *gatherings, Buffer *buffer, size_t offset, Scalar scalar) {
    // Each recording has its own copy of a shared array.
    const void *key = buffer->id ? (const void *)buffer : buffer->name;
    Gathering *gathering = gathering_for(gatherings, key);
    if (!gathering)
        gathering = gathering_add(gatherings, key, shape_of_buffer(buffer, scalar.size));
    gather_cell(gathering, offset, scalar);
}

void gather_cell(Gathering *gathering, size_t offset, Scalar scalar) {
    // Halves are often moved several to a word.
    unsigned step = gathering->shape.half ? 2 : scalar.size;
    for (unsigned at = 0; at < scalar.size && gathering->cells.count < MAX_CELLS; at += step)
        ARRAY_PUSH(gathering->cells,
                   (Cell){offset + at, {scalar.bits >> 8 * at, scalar.size, scalar.is_real}});
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_need(const void *left, const void *right) {
    const Need *a = left, *b = right;
    if (a->position != b->position) return compare_numbers(a->position, b->position);
    if (a->user != b->user) return a->user - b->user;
    return a->is_suspect != b->is_suspect ? b->is_suspect - a->is_suspect : a->role - b->role;
}

void needs_tidy(Needs *needs) {
    if (!needs->count) return;
    qsort(needs->items, needs->count, sizeof *needs->items, by_need);
    size_t kept = 1;
    for (size_t i = 1; i < needs->count; i++) {
        const Need *need = &needs->items[i], *last = &needs->items[kept - 1];
        if (need->position != last->position || need->user != last->user || need->size > last->size)
            needs->items[kept++] = *need;
    }
    needs->count = kept;
}

static int by_offset(const void *left, const void *right) {
    return compare_numbers(((const Cell *)left)->offset, ((const Cell *)right)->offset);
}

static Elements elements_of(Gathering *gathering) {
    const ArrayShape *shape = &gathering->shape;
    Elements elements = {
        .name = shape->name, .is_input = shape->is_input, .columns = (Number)shape->columns};
    Cell *cells = gathering->cells.items;
    qsort(cells, gathering->cells.count, sizeof *cells, by_offset);
    Numbers indices = {0};
    for (size_t i = 0; i < gathering->cells.count; i++) {
        if (i && cells[i].offset == cells[i - 1].offset) continue;
        if (elements.first.count < FIRST_VALUES)
            ARRAY_PUSH(elements.first, reading_in(shape, cells[i].offset, cells[i].scalar));
        Number index = shape->stride ? (Number)(cells[i].offset / shape->stride) : 0;
        if (!indices.count || indices.items[indices.count - 1] != index) ARRAY_PUSH(indices, index);
    }
    elements.count = (Number)indices.count;
    if (shape->stride) elements.runs = runs_through(&indices);
    free(indices.items);
    return elements;
}

static ElementsList list_elements(Gatherings *gatherings) {
    ElementsList list = {0};
    for (size_t i = 0; i < gatherings->count; i++)
        ARRAY_PUSH(list, elements_of(&gatherings->items[i]));
    gatherings_clear(gatherings);
    return list;
}

Links trace_links(Trace *trace) {
    Links links = {0};
    Tally *tallies = trace->tallies.items;
    Number *positions = alloc_zeroed(trace->tallies.count + 1, sizeof *positions);
    for (uint32_t order = 1; order <= trace->met; order++)
        for (size_t i = 0; i < trace->tallies.count; i++) {
            if (tallies[i].order != order) continue;
            tallies[i].link.read = list_elements(&tallies[i].read);
            tallies[i].link.wrote = list_elements(&tallies[i].wrote);
            positions[i] = (Number)links.count;
            ARRAY_PUSH(links, tallies[i].link);
        }
    for (size_t i = 0; i < links.count; i++) {
        Numbers *from = &links.items[i].from;
        size_t kept = 0;
        for (size_t k = 0; k < from->count; k++)
            if (tallies[from->items[k]].order) from->items[kept++] = positions[from->items[k]];
        from->count = kept;
    }
    free(positions);
    return links;
}
