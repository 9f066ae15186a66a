#include "sim/source/source.h"

#include "sim/base/settings.h"
#include "support/alloc.h"
#include "support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SOURCE_BYTES = 16 << 20, CALL_REACH = 4, SEARCH_REACH = 2000, MAX_EXPANSIONS = 8 };

typedef struct {
    char *path;
    StringList lines;
    bool is_read, is_learners;
} SourceFile;

static ARRAY(SourceFile) files;

// The toolkit is found by its main header, and a library that was installed apart by its own.
static bool is_in_toolkit(const char *path) {
    static const char *const headers[] = {"cuda_runtime_api.h", "cublas_api.h", "curand_kernel.h"};
    char *folder = alloc_string(path);
    bool found = false;
    for (char *slash; !found && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        for (size_t i = 0; i < COUNT_OF(headers) && !found; i++) {
            char *header = path_join(folder, headers[i]);
            found = access(header, F_OK) == 0;
            free(header);
        }
    }
    free(folder);
    return found;
}

static bool belongs_to_learner(const char *path) {
    if (strstr(path_name(path), ".cudafe1.") || strstr(path, "/include/c++/")) return false;
    for (size_t i = 0; i < settings()->library_dirs.count; i++)
        if (path_below(path, settings()->library_dirs.items[i])) return false;
    if (ends_with(path, ".cu")) return true;
    bool is_system = starts_with(path, "/usr/") && !starts_with(path, "/usr/src/");
    return !is_system && !strstr(path, "/sysroot/usr/") && !is_in_toolkit(path);
}

static SourceFile *file_named(const char *path) {
    for (size_t i = files.count; i--;)
        if (strcmp(files.items[i].path, path) == 0) return &files.items[i];
    // An #include may reach a library's folder by way of "..".
    char *resolved = path_absolute(path);
    SourceFile file = {.path = alloc_string(path), .is_learners = belongs_to_learner(resolved)};
    free(resolved);
    ARRAY_PUSH(files, file);
    return &files.items[files.count - 1];
}

bool is_learner_file(const char *file) {
    return file && file_named(file)->is_learners;
}

static const char *clean_copy_of(const char *path) {
    const StringList *pairs = &settings()->clean_sources;
    char *absolute = path_absolute(path);
    for (size_t i = 0; i + 1 < pairs->count; i += 2)
        if (strcmp(pairs->items[i], absolute) == 0) path = pairs->items[i + 1];
    free(absolute);
    return path;
}

const char *source_line(Place place) {
    if (!place.file || place.line < 1) return "";
    SourceFile *file = file_named(place.file);
    if (!file->is_read) {
        Text text = {0};
        if (file_read(clean_copy_of(file->path), MOST_SOURCE_BYTES, &text))
            strings_split(&file->lines, text_string(&text), '\n');
        text_free(&text);
        file->is_read = true;
    }
    return (size_t)place.line <= file->lines.count ? file->lines.items[place.line - 1] : "";
}

// The line `offset` below a place, up to any comment.
static void append_code(Text *code, Place place, int offset) {
    const char *line = source_line((Place){place.file, place.line + offset});
    const char *comment = strstr(line, "//");
    text_append_bytes(code, line, comment ? (size_t)(comment - line) : strlen(line));
    text_append(code, " ");
}

static Snippet code_at(Place place, int offset) {
    Text code = {0};
    append_code(&code, place, offset);
    Snippet snippet = snippet_of(code.bytes, code.length);
    text_free(&code);
    return snippet;
}

Snippet snippet_of(const char *start, size_t length) {
    Snippet snippet = {0};
    while (length && isspace((unsigned char)*start)) start++, length--;
    while (length && isspace((unsigned char)start[length - 1])) length--;
    memcpy(snippet.text, start, length < SNIPPET_SIZE ? length : SNIPPET_SIZE - 1);
    return snippet;
}

bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

const char *find_word(const char *text, const char *word) {
    size_t length = strlen(word);
    for (const char *at = text; length && (at = strstr(at, word)); at++)
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[length])) return at;
    return NULL;
}

// Up to the first comma, semicolon or closing bracket that lies outside all brackets.
static size_t expression_length(const char *start) {
    const char *at = start;
    for (int depth = 0; *at; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (depth < 0 || (!depth && strchr(",;", *at))) break;
    }
    return (size_t)(at - start);
}

static Snippet argument_in(const char *call, size_t index) {
    const char *at = strchr(call, '(');
    for (; at && index; index--) {
        at += 1 + expression_length(at + 1);
        if (*at != ',') at = NULL;
    }
    return at ? snippet_of(at + 1, expression_length(at + 1)) : (Snippet){0};
}

