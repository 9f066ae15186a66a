#include "sim/events/findings.h"

#include "protocol/statements/graphs.def"
#include "protocol/statements/names.def"
#include "sim/base/host_time.h"
#include "sim/events/call.h"
#include "sim/events/suspicions.h"
#include "sim/events/waivers.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

struct SimFinding {
    FindingEvent event;
    Holder holder;
};

typedef struct {
    FindingKind kind;
    Severity severity;
    Place place;
} Cause;

typedef struct {
    FindingKind kind;
    Number buffer;
} Blame;

static ARRAY(Cause) causes;
static ARRAY(Blame) blames;
static bool went_wrong;
static _Thread_local const char *current_call;
static HostSite graph_launch;

static bool is_same_place(Place a, Place b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && !strcmp(a.file, b.file)));
}

bool finding_was_made(FindingKind kind) {
    for (size_t i = 0; i < causes.count; i++)
        if (causes.items[i].kind == kind) return true;
    return false;
}

bool finding_is_new(FindingKind kind, Severity severity, Place place) {
    for (size_t i = 0; i < causes.count; i++) {
        const Cause *cause = &causes.items[i];
        if (cause->kind == kind && cause->severity == severity &&
            is_same_place(cause->place, place))
            return false;
    }
    ARRAY_PUSH(causes, (Cause){kind, severity, place});
    return true;
}

SimFinding *finding_begin(FindingKind kind, Severity severity, Place place, Statement statement) {
    SimFinding *finding = alloc_zeroed(1, sizeof *finding);
    finding->event = (FindingEvent){.kind = kind, .severity = severity, .place = place};
    finding->event.statement = holder_keep(&finding->holder, statement);
    FINDING_SET(finding, time, host_time());
    return finding;
}

SimFinding *finding_once(FindingKind kind, Severity severity, HostSite site, Statement statement) {
    Place place = host_site_place(site);
    if (!finding_is_new(kind, severity, place)) return NULL;
    SimFinding *finding = finding_begin(kind, severity, place, statement);
    finding->event.about.call = current_call;
    return finding;
}

void finding_relate(SimFinding *finding, Place place, Statement note) {
    if (!finding || !place.file) return;
    ARRAY_PUSH(finding->event.related, (RelatedPlace){place, holder_keep(&finding->holder, note)});
}

void finding_advise(SimFinding *finding, Statement advice) {
    if (finding) finding->event.advice = holder_keep(&finding->holder, advice);
}

FindingSubject *finding_subject(SimFinding *finding) {
    static _Thread_local FindingSubject unheard;
    return finding ? &finding->event.about : &unheard;
}

void finding_name_access(SimFinding *finding, bool writes) {
    FINDING_SET(finding, access, writes ? TOUCH_WRITE : TOUCH_READ);
}

static void send_now(SimFinding *finding) {
    FindingEvent *event = &finding->event;
    if (graph_launch)
        finding_relate(finding, host_site_place(graph_launch), SAY(graph_launched_here));
    if (event->severity == SEVERITY_ERROR) {
        went_wrong = true;
        if (event->about.buffer) ARRAY_PUSH(blames, (Blame){event->kind, event->about.buffer});
    }
    channel_send(FindingEvent_type(), event);
    finding_discard(finding);
}

void finding_send(SimFinding *finding) {
    if (!finding) return;
    if (finding->event.severity == SEVERITY_ERROR && finding->event.kind != KIND_UNSUPPORTED)
        suspicions_confirm_all();
    send_now(finding);
}

void finding_send_if_new(SimFinding *finding) {
    if (finding &&
        finding_is_new(finding->event.kind, finding->event.severity, finding->event.place))
        send_now(finding);
    else
        finding_discard(finding);
}

void finding_discard(SimFinding *finding) {
    if (!finding) return;
    value_free(FindingEvent_type(), &finding->event);
    holder_free(&finding->holder);
    free(finding);
}

typedef struct {
    Suspicion id;
    SimFinding *finding;
} Suspected;

static ARRAY(Suspected) suspected; // oldest first
static Suspicion last_suspicion;

Suspicion suspect(SimFinding *finding) {
    if (!finding) return 0;
    return ARRAY_PUSH(suspected, (Suspected){++last_suspicion, finding}).id;
}

SimFinding *suspicion_withdraw(Suspicion suspicion) {
    for (size_t i = 0; i < suspected.count; i++) {
        if (suspected.items[i].id != suspicion) continue;
        SimFinding *finding = suspected.items[i].finding;
        memmove(suspected.items + i, suspected.items + i + 1,
                (--suspected.count - i) * sizeof(Suspected));
        return finding;
    }
    return NULL;
}

void suspicion_confirm(Suspicion suspicion) {
    finding_send_if_new(suspicion_withdraw(suspicion));
}

void suspicions_confirm_all(void) {
    while (suspected.count) suspicion_confirm(suspected.items[0].id);
}

void findings_set_call(const char *name) {
    current_call = name;
}

void findings_set_graph_launch(HostSite site) {
    graph_launch = site;
}

int call_refuse(const Call *call, SimFinding *finding, int error) {
    FINDING_SET(finding, call, call->name);
    FINDING_SET(finding, result, error);
    finding_send(finding);
    return error;
}

int call_misuse(const Call *call, int error, Statement statement, Statement advice) {
    SimFinding *finding = finding_once(KIND_API_MISUSE, SEVERITY_ERROR, call->site, statement);
    finding_advise(finding, advice);
    return call_refuse(call, finding, error);
}

bool something_went_wrong(void) {
    return went_wrong;
}

void note_something_wrong(void) {
    went_wrong = true;
}

bool buffer_was_blamed(uint32_t id, FindingKind kind) {
    for (size_t i = 0; i < blames.count; i++)
        if (blames.items[i].buffer == id && blames.items[i].kind == kind) return true;
    return false;
}
