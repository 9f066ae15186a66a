#include "report/chain.h"

#include "protocol/statements/why.def"
#include "report/phrases.h"
#include "report/say.h"
#include "report/words/words.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINKS = 40 };

bool is_same_place(Place a, Place b) {
    return a.line == b.line && a.file && b.file && !strcmp(a.file, b.file);
}

bool link_is_shown(const Link *link) {
    return link->role == FOR_VALUE || link->is_from_memory || link->kind != LINK_COMPUTED;
}

// Whether a value that the link made came, by way of any others, from memory that had none. A
// replay has some number there, but a card would have another.
static bool lacks_value(const ChainEvent *chain, size_t index) {
    size_t count = chain->links.count;
    bool *is_met = alloc_zeroed(count + 1, sizeof *is_met), lacks = false;
    ARRAY(size_t) waiting = {0};
    if (index < count) ARRAY_PUSH(waiting, index);
    while (waiting.count && !lacks) {
        const Link *link = &chain->links.items[waiting.items[--waiting.count]];
        if (link->role != FOR_VALUE) continue;
        lacks = link->kind == LINK_UNWRITTEN || link->shuffled_junk;
        for (size_t i = 0; i < link->from.count; i++) {
            size_t source = (size_t)link->from.items[i];
            if (source >= count || is_met[source]) continue;
            is_met[source] = true;
            ARRAY_PUSH(waiting, source);
        }
    }
    free(waiting.items);
    free(is_met);
    return lacks;
}

static bool is_same_reading(const Reading *a, const Reading *b) {
    char *name = alloc_string(reading_name(a));
    bool is_same = a->name && !strcmp(name, reading_name(b));
    free(name);
    return is_same;
}

static bool link_gave(const Link *link, const Reading *reading) {
    for (size_t i = 0; link->kind != LINK_COMPUTED && i < link->wrote.count; i++)
        for (size_t k = 0; k < link->wrote.items[i].first.count; k++)
            if (is_same_reading(&link->wrote.items[i].first.items[k], reading)) return true;
    return link->has_made && is_same_reading(&link->made, reading);
}

// A copy, in which such numbers are left out. The caller frees `variables.items`.
static Link without_false_values(const ChainEvent *chain, size_t index) {
    const Link *link = &chain->links.items[index];
    Link copy = *link;
    bool lacks = lacks_value(chain, index);
    copy.made.has_value &= !lacks;
    copy.variables = (Readings){0};
    for (size_t v = 0; v < link->variables.count; v++) {
        Reading variable = link->variables.items[v];
        for (size_t i = 0; lacks && variable.has_value && i < chain->links.count; i++)
            variable.has_value =
                !(link_gave(&chain->links.items[i], &variable) && lacks_value(chain, i));
        ARRAY_PUSH(copy.variables, variable);
    }
    return copy;
}

static void add_variables(Text *note, const Readings *variables) {
    Statements phrases = readings_phrases(variables);
    if (phrases.count) message_add_line(note, SAY(link_with, .variables = phrases));
    free(phrases.items);
}

static bool has_several_launches(const ChainEvent *chain) {
    for (size_t i = 0; i < chain->links.count; i++)
        if (chain->links.items[i].by.launch > 1) return true;
    return false;
}

static Statement what_thread_did(const ChainEvent *chain, const Link *link, bool names_kernel) {
    Statement thread = thread_phrase(&link->by), made = reading_phrase(&link->made);
    String kernel = names_kernel ? link->by.kernel : NULL;
    Number launch = names_kernel && has_several_launches(chain) ? link->by.launch : 0;
    if (!link->has_made)
        return SAY(link_decided, .thread = thread, .kernel = kernel, .launch = launch);
    if (link->wrote.count)
        return SAY(link_stored, .thread = thread, .made = made, .kernel = kernel, .launch = launch);
    if (link->made.name)
        return SAY(link_set, .thread = thread, .made = made, .kernel = kernel, .launch = launch);
    return SAY(link_gave, .thread = thread, .value = made, .kernel = kernel, .launch = launch);
}

static void describe_line(Text *note, const ChainEvent *chain, const Link *link,
                          bool names_kernel) {
    words_append(note, what_thread_did(chain, link, names_kernel));
    add_variables(note, &link->variables);
    if (link->shuffled_junk) message_add_line(note, SAY(link_shuffled_junk));
    if (link->times <= 1) return;
    Statements read = elements_phrases(&link->read), wrote = elements_phrases(&link->wrote);
    message_add_line(note, SAY(link_folded, .times = link->times, .threads = link->threads,
                               .read = read, .wrote = wrote));
    free(read.items);
    free(wrote.items);
}

