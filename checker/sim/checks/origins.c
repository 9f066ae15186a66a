#include "sim/checks/origins.h"

#include "protocol/statements/names.def"
#include "sim/base/settings.h"
#include "sim/base/word_map.h"
#include "sim/checks/arrival.h"
#include "sim/decode/places.h"
#include "sim/events/waivers.h"
#include "sim/memory/definedness.h"
#include "sim/memory/notes.h"

enum { MAX_LEFTOVERS = 8 };

// Enough of a launch to speak of it when it is over.
typedef struct {
    Launch launch;
    Operation operation;
    const KernelInfo *info;
    uint64_t blocks;
    uint32_t threads;
} PastLaunch;

static ARRAY(Origin) origins; // from 1
static WordMap ids;
static ARRAY(PastLaunch) launches;
static ARRAY(Origin) explained; // by a race, or by a finding that has been sent
static ARRAY(Taint) leftovers;  // the first from each place in memory

static const Origin *origin_by_id(uint32_t id) {
    return &origins.items[id - 1];
}

static bool same_memory(const Origin *a, const Origin *b) {
    return a->kind == b->kind && a->buffer == b->buffer && a->name == b->name &&
           (a->kind != ORIGIN_SHUFFLE || a->place == b->place);
}

static bool is_explained(const Origin *origin) {
    for (size_t i = 0; i < explained.count; i++)
        if (same_memory(&explained.items[i], origin)) return true;
    return false;
}

static const Origin *root_of(uint32_t id) {
    const Origin *origin = origin_by_id(id);
    while (origin->copied_from && !is_explained(origin)) origin = origin_by_id(origin->copied_from);
    return origin;
}

// When there is no room for more, the latest stands for them all.
static uint32_t id_for(uint64_t key, const Origin *origin) {
    const uint32_t *known = word_map_find(&ids, key);
    if (known) return *known;
    if (origins.count + 1 == MAX_ORIGINS) return (uint32_t)origins.count;
    ARRAY_PUSH(origins, *origin);
    return *WORD_MAP_AT(&ids, uint32_t, key) = (uint32_t)origins.count;
}

static Taint with_origin(Taint taint, uint32_t id) {
    return (taint & ~((Taint)(MAX_ORIGINS - 1) << TAINT_ORIGIN_SHIFT)) | (Taint)id
                                                                             << TAINT_ORIGIN_SHIFT;
}

Taint origin_taint(const Origin *given, size_t offset, unsigned bytes) {
    Origin origin = *given;
    // Only the first of a chain of copies is kept, so that junk that goes round makes no more.
    if (origin.copied_from && origin_by_id(origin.copied_from)->copied_from)
        origin.copied_from = origin_by_id(origin.copied_from)->copied_from;
    uint64_t memory = word_map_key((uintptr_t)origin.buffer + (uintptr_t)origin.name, origin.kind);
    uint64_t key = word_map_key(memory, (uint64_t)origin.copied_from << 32 | origin.place);
    return with_origin((Taint)(uint32_t)offset << 32 | bytes, id_for(key, &origin));
}

static uint32_t remember_launch(const Run *run) {
    const Operation *operation = run->launch->operation;
    if (!launches.count || launches.items[launches.count - 1].operation.id != operation->id)
        ARRAY_PUSH(launches,
                   (PastLaunch){*run->launch, *operation, run->info, run->blocks, run->threads});
    return (uint32_t)launches.count;
}

Taint origin_stored(const Access *access, unsigned lane, Taint taint) {
    Origin origin = *origin_by_id(origin_of(taint));
    if (origin.launch) return taint;
    const Warp *warp = access->warp;
    origin.stored_at = place_at(warp, access->instruction, lane);
    origin.launch = remember_launch(warp->run);
    origin.block = warp->block->number;
    origin.thread = warp->index * LANES + lane;
    origin.offset = (uint32_t)(taint >> 32);
    uint64_t key = word_map_key(word_map_key(origin_of(taint), origin.launch), origin.stored_at);
    return with_origin(taint, id_for(key, &origin));
}

bool origin_was_stored(Taint taint) {
    return origin_by_id(origin_of(taint))->launch;
}

void origin_note_leftover(Taint taint) {
    if (leftovers.count == MAX_LEFTOVERS || !origin_was_stored(taint)) return;
    for (size_t i = 0; i < leftovers.count; i++)
        if (origins_agree(leftovers.items[i], taint)) return;
    ARRAY_PUSH(leftovers, taint);
}

