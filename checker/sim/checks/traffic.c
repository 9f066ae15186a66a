#include "sim/checks/traffic.h"

#include "sim/base/settings.h"
#include "sim/checks/copy_costs.h"
#include "sim/checks/occupancy.h"
#include "sim/checks/partings.h"
#include "sim/checks/patterns.h"
#include "sim/decode/matrices.h"
#include "sim/decode/places.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t instructions;
    bool is_fetching; // further loads can travel with the one that is on its way
    bool has_uncommitted_copy;
    // A bit for each batch of copies since its last arithmetic. The lowest is the latest.
    uint32_t fresh_batches;
    PartedAt parted_at;
} WarpTraffic;

typedef struct {
    CountersEvent event;
    uint32_t line_count;
    TrafficCounts *lines; // by place
    Parting *partings;    // likewise
    PatternLog log;
    ARRAY(WarpTraffic) warps; // of each resident block
} Traffic;

// From the start of the counting run to the end of the checked one.
static Traffic *traffic;

static void traffic_create(Run *run) {
    traffic = alloc_zeroed(1, sizeof *traffic);
    traffic->line_count = place_count();
    traffic->lines = alloc_zeroed(traffic->line_count, sizeof *traffic->lines);
    traffic->partings = alloc_zeroed(traffic->line_count, sizeof *traffic->partings);
    traffic->event = (CountersEvent){.operation = run->launch->operation->id,
                                     .kernel = run->info->name,
                                     .defined_at = run->info->place,
                                     .launched_at = host_site_place(run->launch->operation->site),
                                     .blocks = (Number)run->blocks,
                                     .threads = run->threads,
                                     .code_instructions = (Number)run->program->code.count};
    if (settings()->is_for_advice && run->info->place.file)
        traffic->event.has_occupancy = occupancy_of(run, &traffic->event.occupancy);
}

static void traffic_start_block(Block *block) {
    size_t first = (size_t)block->slot * block->run->warps, end = first + block->run->warps;
    while (traffic->warps.count < end) ARRAY_PUSH(traffic->warps, (WarpTraffic){0});
    memset(traffic->warps.items + first, 0, (end - first) * sizeof(WarpTraffic));
}

static WarpTraffic *traffic_of(const Warp *warp) {
    return &traffic->warps.items[warp->block->slot * warp->run->warps + warp->index];
}

static Number *operations_of(TrafficCounts *counts, PtxType type) {
    if (type == PTX_F32) return &counts->float_operations;
    return type == PTX_F64 ? &counts->double_operations : &counts->half_operations;
}

// A copy overlaps with nothing if its warp does no arithmetic before waiting for it.
static void follow_copies(Warp *warp, const Instruction *at, uint32_t lane) {
    WarpTraffic *own = traffic_of(warp);
    if (at->operations || at->op == OP_MATRIX) own->fresh_batches = 0;
    own->has_uncommitted_copy |= at->purpose == FOR_COPY;
    if (at->op != OP_COPY_MARK) return;
    if (at->mode == MARK_COMMIT) {
        own->fresh_batches = own->fresh_batches << 1 | own->has_uncommitted_copy;
        traffic->event.copy_batches += own->has_uncommitted_copy;
        own->has_uncommitted_copy = false;
    } else if (at->mode == MARK_WAIT) {
        uint32_t spared = row_of(warp, at->sources[0])->u32[lane];
        uint32_t ended = spared < 32 ? own->fresh_batches >> spared << spared : 0;
        own->fresh_batches &= ~ended;
        traffic->event.idle_batches += __builtin_popcount(ended);
        if (ended) traffic->event.idle_wait_at = place_by_id(place_at(warp, at, lane));
    }
}

static void traffic_count_instructions(Warp *warp, const Instruction *first,
                                       const Instruction *last) {
    uint32_t lanes = lane_count(warp->lanes), lane = first_lane(warp->lanes), count = 0;
    // The jumps that decoding adds are not the program's.
    for (const Instruction *at = first; at <= last && at->op != OP_JUMP; at++, count++) {
        TrafficCounts *counts = &traffic->lines[place_at(warp, at, lane)];
        counts->warp_instructions++;
        counts->lane_instructions += lanes;
        counts->texture_requests += at->op == OP_TEXTURE || at->purpose == FOR_SURFACE;
        if (at->operations) *operations_of(counts, at->type) += (Number)at->operations * lanes;
        if (warp->run->program->has_copy_marks) follow_copies(warp, at, lane);
    }
    WarpTraffic *own = traffic_of(warp);
    own->instructions += count;
    own->is_fetching = false;
    if ((Number)own->instructions > traffic->event.busiest_warp_instructions)
        traffic->event.busiest_warp_instructions = (Number)own->instructions;
    partings_count(traffic->partings, own->parted_at, warp, last, count);
}

static void traffic_count_product(Warp *warp, const Instruction *first) {
    const MatrixForm *form = first->matrix;
    if (form->kind != MATRIX_PRODUCT) return;
    const Fragment *d = &form->fragments[TILE_D];
    TrafficCounts *counts = &traffic->lines[place_at(warp, first, 0)];
    *(d->element == TENSOR_F64 ? &counts->double_operations : &counts->tensor_operations) +=
        (Number)2 * d->rows * d->columns * form->sum.depth;
}