static void describe_outside(Text *note, const Link *link, bool has_values) {
    Statements wrote = elements_phrases(&link->wrote), read = elements_phrases(&link->read);
    const Elements *first = link->wrote.count ? &link->wrote.items[0] : &(Elements){0};
    words_append(note, SAY(link_outside, .kind = link->kind, .call = link->call, .elements = wrote,
                           .count = link->wrote.count > 1 ? 2 : first->count, .from = read));
    Statements values = readings_phrases(&first->first);
    if (values.count && has_values)
        message_add_line(
            note, SAY(link_values, .values = values,
                      .has_more = link->wrote.count > 1 || first->count > (Number)values.count));
    free(values.items);
    free(wrote.items);
    free(read.items);
}

char *link_note(const ChainEvent *chain, size_t index, bool names_kernel) {
    Link shown = without_false_values(chain, index);
    const Link *link = &shown;
    Text note = {0};
    if (link->kind == LINK_COMPUTED)
        describe_line(&note, chain, link, names_kernel);
    else
        describe_outside(&note, link, link->kind != LINK_UNWRITTEN && !lacks_value(chain, index));
    if (link->role != FOR_VALUE && (link->has_made || link->kind != LINK_COMPUTED))
        message_add_line(&note, SAY(link_aside, .role = link->role));
    free(shown.variables.items);
    return text_take(&note);
}

static Statement how_born(const Birth *birth) {
    if (!birth->has_by) return SAY(born_outside, .is_nan = birth->is_nan, .call = birth->operation);
    Statement thread = thread_phrase(&birth->by);
    const Readings *operands = &birth->operands;
    bool is_sign = birth->operation && birth->operation[0] && !birth->operation[1];
    if (is_sign && operands->count == 2)
        return SAY(born_of_operator, .is_nan = birth->is_nan, .thread = thread,
                   .left = value_phrase(operands->items[0].value), .operation = birth->operation,
                   .right = value_phrase(operands->items[1].value));
    if (is_sign || !birth->operation || !operands->count)
        return SAY(born_in_kernel, .is_nan = birth->is_nan, .thread = thread);
    Statements arguments = readings_phrases(operands);
    Statement born = SAY(born_of_function, .is_nan = birth->is_nan, .thread = thread,
                         .function = birth->operation, .arguments = arguments);
    free(arguments.items);
    return born;
}

static bool is_named_argument(const Birth *birth, const Reading *variable) {
    bool is_call = birth->operation && birth->operation[0] && birth->operation[1];
    for (size_t i = 0; is_call && variable->name && i < birth->operands.count; i++) {
        const Reading *operand = &birth->operands.items[i];
        if (operand->name && strcmp(reading_name(operand), reading_name(variable)) == 0)
            return true;
    }
    return false;
}

char *birth_note(const Birth *birth) {
    Text note = {0};
    words_append(&note, how_born(birth));
    Readings others = {0};
    for (size_t i = 0; i < birth->variables.count; i++)
        if (!is_named_argument(birth, &birth->variables.items[i]))
            ARRAY_PUSH(others, birth->variables.items[i]);
    add_variables(&note, &others);
    free(others.items);
    return text_take(&note);
}

char *detour_note(const ChainEvent *chain) {
    Text note = {0};
    words_append(&note, SAY(turned_away, .thread = thread_phrase(&chain->detour.by),
                            .element = reading_name(&chain->subject)));
    add_variables(&note, &chain->detour.variables);
    return text_take(&note);
}

static void relate(Finding *finding, Place place, char *note) {
    finding_add_related(finding, place.file, place.line, "%s", note);
    free(note);
}

static void relate_births(Finding *finding, const ChainEvent *chain) {
    for (size_t i = 0; i < chain->births.count && i < MOST_LINKS; i++)
        relate(finding, chain->births.items[i].place, birth_note(&chain->births.items[i]));
}

