#include "report/advice/wording.h"

#include "protocol/statements/speed.def"
#include "protocol/statements/tiles.def"
#include "report/advice/effort.h"
#include "report/advice/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_STRUCT = 128, LEAST_RELOADS = 2, MOST_REGISTERS = 255 };

double figure_of(double value) {
    if (!(value > 0) || !isfinite(value)) return 0;
    double scale = value >= 10 ? 1 : pow(10, 1 - floor(log10(value)));
    return round(value * scale) / scale;
}

static double ratio_of(Number a, Number b) {
    return figure_of((double)a / (double)b);
}

static bool is_same_name(const char *a, const char *b) {
    return !strcmp(a ? a : "", b ? b : "");
}

bool is_same_use(const AccessPattern *a, const AccessPattern *b) {
    return a->space == b->space && a->kind == b->kind && is_same_name(a->name, b->name);
}

bool pattern_is_wasteful(const AccessPattern *pattern) {
    double fair = (double)pattern->ideal_pieces;
    if (pattern->space == IN_GLOBAL) fair = fmax(fair, (double)pattern->lane_bytes / SECTOR_SIZE);
    return pattern->ideal_pieces > 0 && (double)pattern->pieces >= 1.5 * fair;
}

// Neighbours that touch or share an element are no cause of waste, and the learner does not
// choose which part of a tile each lane takes.
static Number gap_of(const AccessPattern *pattern) {
    Number gap = pattern->stride < 0 ? (Number)(0 - (uint64_t)pattern->stride) : pattern->stride;
    return gap > pattern->width && !pattern->is_tile ? gap : 0;
}

static bool updates_same_words(const AccessPattern *pattern) {
    return pattern->kind == TOUCH_ATOMIC &&
           (double)pattern->bytes < (double)pattern->lane_bytes / 2;
}

Statement pattern_message(const AccessPattern *pattern) {
    double passes = ratio_of(pattern->pieces, pattern->requests);
    double times = figure_of(SECTOR_SIZE * (double)pattern->pieces / (double)pattern->bytes);
    if (pattern->splits_sectors)
        return SAY(copy_splits_sectors, .name = pattern->name, .times = times);
    if (pattern->space == IN_GLOBAL)
        return SAY(access_moves_too_much, .kind = pattern->kind, .name = pattern->name,
                   .times = times, .stride = gap_of(pattern), .is_in_runs = pattern->has_stride);
    if (pattern->space == IN_CONSTANT)
        return SAY(constant_read_is_split, .name = pattern->name, .passes = passes);
    if (updates_same_words(pattern))
        return SAY(shared_atomics_queue_up, .name = pattern->name, .passes = passes);
    return SAY(access_queues_at_banks, .kind = pattern->kind, .name = pattern->name,
               .passes = passes, .ideal = ratio_of(pattern->ideal_pieces, pattern->requests),
               .stride = gap_of(pattern));
}

Statement pattern_hint(const AccessPattern *pattern) {
    Number gap = gap_of(pattern);
    if (pattern->splits_sectors) return SAY(keep_halves_together);
    if (pattern->is_tile)
        return pattern->space == IN_SHARED ? SAY(pad_tiles_by_pieces) : SAY(stage_tiles);
    if (pattern->space == IN_CONSTANT) return SAY(constants_are_for_broadcast);
    if (pattern->space == IN_SHARED)
        return updates_same_words(pattern) ? SAY(combine_within_warp)
                                           : SAY(banks_serve_one_word, .is_strided = gap > 0);
    return SAY(sectors_are_whole, .sectors = ratio_of(pattern->pieces, pattern->requests),
               .ideal = ratio_of(pattern->ideal_pieces, pattern->requests),
               .remedy = !pattern->has_stride   ? SAY(gather_nearby)
                         : !gap                 ? SAY(lengthen_runs)
                         : gap < LARGEST_STRUCT ? SAY(keep_fields_apart)
                                                : SAY(walk_along_rows));
}

// A program can send any numbers, so these sums may wrap but must not overflow.
static void add_number(Number *sum, Number more) {
    *sum = (Number)((uint64_t)*sum + (uint64_t)more);
}

