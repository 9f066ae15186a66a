// What one load, store or atomic by a warp costs, by the rules of the memory that it reaches.
#pragma once

#include "protocol/events/kernels.def"
#include "sim/machine/access.h"

enum { SECTOR_BYTES = 32, CACHE_LINE_BYTES = 128, BANKS = 32, BANK_BYTES = 4 };

typedef struct {
    const Access *access;
    AccessSpace space;
    uint32_t lanes;
    uint32_t shared_array;     // that of the first lane
    uint64_t addresses[LANES]; // as a card would lay out shared memory and the stack
    // These are as in AccessPattern.
    unsigned bytes, pieces, ideal_pieces, cache_lines;
    unsigned repeated_sectors; // among the pieces of a copy
} Request;

static inline unsigned pieces_of(unsigned bytes, unsigned piece) {
    return (bytes + piece - 1) / piece;
}

static inline unsigned bank_of(uint64_t address) {
    return address / BANK_BYTES % BANKS;
}

// Values of 8 bytes go through the banks half a warp at a time, and of 16 a quarter.
static inline unsigned lanes_in_a_pass(unsigned size) {
    return size > BANK_BYTES ? BANKS * BANK_BYTES / size : LANES;
}

// Those of the lanes that are in the same part of the warp as the first, if a part has `width`.
static inline uint32_t first_part_of(uint32_t lanes, unsigned width) {
    return lanes & ALL_LANES >> (LANES - width) << first_lane(lanes) / width * width;
}

// The lanes of `*lanes` that go to the same space as the first of them, which it takes from there.
// The space is IN_NO_SPACE when the access costs nothing, or is out of bounds.
void request_take(Request *request, const Access *access, const Row *addresses, uint32_t *lanes);
// Adds what some of its lanes cost in shared memory.
void request_add_passes(Request *request, uint32_t lanes);
// The words of 4 bytes that each lane moves.
unsigned request_words(const Request *request);
// Nsight Compute's ideal for global memory: the sectors that the lanes would fill side by side, or
// those that they touch if these are fewer.
unsigned request_packed_sectors(const Request *request);
// False when most of the lanes are not evenly spaced.
bool request_stride(const Request *request, int64_t *stride);
// Whether the lanes of an atomic that share an address update it as one.
bool request_is_combined(const Request *request);