static void relate_links(Finding *finding, const ChainEvent *chain) {
    Number launch = 0, shown = 0;
    for (size_t i = 0; i < chain->links.count; i++) {
        const Link *link = &chain->links.items[i];
        if (!link_is_shown(link) || ++shown > MOST_LINKS) continue;
        relate(finding, link->place, link_note(chain, i, link->by.launch != launch));
        if (link->has_by) launch = link->by.launch;
    }
    if (chain->is_cut)
        finding_say_advice(finding, SAY(chain_is_cut));
    else if (shown > MOST_LINKS)
        finding_say_advice(finding, SAY(chain_is_longer, .links = shown - MOST_LINKS));
}

static Statement why_there_is_none(const ChainEvent *chain) {
    const Reading *subject = &chain->subject;
    switch (chain->outcome) {
    case CHAIN_NO_SUCH_NAME:
        if (!subject->name) return SAY(why_no_results, .names = chain->names);
        return SAY(why_no_such_name, .name = subject->name, .names = chain->names);
    case CHAIN_NO_SUCH_ELEMENT:
        if (!subject->indices.count && chain->count > 1)
            return SAY(why_needs_index, .name = subject->name, .count = chain->count);
        return SAY(why_no_such_element, .element = reading_name(subject), .name = subject->name,
                   .count = chain->count, .columns = chain->columns,
                   .rows = chain->columns > 0 ? chain->count / chain->columns : 0);
    case CHAIN_NO_SUCH_MEMBER:
        return SAY(why_no_such_member, .name = subject->name, .member = subject->member);
    case CHAIN_NO_SUCH_LAUNCH: return SAY(why_no_such_launch, .count = chain->count);
    case CHAIN_TOO_LARGE: return SAY(why_too_large);
    default: return SAY(why_unrepeatable);
    }
}

static bool has_shuffled_junk(const ChainEvent *chain) {
    for (size_t i = 0; i < chain->links.count; i++)
        if (chain->links.items[i].shuffled_junk) return true;
    return false;
}

static Statement heading(const ChainEvent *chain, const WrongResult *wrong) {
    String element = reading_name(&chain->subject);
    Statement right = wrong ? value_phrase(wrong->wanted) : (Statement){0};
    if (chain->outcome == CHAIN_FROM_HOST && chain->count)
        return SAY(result_not_copied, .element = element, .count = chain->count);
    if (chain->outcome == CHAIN_FROM_HOST) return SAY(result_from_host, .element = element);
    if (!chain->subject.has_value) return SAY(chain_unwritten, .element = element, .wanted = right);
    bool lacks = lacks_value(chain, 0);
    if (lacks && !has_shuffled_junk(chain))
        return SAY(chain_lacks_value, .element = element, .wanted = right);
    if (lacks || (wrong && wrong->is_junk))
        return SAY(chain_is_junk, .element = element, .wanted = right);
    return SAY(chain_heading, .element = element, .value = value_phrase(chain->subject.value),
               .wanted = right);
}

Finding *chain_explain(const ChainEvent *chain, const WrongResult *wrong, FindingList *findings) {
    if (chain->outcome != CHAIN_FOUND && chain->outcome != CHAIN_FROM_HOST)
        return findings_say(findings, KIND_UNSUPPORTED, SEVERITY_ERROR, why_there_is_none(chain));
    Finding *finding =
        findings_say(findings, KIND_WRONG_OUTPUT, SEVERITY_NOTE, heading(chain, wrong));
    String element = reading_name(&chain->subject);
    if (chain->outcome == CHAIN_FROM_HOST) {
        finding_place(finding, chain->near.file, chain->near.line);
    } else if (chain->has_detour) {
        relate(finding, chain->detour.place, detour_note(chain));
        if (chain->detour.store.line != chain->detour.place.line)
            finding_say_related(finding, chain->detour.store,
                                SAY(would_have_stored, .element = element));
    } else if (chain->near.line && !chain->subject.has_value) {
        finding_say_related(finding, chain->near,
                            SAY(no_thread_came, .element = element, .threads = chain->threads));
    }
    relate_births(finding, chain);
    relate_links(finding, chain);
    return finding;
}

void chain_explain_nan(const ChainEvent *chain, FindingList *findings) {
    Holder holder = {0};
    String element = holder_copy(&holder, reading_name(&chain->subject));
    Finding *finding = findings_say(findings, KIND_WRONG_OUTPUT, SEVERITY_NOTE,
                                    SAY(nan_reached_host, .element = element));
    finding_place(finding, chain->near.file, chain->near.line);
    relate_births(finding, chain);
    if (!chain->births.count)
        finding_say_advice(finding, SAY(nan_not_followed, .element = element));
    holder_free(&holder);
}
