#include "sim/checks/shared_copies.h"

#include "protocol/statements/shared_copies.def"
#include "sim/checks/mbarriers.h"
#include "sim/checks/ordering.h"
#include "sim/checks/suspects.h"
#include "sim/decode/addresses.h"
#include "sim/decode/places.h"
#include "sim/events/waivers.h"

#include <stdlib.h>

enum { WORD_BYTES = 4, BULK_MULTIPLE = 16, KEPT_WAITS = 8 };
#define IN_NO_GROUP UINT32_MAX

typedef struct {
    uint32_t thread;      // from 1; 0 when no copy is in question
    uint32_t copy, group; // each counted by its thread
    uint32_t place;
    Cell refilled; // when this copy started, if it went over an earlier one
    Phase phase;   // one that has been found to wait for it
} Word;

typedef struct {
    uint32_t groups, place; // the first so many had ended by then
    Cell when;
} Wait;

typedef struct {
    uint32_t copies, groups;
    uint32_t wait_count; // of those that ended some group; the latest few are kept
    Wait waits[KEPT_WAITS];
    uint32_t last_wait_at, spared, groups_then; // of the very latest
} Copier;

typedef struct {
    Word *words;
    size_t in_question;
} Target;

struct BlockCopies {
    Copier *copiers;  // by thread
    Target targets[]; // beside the shared arrays
};

static BlockCopies *copies_of(Block *block) {
    BlockCopies **copies = &block->checks->copies;
    if (*copies) return *copies;
    size_t arrays = block->run->program->shared_arrays.count;
    *copies = alloc_zeroed(1, sizeof **copies + arrays * sizeof(Target));
    (*copies)->copiers = alloc_zeroed(block->run->threads, sizeof(Copier));
    return *copies;
}

static void forget_block(Block *block) {
    mbarriers_forget(block);
    BlockCopies *copies = block->checks->copies;
    if (!copies) return;
    for (size_t i = 0; i < block->run->program->shared_arrays.count; i++)
        free(copies->targets[i].words);
    free(copies->copiers);
    free(copies);
    block->checks->copies = NULL;
}

static Copier *copier_of(Warp *warp, unsigned lane) {
    return &copies_of(warp->block)->copiers[warp->index * LANES + lane];
}

// The wait that ended the group, or NULL. `is_forgotten` when an even earlier one may have.
static const Wait *wait_for(const Copier *copier, uint32_t group, bool *is_forgotten) {
    const Wait *found = NULL;
    for (uint32_t back = 1; back <= KEPT_WAITS && back <= copier->wait_count; back++) {
        const Wait *wait = &copier->waits[(copier->wait_count - back) % KEPT_WAITS];
        if (wait->groups <= group) break;
        found = wait;
        *is_forgotten = back == KEPT_WAITS;
    }
    return found;
}

static void note_wait(Warp *warp, const Instruction *mark, unsigned lane) {
    Copier *copier = copier_of(warp, lane);
    copier->last_wait_at = place_at(warp, mark, lane);
    copier->spared = row_of(warp, mark->sources[0])->u32[lane];
    copier->groups_then = copier->groups;
    bool is_forgotten = false;
    if (copier->groups <= copier->spared) return;
    uint32_t ended = copier->groups - copier->spared;
    if (wait_for(copier, ended - 1, &is_forgotten)) return;
    copier->waits[copier->wait_count++ % KEPT_WAITS] =
        (Wait){ended, copier->last_wait_at, order_mark_moment(warp, lane)};
}

static void stop_for(SimFinding *finding, Warp *warp, const Culprit *culprit, Statement advice,
                     int error) {
    finding_advise(finding, advice);
    if (finding) send_kernel_finding(finding, culprit);
    warp->checks->strayed = ALL_LANES;
    warp->run->checks->has_strayed = true;
    run_fault(warp->run, error);
}

static void check_bulk_size(Warp *warp, const Instruction *mark, unsigned lane) {
    uint32_t bytes = row_of(warp, mark->sources[0])->u32[lane];
    if (bytes % BULK_MULTIPLE == 0) return;
    Culprit culprit = culprit_at(warp, mark, lane);
    stop_for(
        KERNEL_FINDING(&culprit, KIND_MISALIGNED, SEVERITY_ERROR, bulk_size_is_odd, .bytes = bytes),
        warp, &culprit, SAY(aligned_size_is_a_promise), ERROR_MISALIGNED_ADDRESS);
}