// The only call that starts before `end` and whose first argument has the word, if one is given.
static const char *only_call(const char *code, const char *end, const char *callee,
                             const char *word) {
    const char *first = NULL, *chosen = NULL;
    size_t count = 0, matches = 0;
    for (const char *at = code; (at = find_word(at, callee)) && at < end; at += strlen(callee)) {
        if (!count++) first = at;
        if (!word || !find_word(argument_in(at, 0).text, word)) continue;
        chosen = at;
        matches++;
    }
    return count == 1 ? first : matches == 1 ? chosen : NULL;
}

Snippet source_argument_about(Place place, const char *callee, const char *word, size_t index) {
    // Compilers differ on which line of a call over several lines is the call's.
    for (int up = 0; up < CALL_REACH; up++) {
        Text code = {0};
        append_code(&code, place, -up);
        size_t line_length = code.length;
        bool is_here = find_word(code.bytes, callee), ends_above = up && strchr(code.bytes, ';');
        for (int more = 1; more <= CALL_REACH; more++) append_code(&code, place, more - up);
        const char *call = only_call(code.bytes, code.bytes + line_length, callee, word);
        Snippet argument = call && !ends_above ? argument_in(call, index) : (Snippet){0};
        text_free(&code);
        if (is_here || ends_above) return argument;
    }
    return (Snippet){0};
}

Snippet source_argument(Place place, const char *callee, size_t index) {
    return source_argument_about(place, callee, NULL, index);
}

Snippet source_launch_argument(Place place, size_t index) {
    Snippet code = code_at(place, 0);
    char *start = strstr(code.text, "<<<"), *end = start ? strstr(start, ">>>") : NULL;
    if (!end) return (Snippet){0};
    start[2] = '(';
    *end = ')';
    return argument_in(start, index);
}

Snippet source_without_casts(const char *expression) {
    const char *cast = strstr(expression, "_cast<"), *inner = cast ? strchr(cast, '(') : NULL;
    if (inner) return source_without_casts(argument_in(inner, 0).text);
    if (*expression != '(') return snippet_of(expression, strlen(expression));
    const char *close = expression + 1 + expression_length(expression + 1);
    if (*close != ')') return (Snippet){0};
    Snippet rest = snippet_of(close + 1, strlen(close + 1));
    return source_without_casts(*rest.text ? rest.text : argument_in(expression, 0).text);
}

static const char *find_assignment(const char *text) {
    for (const char *at = text; (at = strchr(at, '=')); at++)
        if (at > text && at[1] != '=' && !strchr("=!<>+-*/|&", at[-1])) return at;
    return NULL;
}

static bool assigns_a_call(const char *assignment) {
    Snippet value = snippet_of(assignment + 1, expression_length(assignment + 1));
    return strchr(value.text, '(') || find_word(value.text, "new");
}

static bool call_the_same(const char *assignment, const char *other) {
    size_t length = strcspn(assignment, "(");
    return !strncmp(assignment, other, length + 1);
}

Snippet source_assigned_name(Place place, size_t turn, size_t count) {
    Snippet code = code_at(place, 0);
    const char *first = NULL, *end = NULL;
    size_t found = 0;
    for (const char *at = code.text; (at = find_assignment(at)); at++) {
        if (!assigns_a_call(at)) continue;
        if (!first) first = end = at;
        if (!call_the_same(first, at)) return (Snippet){0};
        if (found++ == turn) end = at;
    }
    if (found > 1 && found != count) return (Snippet){0};
    // A container takes its size in brackets: std::vector<float> name(n).
    if (!end && strstr(code.text, "vector<") && !strstr(code.text, "),"))
        end = strchr(code.text, '(');
    if (!end) return (Snippet){0};
    while (end > code.text && end[-1] == ' ') end--;
    const char *start = end;
    while (start > code.text && (is_name_character(start[-1]) || strchr(".[]->", start[-1])))
        start--;
    return snippet_of(start, (size_t)(end - start));
}

// Moves `place` up to the definition, if there is one.
static Snippet find_definition(Place *from, const char *name) {
    Place place = *from;
    for (int up = 0; up < place.line && up < SEARCH_REACH; up++) {
        Snippet code = code_at(place, -up);
        const char *word = find_word(code.text, name);
        if (!word) continue;
        const char *after = word + strlen(name) + strspn(word + strlen(name), " \t");
        bool is_macro = starts_with(code.text, "#define") &&
                        word == code.text + 7 + strspn(code.text + 7, " \t");
        from->line = place.line - up;
        if (is_macro) return snippet_of(after, strlen(after));
        if (after[0] == '=' && after[1] != '=')
            return snippet_of(after + 1, expression_length(after + 1));
    }
    return (Snippet){0};
}

