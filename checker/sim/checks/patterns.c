#include "sim/checks/patterns.h"

#include "sim/decode/places.h"
#include "sim/memory/notes.h"
#include "sim/memory/pages.h"

// One sector of global memory, during one launch.
typedef struct {
    uint32_t reader;  // the block that last read it, from 1
    uint32_t used[2]; // a bit for each byte that was read, and for each that was written
    uint32_t atomic_turns;
} Sector;

typedef struct {
    Sector *sectors;
    uint64_t first, count;
} History;

typedef struct {
    size_t number; // of its pattern, from 1
    unsigned most_waste;
} Site;

static History *history_of(PatternLog *log, const Buffer *buffer) {
    History *history = WORD_MAP_AT(&log->histories, History, buffer->id);
    if (history->sectors) return history;
    history->first = buffer->address / SECTOR_BYTES;
    history->count = buffer->size / SECTOR_BYTES + 2;
    history->sectors = (Sector *)pages_reserve(history->count * sizeof(Sector));
    return history;
}

static void forget_history(void *record) {
    History *history = record;
    pages_release((uint8_t *)history->sectors, history->count * sizeof(Sector));
}

// Several parameters may point into one buffer. The nearest below the address names it.
static const char *name_in_kernel(const Run *run, Buffer *buffer, uint64_t address) {
    const KernelInfo *info = run->info;
    const char *name = NULL;
    uint64_t nearest = 0;
    for (uint32_t i = 0; i < info->parameter_count; i++) {
        if (info->parameter_sizes[i] != sizeof address) continue;
        uint64_t pointer = read_bytes(run->launch->parameters + info->parameter_offsets[i], 8);
        if (pointer < buffer->address || pointer > address || pointer < nearest) continue;
        name = pointer == nearest ? NULL : info->parameter_names[i];
        nearest = pointer;
    }
    return name ? name : buffer_name(buffer);
}

static const char *name_of(const Request *request, Buffer *buffer) {
    const Run *run = request->access->warp->run;
    if (request->space == IN_SHARED)
        return run->program->shared_arrays.items[request->shared_array].name;
    return buffer ? name_in_kernel(run, buffer, request->addresses[first_lane(request->lanes)])
                  : NULL;
}

static Site *site_of(PatternLog *log, const Request *request, const char *name) {
    static const TouchKind kinds[] = {TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC};
    const Access *access = request->access;
    uint64_t what = (uint64_t)access->place << 16 | request->space << 8 | access->kind;
    Site *site = WORD_MAP_AT(&log->sites, Site, word_map_key(what, (uintptr_t)name));
    if (site->number) return site;
    ARRAY_PUSH(log->patterns, (AccessPattern){.place = place_by_id(access->place),
                                              .space = request->space,
                                              .kind = kinds[access->kind],
                                              .name = name});
    site->number = log->patterns.count;
    if (access->instruction->purpose == FOR_TILE || access->instruction->purpose == FOR_MATRIX_ROW)
        FIELD_SET(&log->patterns.items[site->number - 1], is_tile, true);
    return site;
}

// Lanes that update different words of a sector share a turn.
static uint32_t turns_at(const Request *request, unsigned lane) {
    uint64_t sector = request->addresses[lane] / SECTOR_BYTES;
    uint8_t updates[SECTOR_BYTES] = {0}, most = 0;
    EACH_OF (other, request->lanes) {
        if (request->addresses[other] / SECTOR_BYTES != sector) continue;
        if (other < lane) return 0;
        uint8_t count = ++updates[request->addresses[other] % SECTOR_BYTES];
        if (count > most) most = count;
    }
    return request_is_combined(request) ? 1 : most;
}

static void follow_sectors(AccessPattern *pattern, History *history, const Request *request) {
    const Access *access = request->access;
    uint32_t block = (uint32_t)access->warp->block->number + 1;
    uint32_t bytes = (uint32_t)((1ULL << access->size) - 1);
    EACH_OF (lane, request->lanes) {
        uint64_t address = request->addresses[lane];
        uint64_t number = address / SECTOR_BYTES - history->first;
        if (number >= history->count) continue;
        Sector *sector = &history->sectors[number];
        uint32_t *used = &sector->used[access->kind != ACCESS_READ];
        uint32_t fresh = bytes << address % SECTOR_BYTES & ~*used;
        pattern->new_sectors += !*used;
        if (fresh) pattern->new_bytes += __builtin_popcount(fresh);
        *used |= fresh;
        if (access->kind == ACCESS_READ) {
            pattern->fetched_sectors += sector->reader != block;
            sector->reader = block;
        } else if (access->kind == ACCESS_ATOMIC) {
            sector->atomic_turns += turns_at(request, lane);
            if (sector->atomic_turns > pattern->longest_queue)
                pattern->longest_queue = sector->atomic_turns;
        }
    }
}

bool pattern_log_add(PatternLog *log, const Request *request) {
    bool has_buffer = request->space == IN_GLOBAL || request->space == IN_CONSTANT;
    Buffer *buffer = has_buffer ? buffer_at(request->addresses[first_lane(request->lanes)]) : NULL;
    Site *site = site_of(log, request, name_of(request, buffer));
    AccessPattern *pattern = &log->patterns.items[site->number - 1];
    pattern->requests++;
    pattern->lanes += lane_count(request->lanes);
    pattern->lane_bytes += (Number)lane_count(request->lanes) * request->access->size;
    pattern->bytes += request->bytes;
    pattern->pieces += request->pieces;
    pattern->ideal_pieces += request->ideal_pieces;
    pattern->cache_lines += request->cache_lines;
    if (request->access->size > pattern->width) pattern->width = request->access->size;
    if (request->pieces > request->ideal_pieces + site->most_waste) {
        site->most_waste = request->pieces - request->ideal_pieces;
        pattern->has_stride = request_stride(request, &pattern->stride);
        if (!pattern->has_stride) pattern->stride = 0;
        pattern->splits_sectors = 2 * request->repeated_sectors > site->most_waste;
    }
    Number fetched = pattern->fetched_sectors;
    if (buffer && request->space == IN_GLOBAL)
        follow_sectors(pattern, history_of(log, buffer), request);
    pattern->fetched_sectors += request->repeated_sectors;
    return pattern->fetched_sectors > fetched;
}

void pattern_log_close(PatternLog *log) {
    word_map_free(&log->sites, NULL);
    word_map_free(&log->histories, forget_history);
}
