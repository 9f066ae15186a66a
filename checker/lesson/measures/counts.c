#include "lesson/measures/counts.h"

#include "lesson/events.h"
#include "protocol/statements/speed.def"
#include "report/advice/wording.h"
#include "support/language.h"

#include <math.h>
#include <string.h>

enum { MOST_LAUNCHES = 16 };

const Count sectors_loaded = {"sectors loaded", {COUNTER(global_load_sectors)}};
const Count sectors_stored = {"sectors stored",
                              {COUNTER(global_store_sectors), COUNTER(global_atomics)}};
const Count sectors_moved = {
    "sectors loaded and stored",
    {COUNTER(global_load_sectors), COUNTER(global_store_sectors), COUNTER(global_atomics)}};
const Count load_requests = {"requests to load from global memory",
                             {COUNTER(global_load_requests)}};
const Count bank_conflicts = {"bank conflicts",
                              {COUNTER(shared_load_conflicts), COUNTER(shared_store_conflicts)}};
const Count shared_load_count = {"requests to load from shared memory",
                                 {COUNTER(shared_load_requests), COUNTER(shared_merged_loads)}};
const Count shared_store_count = {"stores",
                                  {COUNTER(shared_store_requests), COUNTER(shared_merged_stores)}};
const Count lane_instruction_count = {"lane instructions", {COUNTER(lane_instructions)}};
const Count warp_instructions = {"warp instructions", {COUNTER(warp_instructions)}};
const Count plain_arithmetic = {
    "operations on ordinary cores",
    {COUNTER(half_operations), COUNTER(float_operations), COUNTER(double_operations)}};
const Count tensor_arithmetic = {"operations on tensor cores", {COUNTER(tensor_operations)}};

static double count_in(const TrafficCounts *counts, const Count *count) {
    double sum = 0;
    for (size_t i = 0; i < COUNT_FIELDS && count->fields[i]; i++)
        for (const Field *field = TrafficCounts_type()->fields; field->name; field++)
            if (strcmp(field->name, count->fields[i]) == 0)
                sum += (double)*(const Number *)((const char *)counts + field->offset);
    return sum;
}

double count_total(const Run *run, const Count *count) {
    double total = 0;
    EACH_RECORD (CountersEvent, launch, run_events(run)) total += count_in(&launch->counts, count);
    return total;
}

typedef struct {
    const CountersEvent *launch;
    LineTraffic line;
} Culprit;

static Culprit costliest_line(const Run *run, const Count *count) {
    Culprit costliest = {0};
    EACH_RECORD (CountersEvent, launch, run_events(run))
        for (size_t i = 0; i < launch->lines.count; i++)
            if (count_in(&launch->lines.items[i].counts, count) >
                count_in(&costliest.line.counts, count))
                costliest = (Culprit){launch, launch->lines.items[i]};
    return costliest;
}

void count_blame(Finding *finding, const Run *run, const Count *count) {
    Place place = costliest_line(run, count).line.place;
    if (place.line) finding_place(finding, place.file, place.line);
    for (size_t i = 0; i < COUNT_FIELDS && count->fields[i]; i++)
        finding_add_measure(finding, count->fields[i]);
}

// What the pattern adds to the count.
static double share_of(const AccessPattern *pattern, const Count *count) {
    TrafficCounts counts = {0};
    bool reads = pattern->kind == TOUCH_READ, is_global = pattern->space == IN_GLOBAL;
    if (pattern->kind == TOUCH_ATOMIC)
        counts.global_atomics = is_global ? pattern->lanes : 0;
    else if (pattern->space == IN_LOCAL)
        *(reads ? &counts.local_load_requests : &counts.local_store_requests) = pattern->requests;
    else if (is_global)
        *(reads ? &counts.global_load_sectors : &counts.global_store_sectors) = pattern->pieces;
    else if (pattern->space == IN_SHARED && pattern->pieces > pattern->ideal_pieces &&
             pattern->ideal_pieces > 0)
        *(reads ? &counts.shared_load_conflicts : &counts.shared_store_conflicts) =
            pattern->pieces - pattern->ideal_pieces;
    if (is_global && reads) counts.global_load_requests = pattern->requests;
    return count_in(&counts, count);
}