bool origin_is_librarys(Taint taint, const Run *run, const Instruction *use) {
    const Origin *root = root_of(origin_of(taint));
    bool is_library_kernel = !run->info->place.file;
    switch (root->kind) {
    case ORIGIN_LOCAL: return root->name && !root->declared_at.file;
    case ORIGIN_SHARED: return is_library_kernel && !root->declared_at.file;
    case ORIGIN_REGISTER: return is_library_kernel && !use->place;
    default: return false;
    }
}

Place origin_place(Taint taint, Place used_at) {
    const Origin *origin = origin_by_id(origin_of(taint));
    uint32_t place = origin->place ? origin->place : origin->stored_at;
    return place ? place_by_id(place) : used_at;
}

bool origins_agree(Taint a, Taint b) {
    return same_memory(root_of(origin_of(a)), root_of(origin_of(b)));
}

void origins_blame_race(const Buffer *buffer) {
    Origin like = {.kind = buffer->id ? ORIGIN_GLOBAL : ORIGIN_SHARED,
                   .buffer = buffer_by_id(buffer->id),
                   .name = buffer->id ? NULL : buffer->name};
    if (!is_explained(&like)) ARRAY_PUSH(explained, like);
}

static Statement origin_phrase(const Origin *origin) {
    if (origin->buffer) return memory_phrase(origin->buffer);
    return origin->kind == ORIGIN_SHARED ? SAY(shared_memory_named, .name = origin->name)
                                         : SAY(local_variable, .name = origin->name);
}

void origins_explain_unset(SimFinding *finding, Buffer *buffer, size_t offset) {
    size_t filled = buffer->last_filled_size;
    if (finding_explain_unset(finding, buffer, offset)) return;
    if (buffer->last_filled_at && filled && filled < buffer->size) {
        finding_relate(
            finding, host_site_place(buffer->last_filled_at),
            SAY(filled_only_in_part, .filled = (Number)filled, .size = (Number)buffer->size));
        bool looks_like_a_count = buffer->size % filled == 0 && buffer->size / filled <= 16;
        finding_advise(finding, filled == sizeof(void *) ? SAY(filled_size_is_a_pointers)
                                : looks_like_a_count     ? SAY(filled_size_counts_elements)
                                                         : SAY(what_fills_the_rest));
    } else {
        finding_advise(finding, SAY(new_memory_holds_leftovers));
    }
}

// `offset` is SIZE_MAX when it is not known.
static void explain(SimFinding *finding, const Origin *origin, size_t offset) {
    if (origin->buffer) {
        origins_explain_unset(finding, origin->buffer, offset);
        finding_relate_buffer(finding, origin->buffer);
        return;
    }
    finding_relate(finding, origin->declared_at, SAY(buffer_declared_here, .name = origin->name));
    finding_advise(finding, origin->kind == ORIGIN_SHARED    ? SAY(shared_memory_holds_leftovers)
                            : origin->kind == ORIGIN_SHUFFLE ? SAY(shuffle_needs_both_lanes)
                                                             : SAY(local_starts_without_value));
}

uint64_t origins_library_cause(Buffer *buffer, HostSite site, SimFinding *finding) {
    Origin origin = {.kind = ORIGIN_GLOBAL, .buffer = buffer, .finding = finding};
    uint32_t id = id_for(word_map_key(word_map_key(site, 0), (uintptr_t)buffer), &origin);
    if (origin_by_id(id)->finding != finding) finding_discard(finding);
    return with_origin(TAINT_COMPUTED, id);
}

uint64_t origins_computed_cause(const Buffer *buffer, size_t offset) {
    Taint taint = definedness_cause(buffer, offset);
    return taint & TAINT_COMPUTED ? taint : 0;
}

static void report_librarys(const Origin *root, Use use, Place used_at) {
    if (use == USE_STORED) return;
    ARRAY_PUSH(explained, *root);
    finding_relate(root->finding, used_at, SAY(library_result_used_here, .use = use));
    finding_send_if_new(root->finding);
}

// A local's element size is that of its declaration, and any other's that of the access.
static Statement unset_part_phrase(const Origin *origin, uint32_t offset) {
    Statement memory = origin_phrase(origin);
    unsigned size = origin->element_size;
    if (!size || (origin->buffer && origin->buffer->size == size)) return memory;
    ArrayShape shape = origin->buffer
                           ? shape_of_buffer(origin->buffer, size)
                           : shape_of_variable(origin->name, origin->declared_at.line, size);
    return origin->kind == ORIGIN_LOCAL && struct_size_in(&shape, 0)
               ? member_phrase(memory, shape, offset)
               : part_phrase(memory, shape, offset, size);
}

