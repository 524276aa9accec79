/* A small Lisp with closures: a reader, an evaluator that walks lists, and mark-and-sweep. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CELLS 3000
#define NAME_SIZE 12
#define MAX_NAMES 48

static volatile uint32_t seed = 77247;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef struct cell *Value; /* the empty list, which is also false, is NULL */
typedef Value (*Primitive)(Value, Value);

enum tag { PAIR, NUMBER, SYMBOL, CLOSURE, PRIMITIVE };

struct cell {
    unsigned char tag, marked;
    union {
        struct { Value car, cdr; } pair; /* a symbol's car is its global value */
        int number;
        Primitive primitive;
    } as;
};

static struct cell heap[CELLS];
static struct { char text[NAME_SIZE]; Value symbol; } names[MAX_NAMES];
static int name_count, free_count;
static Value free_list, s_quote, s_if, s_lambda, s_define, s_true;
static const char *cursor;

static void die(const char *why)
{
    printf("lisp: %s\n", why);
    exit(1);
}

static int is(Value v, enum tag tag) { return v && v->tag == tag; }

static Value checked(Value v, enum tag tag)
{
    if (!is(v, tag))
        die("wrong type");
    return v;
}

static Value car(Value v) { return checked(v, PAIR)->as.pair.car; }
static Value cdr(Value v) { return checked(v, PAIR)->as.pair.cdr; }
static Value second(Value v) { return car(cdr(v)); }
static Value third(Value v) { return second(cdr(v)); }
static int integer(Value v) { return checked(v, NUMBER)->as.number; }
static Value truth(int holds) { return holds ? s_true : NULL; }

static Value allocate(enum tag tag, Value head, Value tail)
{
    Value v = free_list;

    if (!v)
        die("out of cells");
    free_list = v->as.pair.cdr;
    free_count--;
    v->tag = tag;
    v->as.pair.car = head;
    v->as.pair.cdr = tail;
    return v;
}

static Value cons(Value head, Value tail) { return allocate(PAIR, head, tail); }

static Value number(int n)
{
    Value v = allocate(NUMBER, NULL, NULL);

    v->as.number = n;
    return v;
}

static Value intern(const char *text)
{
    for (int i = 0; i < name_count; i++)
        if (strcmp(names[i].text, text) == 0)
            return names[i].symbol;
    if (name_count == MAX_NAMES)
        die("too many symbols");
    strcpy(names[name_count].text, text);
    return names[name_count++].symbol = allocate(SYMBOL, NULL, NULL);
}

static void set_global(Value symbol, Value v) { checked(symbol, SYMBOL)->as.pair.car = v; }

static void mark(Value v)
{
    for (; v && !v->marked; v = v->as.pair.cdr) {
        v->marked = 1;
        if (is(v, NUMBER) || is(v, PRIMITIVE))
            break;
        mark(v->as.pair.car);
    }
}

/* Runs only between top-level forms, when the symbols are the only roots. */
static void collect(void)
{
    for (int i = 0; i < name_count; i++)
        mark(names[i].symbol);
    free_list = NULL;
    free_count = 0;
    for (Value v = heap; v < heap + CELLS; v++) {
        if (!v->marked) {
            v->as.pair.cdr = free_list;
            free_list = v;
            free_count++;
        }
        v->marked = 0;
    }
}

static int next_char(void)
{
    while (*cursor == ' ')
        cursor++;
    return *cursor;
}

static Value read_form(void);

static Value read_list(void)
{
    Value head;

    if (next_char() == ')') {
        cursor++;
        return NULL;
    }
    head = read_form();
    return cons(head, read_list());
}

static Value read_form(void)
{
    char token[NAME_SIZE];
    int length = 0;

    if (next_char() == '(') {
        cursor++;
        return read_list();
    }
    while (*cursor > ' ' && *cursor != '(' && *cursor != ')' && length < NAME_SIZE - 1)
        token[length++] = *cursor++;
    if (length == 0)
        die("unbalanced parentheses");
    token[length] = '\0';
    return token[0] >= '0' && token[0] <= '9' ? number(atoi(token)) : intern(token);
}

