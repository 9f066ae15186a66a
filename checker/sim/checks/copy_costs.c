#include "sim/checks/copy_costs.h"

// The cache finds a line in one of four sets of tags. Each bit of the set's number is the parity of
// some bits of the line's.
static unsigned tag_set_of(uint64_t line) {
    return (unsigned)(__builtin_parityll(line & 0xF7AB5) | __builtin_parityll(line & 0x1AD5DA)
                                                               << 1);
}

// The lanes whose lines are found in one go: the first line that each set is asked for.
static uint32_t looked_up_together(const Request *load, uint32_t lanes) {
    uint64_t lines[4] = {0};
    uint32_t found = 0;
    EACH_OF (lane, lanes) {
        uint64_t line = load->addresses[lane] / CACHE_LINE_BYTES, *held = &lines[tag_set_of(line)];
        if (!*held) *held = line;
        found |= (uint32_t)(*held == line) << lane;
    }
    return found;
}

// The cache has the same banks as shared memory, and a copy gets no broadcast from them. A lane
// goes after every earlier one that shares a bank with it, at either end. `to` is NULL for a
// destination that never conflicts.
static unsigned passes_of(const uint64_t *from, const uint64_t *to, uint32_t lanes) {
    unsigned read_until[BANKS] = {0}, written_until[BANKS] = {0}, passes = 0;
    EACH_OF (lane, lanes) {
        unsigned *read = &read_until[bank_of(from[lane])];
        unsigned *written = &written_until[to ? bank_of(to[lane]) : lane];
        *read = *written = 1 + (*read > *written ? *read : *written);
        if (*read > passes) passes = *read;
    }
    return passes;
}

static void add_cached_passes(CopyCost *cost) {
    const uint64_t *from = cost->load.addresses;
    for (uint32_t waiting = cost->load.lanes, found; waiting; waiting &= ~found) {
        found = looked_up_together(&cost->load, waiting);
        for (uint32_t rest = found, part; rest; rest &= ~part) {
            part = first_part_of(rest, lanes_in_a_pass(cost->read.size));
            unsigned least = passes_of(from, NULL, part);
            cost->store.pieces += passes_of(from, cost->store.addresses, part);
            cost->store.ideal_pieces += least;
            cost->source_conflicts += least - 1;
        }
    }
}

// Without the cache, a sector serves two lanes only if its halves land in one sector's room.
static void measure_uncached_sectors(Request *load, const Request *store) {
    const uint64_t *from = load->addresses, *to = store->addresses;
    unsigned sectors = 0;
    EACH_OF (lane, load->lanes) {
        bool shares = false;
        EACH_OF (other, load->lanes & ((1U << lane) - 1))
            shares |= (from[lane] ^ from[other]) < SECTOR_BYTES &&
                      (from[lane] ^ from[other]) == (to[lane] ^ to[other]);
        sectors += !shares;
    }
    load->repeated_sectors = sectors - load->pieces;
    load->pieces = sectors;
}

static uint32_t lanes_given_less(Warp *warp, const Instruction *mark, uint32_t bytes) {
    uint32_t lanes = 0;
    EACH_OF (lane, warp->lanes)
        lanes |= (uint32_t)(row_of(warp, mark->sources[2])->u32[lane] < bytes) << lane;
    return lanes;
}

bool copy_measure(CopyCost *cost, Warp *warp, const Instruction *mark) {
    uint32_t empty = lanes_given_less(warp, mark, 1), unread = warp->lanes & ~empty;
    uint32_t unwritten = warp->lanes;
    *cost = (CopyCost){.read = {.warp = warp,
                                .instruction = mark,
                                .kind = ACCESS_READ,
                                .place = place_at(warp, mark, first_lane(warp->lanes)),
                                .size = mark->copied_bytes}};
    cost->write = cost->read;
    cost->write.kind = ACCESS_WRITE;
    request_take(&cost->store, &cost->write, row_of(warp, mark->sources[0]), &unwritten);
    if (unread) request_take(&cost->load, &cost->read, row_of(warp, mark->sources[1]), &unread);
    if (unread || unwritten || cost->store.space != IN_SHARED ||
        (cost->load.lanes && cost->load.space != IN_GLOBAL))
        return false;

    // Zeros are written as by a plain store.
    cost->store.pieces = cost->store.ideal_pieces = 0;
    request_add_passes(&cost->store, empty);
    if (!mark->bypasses_cache) {
        add_cached_passes(cost);
        return true;
    }
    request_add_passes(&cost->store, lanes_given_less(warp, mark, mark->copied_bytes) & ~empty);
    measure_uncached_sectors(&cost->load, &cost->store);
    // What arrives from beyond the cache waits for no bank.
    unsigned arrivals = pieces_of(cost->load.pieces * SECTOR_BYTES, CACHE_LINE_BYTES);
    cost->store.pieces += arrivals;
    cost->store.ideal_pieces += arrivals;
    return true;
}
