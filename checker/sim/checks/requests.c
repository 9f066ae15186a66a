#include "sim/checks/requests.h"

#include "sim/decode/addresses.h"

enum { WORD_BYTES = 4 };

// Moves the distinct values to the front, and returns how many there are.
static unsigned keep_distinct(uint64_t *values, unsigned count) {
    unsigned kept = 0;
    uint64_t greatest = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned seen = values[i] > greatest ? 0 : kept;
        while (seen && values[seen - 1] != values[i]) seen--;
        if (values[i] > greatest) greatest = values[i];
        if (!seen) values[kept++] = values[i];
    }
    return kept;
}

static unsigned gather(const Request *request, uint32_t lanes, uint64_t *values) {
    unsigned count = 0;
    EACH_OF (lane, lanes) values[count++] = request->addresses[lane];
    return count;
}

static unsigned keep_distinct_parts(uint64_t *values, unsigned count, unsigned divisor) {
    for (unsigned i = 0; i < count; i++) values[i] >>= __builtin_ctz(divisor);
    return keep_distinct(values, count);
}

unsigned request_words(const Request *request) {
    return pieces_of(request->access->size, WORD_BYTES);
}

unsigned request_packed_sectors(const Request *request) {
    unsigned packed = pieces_of(lane_count(request->lanes) * request->access->size, SECTOR_BYTES);
    return packed < request->pieces ? packed : request->pieces;
}

static void measure_global(Request *request) {
    uint64_t values[LANES];
    unsigned count = keep_distinct(values, gather(request, request->lanes, values));
    request->bytes = count * request->access->size;
    request->pieces = keep_distinct_parts(values, count, SECTOR_BYTES);
    request->cache_lines =
        keep_distinct_parts(values, request->pieces, CACHE_LINE_BYTES / SECTOR_BYTES);
    request->ideal_pieces = pieces_of(request->bytes, SECTOR_BYTES);
}

// A bank serves one word at a time: to any number of lanes, unless they are to update it.
static unsigned bank_passes(const Request *request, uint32_t lanes) {
    uint64_t units[LANES];
    unsigned size = request->access->size, unit = size > WORD_BYTES ? size : WORD_BYTES;
    unsigned count = gather(request, lanes, units), passes = 0;
    uint8_t load[BANKS] = {0};
    for (unsigned i = 0; i < count; i++) units[i] >>= __builtin_ctz(unit);
    if (request->access->kind != ACCESS_ATOMIC || request_is_combined(request))
        count = keep_distinct(units, count);
    for (unsigned i = 0; i < count; i++) {
        uint8_t *bank = &load[bank_of(units[i] * unit)];
        if (++*bank > passes) passes = *bank;
    }
    return passes;
}

static bool lanes_agree_at_distance(const Request *request, unsigned distance) {
    EACH_OF (lane, request->lanes)
        if (request->lanes >> (lane ^ distance) & 1 &&
            request->addresses[lane] != request->addresses[lane ^ distance])
            return false;
    return true;
}

// A wide load serves twice the lanes in a pass if they all ask in twos for the same value.
static bool loads_in_twos(const Request *request) {
    const Access *access = request->access;
    return access->kind == ACCESS_READ && access->size > WORD_BYTES &&
           access->instruction->purpose != FOR_MATRIX_ROW &&
           (lanes_agree_at_distance(request, 1) || lanes_agree_at_distance(request, 2));
}

void request_add_passes(Request *request, uint32_t lanes) {
    unsigned width = lanes_in_a_pass(request->access->size) << loads_in_twos(request);
    for (uint32_t part; lanes; lanes &= ~part) {
        part = first_part_of(lanes, width);
        request->pieces += bank_passes(request, part);
        request->ideal_pieces++;
    }
}

static void measure_shared(Request *request) {
    request_add_passes(request, request->lanes);
    unsigned size = request->access->size;
    uint64_t values[LANES];
    request->bytes = size * keep_distinct(values, gather(request, request->lanes, values));
}