AccessPattern pattern_for_array(const CountersEvent *launch, const AccessPattern *like) {
    AccessPattern sum = {.place = like->place,
                         .space = like->space,
                         .kind = like->kind,
                         .name = like->name,
                         .width = like->width,
                         .stride = like->stride};
    for (size_t i = 0; i < launch->patterns.count; i++) {
        const AccessPattern *part = &launch->patterns.items[i];
        if (!is_same_use(part, like)) continue;
        add_number(&sum.requests, part->requests);
        add_number(&sum.lanes, part->lanes);
        add_number(&sum.lane_bytes, part->lane_bytes);
        add_number(&sum.bytes, part->bytes);
        add_number(&sum.pieces, part->pieces);
        add_number(&sum.ideal_pieces, part->ideal_pieces);
        add_number(&sum.cache_lines, part->cache_lines);
        add_number(&sum.fetched_sectors, part->fetched_sectors);
        add_number(&sum.new_sectors, part->new_sectors);
        add_number(&sum.new_bytes, part->new_bytes);
        if (part->longest_queue > sum.longest_queue) sum.longest_queue = part->longest_queue;
    }
    return sum;
}

Statement atomics_message(const CountersEvent *launch, const AccessPattern *pattern) {
    AccessPattern all = pattern_for_array(launch, pattern);
    return SAY(atomics_queue_up, .name = pattern->name, .updates = pattern->lanes,
               .addresses = all.width > 0 ? all.new_bytes / all.width : 0,
               .turns = all.longest_queue);
}

Statement reloads_message(const CountersEvent *launch, Place place) {
    Statements arrays = {0};
    double asked = 0, fetched = 0;
    for (size_t i = 0; i < launch->patterns.count; i++) {
        const AccessPattern *read = &launch->patterns.items[i];
        if (read->space != IN_GLOBAL || read->kind != TOUCH_READ ||
            !is_same_place(read->place, place))
            continue;
        AccessPattern all = pattern_for_array(launch, read);
        double bytes = (double)all.lane_bytes;
        if (bytes < LEAST_RELOADS * SECTOR_SIZE * (double)all.fetched_sectors) continue;
        asked += bytes;
        fetched += SECTOR_SIZE * (double)all.fetched_sectors;
        ARRAY_PUSH(arrays, SAY(named_array, .name = read->name));
    }
    Statement message = {0};
    if (fetched > 0)
        message = SAY(block_loads_again, .arrays = arrays, .times = figure_of(asked / fetched));
    free(arrays.items);
    return message;
}

Statement local_message(const CountersEvent *launch) {
    double bytes = 0;
    for (size_t i = 0; i < launch->patterns.count; i++)
        if (launch->patterns.items[i].space == IN_LOCAL)
            bytes += (double)launch->patterns.items[i].bytes;
    double each = bytes / fmax(1, (double)launch->blocks * (double)launch->threads);
    return SAY(line_uses_local_memory, .bytes = launch->occupancy.stack_bytes,
               .each = llround(each));
}

Statement spill_message(const CountersEvent *launch) {
    return SAY(kernel_spills, .kernel = launch->kernel, .registers = launch->occupancy.registers,
               .bytes = launch->occupancy.spill_bytes);
}

Statement spill_hint(const CountersEvent *launch) {
    return SAY(allow_more_registers, .is_capped = launch->occupancy.registers < MOST_REGISTERS);
}

Statement occupancy_message(const CountersEvent *launch) {
    return SAY(few_warps_fit, .warps = launch->occupancy.warps, .most = MOST_WARPS,
               .cause = occupancy_cause_of(launch));
}

Place occupancy_place(const CountersEvent *launch) {
    bool is_of_kernel = launch->occupancy.limit == LIMITED_BY_REGISTERS;
    return is_of_kernel ? launch->defined_at : launch->launched_at;
}

const Parting *worst_parting(const CountersEvent *launch) {
    const Parting *worst = NULL;
    for (size_t i = 0; i < launch->partings.count; i++)
        if (!worst || launch->partings.items[i].idle_instructions > worst->idle_instructions)
            worst = &launch->partings.items[i];
    return worst;
}

Statement parting_message(const Parting *parting) {
    return SAY(lanes_part_here,
               .lanes = ratio_of(parting->lane_instructions, parting->warp_instructions));
}

Statement grid_message(Number blocks, Number threads) {
    return SAY(grid_is_small, .blocks = blocks, .threads = threads, .processors = PROCESSORS,
               .idle = blocks > 0 && blocks < PROCESSORS ? PROCESSORS - blocks : 0);
}