static Value look_up(Value symbol, Value scope)
{
    for (; scope; scope = cdr(scope))
        if (car(car(scope)) == symbol)
            return cdr(car(scope));
    return symbol->as.pair.car;
}

static Value eval(Value form, Value scope);

static Value apply(Value function, Value arguments, Value scope)
{
    Value code, inner;

    if (is(function, PRIMITIVE)) {
        Value a = eval(car(arguments), scope);
        return function->as.primitive(a, cdr(arguments) ? eval(second(arguments), scope) : NULL);
    }
    code = checked(function, CLOSURE)->as.pair.car;
    inner = function->as.pair.cdr;
    for (Value name = car(code); name; name = cdr(name), arguments = cdr(arguments))
        inner = cons(cons(car(name), eval(car(arguments), scope)), inner);
    return eval(second(code), inner);
}

static Value eval(Value form, Value scope)
{
    Value head, rest;

    if (is(form, SYMBOL))
        return look_up(form, scope);
    if (!is(form, PAIR))
        return form;
    head = car(form);
    rest = cdr(form);
    if (head == s_quote)
        return car(rest);
    if (head == s_if)
        return eval(eval(car(rest), scope) ? second(rest) : third(rest), scope);
    if (head == s_lambda)
        return allocate(CLOSURE, rest, scope);
    if (head == s_define) {
        set_global(car(rest), eval(second(rest), scope));
        return car(rest);
    }
    return apply(eval(head, scope), rest, scope);
}

static Value p_add(Value a, Value b) { return number(integer(a) + integer(b)); }
static Value p_subtract(Value a, Value b) { return number(integer(a) - integer(b)); }
static Value p_multiply(Value a, Value b) { return number(integer(a) * integer(b)); }
static Value p_less(Value a, Value b) { return truth(integer(a) < integer(b)); }
static Value p_car(Value a, Value unused) { return (void)unused, car(a); }
static Value p_cdr(Value a, Value unused) { return (void)unused, cdr(a); }
static Value p_random(Value a, Value b) { return number(integer(a) + next_random() % integer(b)); }

static void define_primitive(const char *name, Primitive primitive)
{
    Value v = allocate(PRIMITIVE, NULL, NULL);

    v->as.primitive = primitive;
    set_global(intern(name), v);
}

static Value run(const char *text)
{
    Value result = NULL;

    for (cursor = text; next_char();) {
        if (free_count < CELLS / 2)
            collect();
        result = eval(read_form(), NULL);
    }
    return result;
}

static void boot(void)
{
    collect();
    s_quote = intern("quote");
    s_if = intern("if");
    s_lambda = intern("lambda");
    s_define = intern("define");
    s_true = intern("t");
    set_global(s_true, s_true);
    define_primitive("+", p_add);
    define_primitive("-", p_subtract);
    define_primitive("*", p_multiply);
    define_primitive("<", p_less);
    define_primitive("cons", cons);
    define_primitive("car", p_car);
    define_primitive("cdr", p_cdr);
    define_primitive("random", p_random);
    run("(define fib (lambda (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))"
        "(define draw (lambda (n) (if (< 0 n) (cons (random 1 99) (draw (- n 1))) ())))"
        "(define fold (lambda (f z l) (if l (f (car l) (fold f z (cdr l))) z)))"
        "(define insert (lambda (x l)"
        "  (if (if l (< (car l) x) ()) (cons (car l) (insert x (cdr l))) (cons x l))))"
        "(define weigh (lambda (k) (lambda (x sum) (+ x (* k sum)))))");
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 4;
    uint32_t checksum = 0;

    random_state = seed;
    boot();
    for (int r = 0; r < repeats; r++) {
        checksum = checksum * 31 + integer(run("(fib (random 7 3))"));
        checksum = checksum * 31 + integer(run("(fold (weigh 2) 0 (fold insert () (draw 14)))"));
    }
    printf("lisp %08x\n", (unsigned)checksum);
    return 0;
}
