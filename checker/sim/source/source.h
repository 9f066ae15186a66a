// Rough readings of the learner's source, for names and for the usual causes of a mistake.
#pragma once

#include "protocol/values.h"

// False for the toolkit's and the system's headers, and for SIM_ENV_LIBRARY_DIRS.
bool is_learner_file(const char *file);
// The text of a source line, or "" when it cannot be read. Valid until the next call.
const char *source_line(Place place);

enum { SNIPPET_SIZE = 160, MAX_SOURCE_ARGUMENTS = 16 };

// A piece of source; empty when it could not be found.
typedef struct {
    char text[SNIPPET_SIZE];
} Snippet;

Snippet snippet_of(const char *start, size_t length);
bool is_name_character(char character);
// The first place where `word` stands alone in `text`, or NULL.
const char *find_word(const char *text, const char *word);

// An argument of the call that is written at or next to a line: the first list in round brackets
// after `callee`.
Snippet source_argument(Place place, const char *callee, size_t index);
// The same; of several such calls on the line, the one whose first argument has the word.
Snippet source_argument_about(Place place, const char *callee, const char *word, size_t index);
// One of those in <<<...>>>.
Snippet source_launch_argument(Place place, size_t index);
// Without casts and brackets around it.
Snippet source_without_casts(const char *expression);
// The variable to which the line assigns the result of a call. If it has several, `turn` says
// which, from 0; they must then be `count` calls of one function.
Snippet source_assigned_name(Place place, size_t turn, size_t count);
// The expression, followed by what the lines above assign to the names in it.
Snippet source_expand(Place place, const char *expression);
// The line above that gives a name its value.
Place source_definition(Place place, const char *name);
// The nearest line above that assigns something with `value` in it to some part of `target`.
Place source_assignment_between(Place place, const char *target, const char *value);
// The next name in an expression, outside any sizeof. Moves `text` past it.
Snippet source_next_name(const char **text);
// The nearest declaration above, up to the name and its bracket: "const float *a", "int b[".
Snippet source_declaration(Place place, const char *name);
// Whether the line names it, other than to assign to it or to take its address.
bool source_reads(Place place, const char *name);
// Whether the function that holds the line does.
bool source_returns(Place place, const char *name);