// The finding stands where `reader` read the value, and `used_at` is where it came to matter.
static void report(Culprit reader, bool names_reader, Taint taint, Use use, Place used_at) {
    const Origin *origin = origin_by_id(origin_of(taint)), *root = root_of(origin_of(taint));
    if (is_explained(root)) return;
    if (root->finding) {
        report_librarys(root, use, used_at);
        return;
    }
    reader.place = origin_place(taint, reader.place);
    if (!is_waived_at(KIND_UNINITIALISED, reader.place)) ARRAY_PUSH(explained, *root);
    Severity severity = use == USE_STORED ? SEVERITY_NOTE : SEVERITY_ERROR;
    if (!is_news(&reader, KIND_UNINITIALISED, severity)) return;

    uint32_t offset = (uint32_t)(taint >> 32);
    Statement thread = names_reader ? culprit_phrase(&reader) : (Statement){0};
    Statement element = unset_part_phrase(origin, offset);
    SimFinding *finding = finding_begin(
        KIND_UNINITIALISED, severity, reader.place,
        origin->kind == ORIGIN_SHUFFLE
            ? SAY(shuffled_from_absent_lane, .thread = thread, .lane = offset, .use = use)
            : SAY(read_unset_value, .thread = thread, .element = element, .use = use));
    Place stored_at = place_by_id(origin->stored_at);
    if (stored_at.line != reader.place.line)
        finding_relate(finding, stored_at, SAY(unset_value_stored_here));
    if (used_at.line != reader.place.line)
        finding_relate(finding, used_at, SAY(unset_value_used_here, .use = use));
    if (!same_memory(root, origin))
        finding_relate(finding, place_by_id(root->place),
                       SAY(unset_value_copied_from, .memory = origin_phrase(root)));
    explain(finding, root, root == origin ? offset : SIZE_MAX);
    if (origin->buffer) detail_bytes(finding, origin->buffer, offset, origin->element_size);
    send_kernel_finding(finding, &reader);
}

static void report_stored(Taint taint, Use use, Place used_at) {
    const Origin *origin = origin_by_id(origin_of(taint));
    PastLaunch past = launches.items[origin->launch - 1];
    past.launch.operation = &past.operation;
    const Run run = {
        .launch = &past.launch, .info = past.info, .blocks = past.blocks, .threads = past.threads};
    Place place = host_site_place(past.operation.site);
    report((Culprit){&run, origin->block, origin->thread, place}, origin->offset == taint >> 32,
           taint, use, used_at);
}

void origin_report(const Culprit *culprit, Taint taint, Use use) {
    if (origin_was_stored(taint))
        report_stored(taint, use, culprit->place);
    else
        report(*culprit, true, taint, use, culprit->place);
}

void origins_report_arrival(uint64_t cause, HostSite site) {
    const Origin *origin = origin_by_id(origin_of(cause));
    if ((origin->launch || origin->finding) && !is_explained(root_of(origin_of(cause))))
        origin_report(&(Culprit){.place = host_site_place(site ? site : host_site_here())}, cause,
                      USE_HOST);
}

bool origins_blame_library(const Buffer *buffer, size_t offset, HostSite site) {
    uint64_t cause = origins_computed_cause(buffer, offset);
    bool is_librarys = cause && origin_by_id(origin_of(cause))->finding;
    if (is_librarys) origins_report_arrival(cause, site);
    return is_librarys;
}

void origins_check_arrival(Buffer *buffer, size_t offset, size_t size, HostSite site) {
    if (!definedness_has_causes(buffer)) return;
    definedness_notice_host_writes(buffer, offset, size);
    uint32_t seen = 0;
    for (size_t at = offset; at < offset + size; at++) {
        Taint taint = undefined_mask(buffer, at, 1) ? definedness_cause(buffer, at) : 0;
        if (!(taint & TAINT_COMPUTED) || origin_of(taint) == seen) continue;
        seen = origin_of(taint);
        origins_report_arrival(taint, site);
    }
}

void origins_report_leftovers(void) {
    for (size_t i = 0;
         i < leftovers.count && settings()->trace != TRACE_OFF && !something_went_wrong(); i++)
        report_stored(leftovers.items[i], USE_STORED, (Place){0});
}

bool engine_explain_copied_junk(SimFinding *finding, const Buffer *buffer) {
    if (!buffer->undefined_origin) return false;
    const Origin *root = root_of(buffer->undefined_origin);
    finding_relate(finding, place_by_id(root->place ? root->place : buffer->undefined_stored_at),
                   root->kind == ORIGIN_SHUFFLE
                       ? SAY(kernel_stored_shuffled_junk)
                       : SAY(kernel_copied_junk_from, .memory = origin_phrase(root)));
    explain(finding, root, SIZE_MAX);
    return true;
}
