#include "lesson/checker.h"
#include "lesson/events.h"
#include "lesson/measures/counts.h"

#include <math.h>
#include <string.h>

enum { SECTOR_BYTES = 32 };

static const Count shared_writes = {"writes",
                                    {COUNTER(shared_store_requests), COUNTER(shared_atomics)}};

// A library's plan or handle holds device memory, as a stream or an event does not.
bool is_no_other_leak(const Finding *finding) {
    const char *release = subject_of(finding).call;
    return finding->kind != KIND_LEAK || subject_of(finding).buffer ||
           (release && (starts_with(release, "cufft") || starts_with(release, "cublas") ||
                        starts_with(release, "curand")));
}

double review_bound(const Review *review) {
    const LessonGoal *goals = review->c->lesson->goals;
    for (size_t i = 0; review->goal && i < MAX_GOALS && goals[i].id; i++)
        if (strcmp(goals[i].id, review->goal) == 0) return goals[i].bound;
    return 0;
}

// Threads that are launched and then sit idle, or leave at once, add next to nothing.
static double threads_at_work(const Run *run) {
    double longest = 0;
    EACH_RECORD (CountersEvent, launch, run_events(run))
        longest += (double)launch->busiest_warp_instructions;
    return round(count_total(run, &lane_instruction_count) / fmax(longest, 1));
}

void rule_spread_over_threads(Review *review) {
    Finding *finding =
        review_at_least(review, "threads at work", threads_at_work, review_bound(review));
    if (!finding) return;
    count_blame(finding, review->run, &warp_instructions);
    finding_set_advice(finding, "A card is fast only when thousands of threads each do a small "
                                "part. Which threads run this line, and how often?");
}

void rule_uses_shared_memory(Review *review) {
    if (count_total(review->run, &shared_load_count) && count_total(review->run, &shared_writes))
        return;
    Finding *finding = review_fail(review, NULL, "no kernel works through shared memory");
    count_blame(finding, review->run, &load_requests);
    finding_set_advice(finding, "Values must be stored in a __shared__ array, and read from it to "
                                "make the results. The compiler removes one that nothing needs.");
}

static double input_bytes(const Case *c) {
    double bytes = 0;
    for (size_t i = 0; i < c->inputs.count; i++)
        bytes += (double)(c->inputs.items[i]->count * c->inputs.items[i]->type.width);
    return fmax(bytes, 1);
}

void rule_traffic_at_most(Review *review) {
    double scale = SECTOR_BYTES / input_bytes(review->c);
    Measurement row = {
        .label = "global traffic, in times the inputs' size",
        .yours = scale * count_total(review->run, &sectors_moved),
        .solution = review->solution ? scale * count_total(review->solution, &sectors_moved) : NAN,
        .limit = review_bound(review),
        .limit_label = "at most"};
    review_measurement(review, row);
    if (row.yours <= row.limit) return;
    Finding *finding = review_fail(review, NULL,
                                   "the kernels load and store %.3g times the inputs' size, most "
                                   "of it here; %g times is allowed",
                                   row.yours, row.limit);
    count_blame(finding, review->run, &sectors_moved);
    finding_set_advice(finding, "Memory moves in sectors of 32 bytes. Do neighbouring threads take "
                                "neighbouring values, and is each value fetched only once?");
}

static double conflicts_to_a_request(const Run *run) {
    double requests = count_total(run, &shared_load_count) + count_total(run, &shared_store_count);
    return count_total(run, &bank_conflicts) / fmax(requests, 1);
}

void rule_bank_conflicts_at_most(Review *review) {
    Finding *finding = review_at_most(review, "bank conflicts to a request", conflicts_to_a_request,
                                      review_bound(review));
    if (!finding) return;
    count_blame(finding, review->run, &bank_conflicts);
    finding_set_advice(finding, "A warp is quickest when its threads use neighbouring words, or "
                                "all the same one. Which index follows threadIdx.x here?");
}

static double launch_count(const Run *run) {
    return (double)count_calls(run, CALL_LAUNCH);
}

void rule_launches_at_most(Review *review) {
    Finding *finding = review_at_most(review, "launches", launch_count, review_bound(review));
    if (finding)
        finding_set_advice(finding, "Each launch costs microseconds. Let one grid cover the work.");
}
