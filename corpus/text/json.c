/* Writes a random JSON document, parses it into a tree, and prints the tree without spaces. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_SIZE 8192
#define MAX_VALUES 512
#define RECORDS 10
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static volatile uint32_t seed = 69903;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

enum kind { LITERAL, NUMBER, STRING, ARRAY, OBJECT };

struct value {
    enum kind kind;
    int number;
    const char *key, *text;
    struct value *child, *sibling;
};

struct parser {
    char *at; /* strings are unescaped in place */
    int used;
    struct value values[MAX_VALUES];
};

struct buffer {
    size_t length;
    char text[TEXT_SIZE];
};

static const char *const literals[] = {"null", "false", "true"};

static void fail(const char *why)
{
    printf("json: %s\n", why);
    exit(1);
}

static void put_char(struct buffer *out, char c)
{
    if (out->length + 1 >= TEXT_SIZE)
        fail("the text is too long");
    out->text[out->length++] = c;
    out->text[out->length] = '\0';
}

static void put_text(struct buffer *out, const char *text)
{
    while (*text)
        put_char(out, *text++);
}

static void put_number(struct buffer *out, int n)
{
    if (n < 0) {
        put_char(out, '-');
        n = -n;
    }
    if (n >= 10)
        put_number(out, n / 10);
    put_char(out, (char)('0' + n % 10));
}

static void put_string(struct buffer *out, const char *text)
{
    put_char(out, '"');
    for (; *text; text++) {
        switch (*text) {
        case '\n': put_text(out, "\\n"); break;
        case '\t': put_text(out, "\\t"); break;
        case '"': put_text(out, "\\\""); break;
        case '\\': put_text(out, "\\\\"); break;
        default: put_char(out, *text);
        }
    }
    put_char(out, '"');
}

static void put_value(struct buffer *out, const struct value *v)
{
    if (v->key) {
        put_string(out, v->key);
        put_char(out, ':');
    }
    switch (v->kind) {
    case LITERAL: put_text(out, v->text); break;
    case NUMBER: put_number(out, v->number); break;
    case STRING: put_string(out, v->text); break;
    case ARRAY:
    case OBJECT:
        put_char(out, v->kind == ARRAY ? '[' : '{');
        for (const struct value *item = v->child; item; item = item->sibling) {
            put_value(out, item);
            if (item->sibling)
                put_char(out, ',');
        }
        put_char(out, v->kind == ARRAY ? ']' : '}');
    }
}

static int peek(struct parser *p)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
    return (unsigned char)*p->at;
}

static int take(struct parser *p, char c)
{
    if (peek(p) != c)
        return 0;
    p->at++;
    return 1;
}

static void expect(struct parser *p, char c)
{
    if (!take(p, c))
        fail("unexpected character");
}

static struct value *new_value(struct parser *p, enum kind kind, const char *text)
{
    if (p->used == MAX_VALUES)
        fail("too many values");
    p->values[p->used] = (struct value){.kind = kind, .text = text};
    return &p->values[p->used++];
}

static const char *parse_string(struct parser *p)
{
    char *start, *end, c;

    expect(p, '"');
    for (start = end = p->at; (c = *p->at++) != '"'; *end++ = c) {
        if (c == '\\') {
            c = *p->at++;
            c = c == 'n' ? '\n' : c == 't' ? '\t' : c;
        }
        if (c == '\0')
            fail("unfinished string");
    }
    *end = '\0';
    return start;
}

static struct value *parse_number(struct parser *p)
{
    struct value *v = new_value(p, NUMBER, NULL);
    int sign = take(p, '-') ? -1 : 1;

    while (isdigit((unsigned char)*p->at))
        v->number = 10 * v->number + sign * (*p->at++ - '0');
    return v;
}

static struct value *parse_literal(struct parser *p)
{
    for (size_t i = 0; i < COUNT(literals); i++) {
        size_t length = strlen(literals[i]);
        if (strncmp(p->at, literals[i], length) == 0) {
            p->at += length;
            return new_value(p, LITERAL, literals[i]);
        }
    }
    fail("unknown word");
    return NULL;
}

static struct value *parse_value(struct parser *p);

static struct value *parse_items(struct parser *p, enum kind kind, char closer)
{
    struct value *parent = new_value(p, kind, NULL), **link = &parent->child;

    if (take(p, closer))
        return parent;
    do {
        const char *key = NULL;
        if (kind == OBJECT) {
            key = parse_string(p);
            expect(p, ':');
        }
        *link = parse_value(p);
        (*link)->key = key;
        link = &(*link)->sibling;
    } while (take(p, ','));
    expect(p, closer);
    return parent;
}

static struct value *parse_value(struct parser *p)
{
    int c = peek(p);

    if (take(p, '{'))
        return parse_items(p, OBJECT, '}');
    if (take(p, '['))
        return parse_items(p, ARRAY, ']');
    if (c == '"')
        return new_value(p, STRING, parse_string(p));
    return c == '-' || isdigit(c) ? parse_number(p) : parse_literal(p);
}

/* The sum of all numbers that have this key, at any depth. */
static int total_of(const struct value *v, const char *key)
{
    int total = v->kind == NUMBER && v->key && strcmp(v->key, key) == 0 ? v->number : 0;

    for (v = v->child; v; v = v->sibling)
        total += total_of(v, key);
    return total;
}

static void invent_document(struct buffer *out)
{
    static const char *const records[] = {
        "{\"item\": \"hex bolt\", \"price\": #, \"sizes\": [#, #, #, #], \"sold\": true}",
        "{\"note\": \"say \\\"when\\\"\\n\\tlot #\", \"owner\": null, \"tags\": []}",
        "{\"box\": {\"price\": -#, \"corners\": [[#, #], [#, -#]]}, \"open\": false}",
        "[#, \"C:\\\\parts\", {\"count\": #, \"price\": #}, {}]",
    };

    for (int i = 0; i < RECORDS; i++) {
        put_text(out, i ? ",\n  " : "[\n  ");
        for (const char *c = records[next_random() % COUNT(records)]; *c; c++)
            if (*c == '#')
                put_number(out, 1 + next_random() % 999);
            else
                put_char(out, *c);
    }
    put_text(out, "\n]");
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 12;
    static struct buffer document, source, compact;
    static struct parser parser;
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        const struct value *root;

        if (r % 4 == 0) {
            document.length = 0;
            invent_document(&document);
        }
        /* The other repeats read what the last one wrote. */
        const struct buffer *input = r % 4 == 0 ? &document : &compact;
        parser.at = memcpy(source.text, input->text, input->length + 1);
        parser.used = 0;
        root = parse_value(&parser);
        compact.length = 0;
        put_value(&compact, root);
        checksum += total_of(root, "price") - total_of(root, "count");
        for (size_t i = 0; i < compact.length; i++)
            checksum = checksum * 31 + compact.text[i];
    }
    printf("json %08x\n", (unsigned)checksum);
    return 0;
}
