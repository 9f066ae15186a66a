// Saying that something is wrong. Every finding_ function accepts a NULL finding, and does nothing.
#pragma once

#include "protocol/events/findings.def"
#include "sim/events/channel.h"
#include "sim/source/host_site.h"

typedef struct SimFinding SimFinding;

// One cause is one finding: true the first time that it is asked about a kind at a place.
bool finding_is_new(FindingKind kind, Severity severity, Place place);
SimFinding *finding_begin(FindingKind kind, Severity severity, Place place, Statement statement);
// The same at a call of the host's, but NULL when that line has had such a finding.
SimFinding *finding_once(FindingKind kind, Severity severity, HostSite site, Statement statement);
// Most useful first. Unknown places are skipped.
void finding_relate(SimFinding *finding, Place place, Statement note);
// What to think about; never the fix itself.
void finding_advise(SimFinding *finding, Statement advice);
// Sets a field of FindingSubject: FINDING_SET(finding, offset, 12). A string must outlive it.
#define FINDING_SET(finding, field, value) FIELD_SET(finding_subject(finding), field, value)
FindingSubject *finding_subject(SimFinding *finding);
// Says that it is about an access by the host.
void finding_name_access(SimFinding *finding, bool writes);
// Sends and frees it.
void finding_send(SimFinding *finding);
// The same, but only frees it if its line has had such a finding.
void finding_send_if_new(SimFinding *finding);
void finding_discard(SimFinding *finding);

// The call that this thread is in, which finding_once() names; or NULL.
void findings_set_call(const char *name);
// While a graph's node runs, each finding relates the line that launched the graph. Zero is none.
void findings_set_graph_launch(HostSite site);

// Whether an error has been reported, or a call made to fail. What follows may be a mere symptom.
bool something_went_wrong(void);
void note_something_wrong(void);
// Whether there has been a finding of that kind, of any severity.
bool finding_was_made(FindingKind kind);
// Whether an error of that kind has named the buffer.
bool buffer_was_blamed(uint32_t id, FindingKind kind);