// As `run --counters` would put it. Says nothing if the line has no fault of its own.
static Statement cause_of(Culprit culprit, const Count *count) {
    const AccessPattern *worst = NULL;
    for (size_t i = 0; culprit.launch && i < culprit.launch->patterns.count; i++) {
        const AccessPattern *pattern = &culprit.launch->patterns.items[i];
        if (is_same_place(pattern->place, culprit.line.place) &&
            share_of(pattern, count) > (worst ? share_of(worst, count) : 0))
            worst = pattern;
    }
    if (!worst) return (Statement){0};
    if (worst->space == IN_LOCAL) return local_message(culprit.launch);
    if (worst->kind == TOUCH_ATOMIC)
        return worst->longest_queue > 1 ? atomics_message(culprit.launch, worst) : (Statement){0};
    bool counts_requests = count_in(&(TrafficCounts){.global_load_requests = 1}, count) > 0;
    if (!counts_requests && pattern_is_wasteful(worst)) return pattern_message(worst);
    return worst->space == IN_GLOBAL && worst->kind == TOUCH_READ
               ? reloads_message(culprit.launch, worst->place)
               : (Statement){0};
}

Finding *count_at_most(Review *review, const Count *count, double limit) {
    Measurement row = {.label = count->label,
                       .yours = count_total(review->run, count),
                       .solution = review->solution ? count_total(review->solution, count) : NAN,
                       .limit = floor(limit),
                       .limit_label = "at most"};
    review_measurement(review, row);
    if (row.yours <= row.limit) return NULL;
    Culprit culprit = costliest_line(review->run, count);
    double here = count_in(&culprit.line.counts, count);
    Finding *finding =
        here < row.yours
            ? review_fail(review, NULL, "there were %.0f %s, %.0f of them here; %.0f are allowed",
                          row.yours, _(row.label), here, row.limit)
            : review_fail(review, NULL, "there were %.0f %s, all of them here; %.0f are allowed",
                          row.yours, _(row.label), row.limit);
    finding_say_first(finding, cause_of(culprit, count));
    count_blame(finding, review->run, count);
    return finding;
}

void blame_parting(Finding *finding, const Run *run) {
    const CountersEvent *launch = costliest_line(run, &warp_instructions).launch;
    const Parting *parting = launch ? worst_parting(launch) : NULL;
    count_blame(finding, run, &warp_instructions);
    if (!parting || !parting->place.line) return;
    finding_place(finding, parting->place.file, parting->place.line);
    finding_say_first(finding, parting_message(parting));
}

static const CallEvent *busiest_launch(const Run *run) {
    const CallEvent *busiest = NULL;
    EACH_CALL (launch, run, CALL_LAUNCH) {
        if (!busiest || launch->instructions >= busiest->instructions) busiest = launch;
    }
    return busiest;
}

void require_wide_launch(Review *review, double least_threads) {
    const CallEvent *launch = busiest_launch(review->run);
    if (!launch) return;
    double blocks = launch_blocks(launch), threads = launch_threads(launch);
    if (blocks >= 2 && threads >= least_threads) return;
    char *some_threads = alloc_format(n_("%.0f thread", "%.0f threads", (size_t)threads), threads);
    char *some_blocks = alloc_format(n_("%.0f block", "%.0f blocks", (size_t)blocks), blocks);
    Finding *finding = review_fail_at(review, launch,
                                      "most of the work is done by %s in %s; this case needs at "
                                      "least %.0f threads, in several blocks",
                                      some_threads, some_blocks, least_threads);
    free(some_blocks);
    free(some_threads);
    finding_say_first(finding, grid_message(llround(blocks), llround(threads / blocks)));
    finding_say_advice(finding, SAY(spread_the_work));
}

void require_spread(Review *review, double least_threads) {
    size_t launches = count_calls(review->run, CALL_LAUNCH);
    if (launches <= MOST_LAUNCHES) {
        require_wide_launch(review, least_threads);
        return;
    }
    finding_set_advice(review_fail_at(review, busiest_launch(review->run),
                                      "the work took %zu launches; %d are allowed", launches,
                                      MOST_LAUNCHES),
                       "Each launch costs microseconds, and must end before the next begins. "
                       "Let one grid cover the work.");
}