static void note_mark(Warp *warp, const Instruction *mark) {
    const Row *subject = row_of(warp, mark->sources[0]);
    EACH_OF (lane, warp->lanes) {
        switch ((CopyMark)mark->mode) {
        case MARK_COMMIT: copier_of(warp, lane)->groups++; break;
        case MARK_WAIT: note_wait(warp, mark, lane); break;
        case MARK_TIE:
            mbarriers_tie(warp, lane, subject->u64[lane], copier_of(warp, lane)->copies);
            break;
        case MARK_PHASE_SEEN:
            if (row_of(warp, mark->sources[1])->u32[lane])
                mbarriers_note_sight(warp, lane, subject->u64[lane]);
            break;
        case MARK_BULK_SIZE: check_bulk_size(warp, mark, lane); break;
        case MARK_COPY: break;
        }
    }
}

static bool is_copying(const Instruction *instruction) {
    return instruction->purpose == FOR_COPY || instruction->purpose == FOR_BULK_COPY;
}

static void check_source(const Access *access, const Row *addresses) {
    if (!is_copying(access->instruction) || access->kind != ACCESS_READ) return;
    EACH_OF (lane, access->lanes) {
        uint64_t window = window_of(addresses->u64[lane]);
        if (window != SHARED_WINDOW && window != LOCAL_WINDOW) continue;
        Culprit culprit = culprit_at(access->warp, access->instruction, lane);
        stop_for(KERNEL_FINDING(&culprit, KIND_API_MISUSE, SEVERITY_ERROR, copy_goes_wrong_way),
                 access->warp, &culprit, SAY(copies_go_to_shared), ERROR_ILLEGAL_ADDRESS);
        return;
    }
}

static Statement advice_on_waiting(const Copier *copier, const Word *word, bool is_own) {
    if (word->phase.barrier) return SAY(copy_needs_barrier_wait);
    if (word->group < copier->groups_then) return SAY(wait_spares_latest_groups);
    if (word->group == copier->groups && copier->last_wait_at) return SAY(copy_needs_commit);
    return is_own ? SAY(copy_needs_wait) : SAY(copier_must_wait_first);
}

// `wait` is the one that ended the copy for its own thread, if any has.
static void report(Access *access, unsigned lane, const Word *word, const Wait *wait) {
    Warp *warp = access->warp;
    const Copier *copier = &copies_of(warp->block)->copiers[word->thread - 1];
    Culprit culprit = culprit_at(warp, access->instruction, lane);
    bool is_own = word->thread - 1 == culprit.thread, writes = access->kind != ACCESS_READ;
    access->raced |= 1U << lane;
    if (!is_news(&culprit, wait ? KIND_RACE : KIND_MISSING_SYNC, SEVERITY_ERROR)) return;
    Statement other = thread_phrase_in_block(warp->run, word->thread - 1);
    Statement element =
        buffer_part_phrase(access->buffer, (int64_t)access->offsets[lane], element_size_of(access));
    SimFinding *finding =
        wait ? finding_begin(KIND_RACE, SEVERITY_ERROR, culprit.place,
                             SAY(copy_is_anothers, .thread = culprit_phrase(&culprit),
                                 .writes = writes, .element = element, .copier = other))
             : finding_begin(KIND_MISSING_SYNC, SEVERITY_ERROR, culprit.place,
                             SAY(copy_is_in_flight, .thread = culprit_phrase(&culprit),
                                 .writes = writes, .element = element,
                                 .copier = is_own ? (Statement){0} : other));
    if (wait)
        finding_relate(finding, place_by_id(wait->place), SAY(copier_waited_here, .thread = other));
    else if (!word->phase.barrier)
        finding_relate(finding, place_by_id(copier->last_wait_at),
                       SAY(copy_left_by_this_wait, .thread = other, .groups = copier->spared));
    finding_relate(finding, place_by_id(word->place), SAY(copy_started_here, .thread = other));
    relate_memory(finding, access->buffer);
    finding_advise(finding,
                   wait ? SAY(wait_covers_own_copies) : advice_on_waiting(copier, word, is_own));
    detail_bytes(finding, access->buffer, (int64_t)access->offsets[lane], access->size);
    send_kernel_finding(finding, &culprit);
    // The other threads, tiles and rounds nearly always have the same cause.
    if (!is_waived_at(wait ? KIND_RACE : KIND_MISSING_SYNC, culprit.place))
        suspects_dismiss(warp->run);
}

