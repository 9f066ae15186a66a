#include "lesson/measures/registers.h"

#include "lesson/measures/counts.h"
#include "protocol/statements/speed.def"
#include "report/advice/wording.h"
#include "support/language.h"

#include <math.h>

static const Count local_requests = {"requests to local memory",
                                     {COUNTER(local_load_requests), COUNTER(local_store_requests)}};

typedef struct {
    double floats, most;
    const CountersEvent *launch; // with the pattern that loads most
    const AccessPattern *pattern;
} Loads;

static Loads loads_of(const Run *run, AccessSpace space) {
    Loads loads = {0};
    EACH_RECORD (CountersEvent, launch, run_events(run)) {
        for (size_t i = 0; i < launch->patterns.count; i++) {
            const AccessPattern *read = &launch->patterns.items[i];
            if (read->kind != TOUCH_READ || read->space != space) continue;
            double floats = (double)read->lane_bytes / sizeof(float);
            loads.floats += floats;
            if (floats > loads.most) loads = (Loads){loads.floats, floats, launch, read};
        }
    }
    return loads;
}

static void blame_place(Finding *finding, Place place) {
    if (place.line) finding_place(finding, place.file, place.line);
}

Finding *floats_loaded_at_most(Review *review, AccessSpace space, double limit) {
    Loads loads = loads_of(review->run, space);
    Measurement row = {.label = space == IN_GLOBAL ? _("floats loaded from global memory")
                                                   : _("floats loaded from shared memory"),
                       .yours = loads.floats,
                       .solution =
                           review->solution ? loads_of(review->solution, space).floats : NAN,
                       .limit = floor(limit),
                       .limit_label = "at most"};
    review_measurement(review, row);
    if (row.yours <= row.limit || !loads.pattern) return NULL;
    Finding *finding = review_fail(review, NULL, "there were %.0f %s; %.0f are allowed", row.yours,
                                   _(row.label), row.limit);
    blame_place(finding, loads.pattern->place);
    if (space == IN_GLOBAL)
        finding_say_first(finding, reloads_message(loads.launch, loads.pattern->place));
    return finding;
}

static const CountersEvent *busiest_launch(const Run *run) {
    const CountersEvent *busiest = NULL;
    EACH_RECORD (CountersEvent, launch, run_events(run))
        if (launch->has_occupancy &&
            (!busiest || launch->counts.warp_instructions > busiest->counts.warp_instructions))
            busiest = launch;
    return busiest;
}

Finding *local_requests_at_most(Review *review, double limit) {
    Finding *finding = count_at_most(review, &local_requests, limit);
    if (finding) finding_say_advice(finding, SAY(index_arrays_by_constants));
    return finding;
}

static double spilled_bytes(const Run *run) {
    const CountersEvent *launch = busiest_launch(run);
    return launch ? (double)launch->occupancy.spill_bytes : 0;
}

Finding *spilled_bytes_at_most(Review *review, double limit) {
    const CountersEvent *launch = busiest_launch(review->run);
    Finding *finding =
        launch ? review_at_most(review, "bytes spilled and reloaded", spilled_bytes, limit) : NULL;
    if (!finding) return NULL;
    blame_place(finding, launch->defined_at);
    finding_say_first(finding, spill_message(launch));
    finding_say_advice(finding, spill_hint(launch));
    return finding;
}

static double resident_warps(const Run *run) {
    const CountersEvent *launch = busiest_launch(run);
    return launch ? (double)launch->occupancy.warps : 0;
}

Finding *resident_warps_at_least(Review *review, double limit) {
    const CountersEvent *launch = busiest_launch(review->run);
    Finding *finding =
        launch ? review_at_least(review, "warps to a multiprocessor", resident_warps, limit) : NULL;
    if (!finding) return NULL;
    blame_place(finding, occupancy_place(launch));
    finding_say_first(finding, occupancy_message(launch));
    finding_say_advice(finding, SAY(make_room_for_warps, .limit = launch->occupancy.limit));
    return finding;
}