static void measure_constant(Request *request) {
    uint64_t values[LANES];
    request->pieces = keep_distinct(values, gather(request, request->lanes, values));
    request->bytes = request->pieces * request->access->size;
    request->ideal_pieces = 1;
}

// The stacks of a warp are interleaved word by word, so a sector holds one word of eight lanes.
static void measure_local(Request *request) {
    enum { SECTOR_LANES = SECTOR_BYTES / WORD_BYTES };
    uint64_t sectors[LANES];
    unsigned count = 0, words = request_words(request);
    EACH_OF (lane, request->lanes)
        sectors[count++] = (request->addresses[lane] / WORD_BYTES * LANES + lane) / SECTOR_LANES;
    request->bytes = count * request->access->size;
    request->pieces = words * keep_distinct(sectors, count);
    request->ideal_pieces = words * pieces_of(count, SECTOR_LANES);
}

static AccessSpace space_of(const Access *access, uint64_t address) {
    uint32_t array = (uint32_t)address >> SHARED_SPAN_BITS;
    if (window_of(address) == SHARED_WINDOW)
        return array < access->warp->run->program->shared_arrays.count ? IN_SHARED : IN_NO_SPACE;
    if (window_of(address)) return window_of(address) == LOCAL_WINDOW ? IN_LOCAL : IN_NO_SPACE;
    return access->instruction->reads_constants ? IN_CONSTANT : IN_GLOBAL;
}

static uint64_t address_on_card(const Request *request, uint64_t address) {
    if (request->space == IN_LOCAL) return (uint64_t)stack_offset_of(address);
    if (request->space != IN_SHARED) return address;
    uint32_t array = (uint32_t)address >> SHARED_SPAN_BITS;
    uint32_t offset = (uint32_t)address - shared_address(array) +
                      request->access->warp->run->program->shared_arrays.items[array].offset;
    // A merged access may be counted at any of its words.
    return offset & ~(request->access->size - 1);
}

void request_take(Request *request, const Access *access, const Row *addresses, uint32_t *lanes) {
    uint64_t offset = (uint64_t)access->instruction->offset;
    uint64_t first = addresses->u64[first_lane(*lanes)] + offset;
    *request = (Request){.access = access,
                         .space = space_of(access, first),
                         .shared_array = (uint32_t)first >> SHARED_SPAN_BITS};
    EACH_OF (lane, *lanes) {
        uint64_t address = addresses->u64[lane] + offset;
        if (space_of(access, address) != request->space) continue;
        request->lanes |= 1U << lane;
        request->addresses[lane] = address_on_card(request, address);
    }
    *lanes &= ~request->lanes;
    switch (request->space) {
    case IN_GLOBAL: measure_global(request); break;
    case IN_SHARED: measure_shared(request); break;
    case IN_CONSTANT: measure_constant(request); break;
    case IN_LOCAL: measure_local(request); break;
    case IN_NO_SPACE: break;
    }
}

bool request_stride(const Request *request, int64_t *stride) {
    uint64_t values[LANES];
    unsigned count = gather(request, request->lanes, values);
    for (unsigned i = 1; i < count; i++) {
        unsigned alike = 0;
        for (unsigned k = 1; k < count; k++)
            alike += values[k] - values[k - 1] == values[i] - values[i - 1];
        *stride = (int64_t)(values[i] - values[i - 1]);
        if (2 * alike >= count) return true;
    }
    return false;
}

// ptxas sums a warp's integers first if it can see that they go to one address, and has an
// instruction that counts the lanes at each word of shared memory.
bool request_is_combined(const Request *request) {
    const Instruction *atomic = request->access->instruction;
    if (ptx_type_is_float(atomic->type) || atomic->mode >= ATOMIC_EXCH) return false;
    if (request->space == IN_SHARED && atomic->adds_one && request->access->size == WORD_BYTES)
        return true;
    if (!atomic->has_one_address) return false;
    uint64_t values[LANES];
    return keep_distinct(values, gather(request, request->lanes, values)) == 1;
}