static bool changes_nothing(const Access *access, unsigned lane) {
    uint8_t bytes[MAX_RESULTS * 8];
    if (access->kind != ACCESS_WRITE) return false;
    access_value(access, lane, bytes);
    return !memcmp(bytes, access->buffer->bytes + access->offsets[lane], access->size);
}

static bool comes_after(const Warp *warp, unsigned lane, Cell moment) {
    return cell_actor(moment) == warp->first_actor + lane ||
           order_precedes(warp, lane, moment, true);
}

// True when the copy has ended for the whole block.
static bool check_word(Access *access, unsigned lane, Word *word) {
    Warp *warp = access->warp;
    if (word->phase.barrier && mbarriers_phase_is_behind(warp, lane, word->phase)) return false;
    bool is_forgotten = false;
    const Wait *wait =
        wait_for(&copies_of(warp->block)->copiers[word->thread - 1], word->group, &is_forgotten);
    if (wait && (is_forgotten || cell_is_older(wait->when, warp->block->checks->barrier_clock)))
        return true;
    if (wait && comes_after(warp, lane, wait->when)) return false;
    // The lane may want the earlier copy, and the race is then with the start of this one.
    if (word->refilled && !comes_after(warp, lane, word->refilled)) return false;
    word->phase = mbarriers_phase_for(warp, lane, word->thread - 1, word->copy);
    if (!(word->phase.barrier && mbarriers_phase_is_behind(warp, lane, word->phase)) &&
        !changes_nothing(access, lane) && !warp->run->checks->has_strayed)
        report(access, lane, word, wait);
    return false;
}

static void check_words(Access *access, Target *target) {
    EACH_OF (lane, access->lanes) {
        size_t offset = access->offsets[lane], last = (offset + access->size - 1) / WORD_BYTES;
        for (Word *word = &target->words[offset / WORD_BYTES]; word <= &target->words[last];
             word++) {
            if (!word->thread || !check_word(access, lane, word)) continue;
            word->thread = 0;
            target->in_question--;
        }
    }
}

static void note_copy(const Access *access, Target *target) {
    if (!target->words)
        target->words = alloc_zeroed(access->buffer->size / WORD_BYTES + 1, sizeof(Word));
    bool is_bulk = access->instruction->purpose == FOR_BULK_COPY;
    EACH_OF (lane, access->lanes) {
        Copier *copier = copier_of(access->warp, lane);
        Word filled = {.thread = access->warp->index * LANES + lane + 1,
                       .copy = copier->copies++,
                       .group = is_bulk ? IN_NO_GROUP : copier->groups,
                       .place = access->place};
        Word *words = &target->words[access->offsets[lane] / WORD_BYTES];
        for (unsigned i = 0; i < access->size / WORD_BYTES; i++) {
            target->in_question += !words[i].thread;
            filled.refilled = words[i].place ? order_mark_moment(access->warp, lane) : 0;
            words[i] = filled;
        }
    }
}

static void check_access(Access *access) {
    Purpose purpose = access->instruction->purpose;
    Block *block = access->warp->block;
    if (purpose == FOR_MBARRIER) mbarriers_check_access(access);
    if (!is_shared(access->buffer) || purpose == FOR_COPY_REMAINDER) return;
    Target *target = &copies_of(block)->targets[access->buffer - block->shared];
    if (target->in_question) check_words(access, target);
    if (is_copying(access->instruction) && access->kind == ACCESS_WRITE) note_copy(access, target);
}

const Observer shared_copy_observer = {
    .block_started = forget_block,
    .block_discarded = forget_block,
    .requesting = check_source,
    .accessing = check_access,
    .updated = mbarriers_note_update,
    .marked_copies = note_mark,
};