static Snippet definition_of(Place place, const char *name) {
    return find_definition(&place, name);
}

Place source_definition(Place place, const char *name) {
    Place found = place;
    return *find_definition(&found, name).text && found.line != place.line ? found : (Place){0};
}

Place source_assignment_between(Place place, const char *target, const char *value) {
    for (int up = 1; up < place.line && up < SEARCH_REACH; up++) {
        Snippet code = code_at(place, -up);
        const char *left = find_word(code.text, target),
                   *equals = left ? find_assignment(left) : NULL;
        if (equals && find_word(equals, value)) return (Place){place.file, place.line - up};
    }
    return (Place){0};
}

Snippet source_next_name(const char **text) {
    for (const char *at = *text; *at; at++) {
        size_t length = 0;
        while (is_name_character(at[length])) length++;
        if (!length) continue;
        const char *start = at;
        at += length - 1;
        *text = at + 1;
        if (starts_with(start, "sizeof"))
            at += strcspn(at, ")") - 1;
        else if (!isdigit((unsigned char)*start))
            return snippet_of(start, length);
    }
    return (Snippet){0};
}

Snippet source_expand(Place place, const char *expression) {
    Text all = {0};
    text_append(&all, expression);
    for (size_t at = 0, expansions = 0; at < all.length && expansions < MAX_EXPANSIONS; at++) {
        size_t length = 0;
        while (is_name_character(all.bytes[at + length])) length++;
        bool is_measured = at >= 7 && starts_with(all.bytes + at - 7, "sizeof(");
        if (length && !isdigit((unsigned char)all.bytes[at]) && !is_measured) {
            text_format(&all, " %s",
                        definition_of(place, snippet_of(all.bytes + at, length).text).text);
            expansions++;
        }
        at += length;
    }
    Snippet snippet = snippet_of(text_string(&all), all.length);
    text_free(&all);
    return snippet;
}

// The type that stands before a declarator, as in "float *a, *b"; NULL when this is only a use.
static const char *type_before(const char *code, const char *name) {
    const char *at = name;
    while (at > code && strchr("*& \t", at[-1])) at--;
    if (at == code || !(is_name_character(at[-1]) || strchr(",>", at[-1]))) return NULL;
    bool continues_list = at[-1] == ',';
    for (int depth = 0; at > code; at--) {
        // Initialisers in a list are stepped over.
        depth += (at[-1] == ')' || (at[-1] == '}' && *at == ',')) - (at[-1] == '(');
        if (depth > 0 && at[-1] == '{') {
            depth--;
            continue;
        }
        if (depth < 0 || (!depth && strchr(continues_list ? ";{" : ";{,=", at[-1]))) break;
    }
    at += strspn(at, " \t");
    size_t first_word = 0;
    while (is_name_character(at[first_word]) || at[first_word] == ':') first_word++;
    const char *next = at + first_word + strspn(at + first_word, " \t*&");
    bool is_type = first_word && next > at + first_word ? is_name_character(*next) : *next == '<';
    return is_type && !starts_with(at, "return") && !starts_with(at, "else") ? at : NULL;
}

Snippet source_declaration(Place place, const char *name) {
    for (int up = 0; up < place.line && up < SEARCH_REACH; up++) {
        Snippet code = code_at(place, -up);
        for (const char *word = code.text; (word = find_word(word, name)); word += strlen(name)) {
            const char *type = type_before(code.text, word), *end = word + strlen(name);
            if (type && strchr(",;=)[ (", *end) && *(end + strspn(end, " ")) != '*')
                return snippet_of(type, (size_t)(end - type) + (*end == '['));
        }
    }
    return (Snippet){0};
}

bool source_reads(Place place, const char *name) {
    Snippet code = code_at(place, 0);
    for (const char *word = code.text; (word = find_word(word, name)); word += strlen(name)) {
        const char *after = word + strlen(name) + strspn(word + strlen(name), " ");
        bool is_assigned = after[0] == '=' && after[1] != '=';
        if (!is_assigned && (word == code.text || word[-1] != '&')) return true;
    }
    return false;
}

bool source_returns(Place place, const char *name) {
    for (int down = 0; down < SEARCH_REACH; down++) {
        const char *line = source_line((Place){place.file, place.line + down});
        const char *statement = find_word(line, "return");
        if (statement && find_word(statement, name)) return true;
        if (line[0] == '}') break;
    }
    return false;
}