static void count_atomic(TrafficCounts *counts, const Request *request) {
    bool is_shared = request->space == IN_SHARED;
    if (!is_shared && request->space != IN_GLOBAL) return;
    *(is_shared ? &counts->shared_atomics : &counts->global_atomics) += lane_count(request->lanes);
    ++*(is_shared ? &counts->shared_atomic_requests : &counts->global_atomic_requests);
}

static void count_move(TrafficCounts *counts, const Request *request) {
    bool stores = request->access->kind == ACCESS_WRITE;
    if (request->space == IN_GLOBAL) {
        ++*(stores ? &counts->global_store_requests : &counts->global_load_requests);
        *(stores ? &counts->global_store_sectors : &counts->global_load_sectors) += request->pieces;
    } else if (request->space == IN_SHARED) {
        ++*(stores ? &counts->shared_store_requests : &counts->shared_load_requests);
        *(stores ? &counts->shared_store_conflicts : &counts->shared_load_conflicts) +=
            request->pieces - request->ideal_pieces;
    } else if (request->space == IN_LOCAL) {
        *(stores ? &counts->local_store_requests : &counts->local_load_requests) +=
            request_words(request);
        *(stores ? &counts->local_store_sectors : &counts->local_load_sectors) += request->pieces;
    }
}

// A load cannot start before an earlier store, which may be to the same address.
static void count_wait(const Request *request, bool fetches) {
    WarpTraffic *own = traffic_of(request->access->warp);
    traffic->event.memory_waits += fetches && !own->is_fetching;
    if (request->space == IN_GLOBAL)
        own->is_fetching = request->access->kind == ACCESS_READ && (fetches || own->is_fetching);
}

// ptxas finds registers for some small arrays that the PTX leaves in local memory.
static bool has_stack(void) {
    return !traffic->event.has_occupancy || traffic->event.occupancy.stack_bytes;
}

static void count_request(const Request *request) {
    if (request->space == IN_NO_SPACE || (request->space == IN_LOCAL && !has_stack())) return;
    TrafficCounts *counts = &traffic->lines[request->access->place];
    (request->access->kind == ACCESS_ATOMIC ? count_atomic : count_move)(counts, request);
    if (request->space == IN_GLOBAL)
        counts->global_ideal_sectors += request_packed_sectors(request);
    count_wait(request, pattern_log_add(&traffic->log, request));
}

static void traffic_count_copy(Warp *warp, const Instruction *mark) {
    CopyCost cost;
    if (mark->mode != MARK_COPY || !copy_measure(&cost, warp, mark)) return;
    count_request(&cost.load);
    count_request(&cost.store);
    traffic->lines[cost.write.place].copy_source_conflicts += cost.source_conflicts;
}

static void traffic_count_access(const Access *access, const Row *addresses) {
    // A copy is counted at its mark. Bulk copies, mbarriers and surfaces have units of their own.
    const Instruction *instruction = access->instruction;
    if (instruction->purpose >= FOR_COPY) return;
    if (instruction->merged_size == MERGED_AWAY) {
        TrafficCounts *counts = &traffic->lines[access->place];
        ++*(access->kind == ACCESS_READ ? &counts->shared_merged_loads
                                        : &counts->shared_merged_stores);
        return;
    }
    Access merged;
    if (instruction->merged_size) {
        merged = *access;
        merged.size = instruction->merged_size;
        access = &merged;
    }
    for (uint32_t lanes = access->lanes; lanes;) {
        Request request;
        request_take(&request, access, addresses, &lanes);
        count_request(&request);
    }
}

static void add_counts(TrafficCounts *total, const TrafficCounts *part) {
    for (const Field *field = TrafficCounts_type()->fields; field->name; field++)
        *(Number *)((char *)total + field->offset) +=
            *(const Number *)((const char *)part + field->offset);
}

static int by_line(const void *a, const void *b) {
    Place first = ((const LineTraffic *)a)->place, second = ((const LineTraffic *)b)->place;
    int files = strcmp(first.file, second.file);
    return files ? files : first.line - second.line;
}

static void traffic_sum_up(Run *run) {
    (void)run;
    CountersEvent *event = &traffic->event;
    for (uint32_t id = 0; id < traffic->line_count; id++) {
        add_counts(&event->counts, &traffic->lines[id]);
        if (!id) continue;
        traffic->partings[id].place = place_by_id(id);
        if (traffic->lines[id].warp_instructions)
            ARRAY_PUSH(event->lines, (LineTraffic){place_by_id(id), traffic->lines[id]});
        if (traffic->partings[id].warp_instructions)
            ARRAY_PUSH(event->partings, traffic->partings[id]);
    }
    if (event->lines.count)
        qsort(event->lines.items, event->lines.count, sizeof *event->lines.items, by_line);
    pattern_log_close(&traffic->log);
    event->patterns = traffic->log.patterns;
    free(traffic->warps.items);
    free(traffic->partings);
    free(traffic->lines);
}

static void traffic_send(Run *run) {
    (void)run;
    if (!traffic) return;
    channel_send(CountersEvent_type(), &traffic->event);
    value_free(CountersEvent_type(), &traffic->event);
    free(traffic);
    traffic = NULL;
}

const Observer traffic_counter = {
    .run_started = traffic_create,
    .block_started = traffic_start_block,
    .ran_basic_block = traffic_count_instructions,
    .requesting = traffic_count_access,
    .marked_copies = traffic_count_copy,
    .using_matrix = traffic_count_product,
    .run_ended = traffic_sum_up,
};

const Observer traffic_sender = {.run_ended = traffic_send};
