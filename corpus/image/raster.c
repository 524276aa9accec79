/* Draws clipped lines, circles, curves and polygons, and fills regions, in an RGB565 picture. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 80
#define HEIGHT 60
#define MAX_CORNERS 8
#define MAX_SEEDS 512
#define OPAQUE 32

static volatile uint32_t seed = 51083;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef uint16_t Colour;
typedef struct { int x, y; } Point;
typedef struct {
    int width, height, alpha;
    Colour ink, *pixels;
} Canvas;

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }
static int sign(int a) { return (a > 0) - (a < 0); }

static Point point(int x, int y)
{
    Point p;

    p.x = x;
    p.y = y;
    return p;
}

static Point midpoint(Point a, Point b) { return point((a.x + b.x) >> 1, (a.y + b.y) >> 1); }

static int red(Colour c) { return c >> 11; }
static int green(Colour c) { return c >> 5 & 63; }
static int blue(Colour c) { return c & 31; }
static Colour rgb(int r, int g, int b) { return (Colour)(r << 11 | g << 5 | b); }
static int mix(int under, int over, int alpha) { return under + (over - under) * alpha / OPAQUE; }

static Colour blend(Colour under, Colour over, int alpha)
{
    if (alpha == OPAQUE)
        return over;
    return rgb(mix(red(under), red(over), alpha), mix(green(under), green(over), alpha),
               mix(blue(under), blue(over), alpha));
}

static int contains(const Canvas *c, int x, int y)
{
    return x >= 0 && x < c->width && y >= 0 && y < c->height;
}

static Colour *pixel(const Canvas *c, int x, int y) { return c->pixels + y * c->width + x; }

static int has_colour(const Canvas *c, int x, int y, Colour colour)
{
    return contains(c, x, y) && *pixel(c, x, y) == colour;
}

void set_pen(Canvas *c, Colour ink, int alpha)
{
    c->ink = ink;
    c->alpha = max(0, min(alpha, OPAQUE));
}

void plot(Canvas *c, int x, int y)
{
    if (contains(c, x, y))
        *pixel(c, x, y) = blend(*pixel(c, x, y), c->ink, c->alpha);
}

void span(Canvas *c, int left, int right, int y)
{
    if (!contains(c, 0, y))
        return;
    for (int x = max(left, 0); x <= min(right, c->width - 1); x++)
        *pixel(c, x, y) = blend(*pixel(c, x, y), c->ink, c->alpha);
}

void fill_box(Canvas *c, Point a, Point b)
{
    for (int y = min(a.y, b.y); y <= max(a.y, b.y); y++)
        span(c, min(a.x, b.x), max(a.x, b.x), y);
}

/* Bresenham's line. */
void line(Canvas *c, Point from, Point to)
{
    int dx = abs(to.x - from.x), dy = abs(to.y - from.y), error = dx - dy;
    Point step = point(sign(to.x - from.x), sign(to.y - from.y));

    while (from.x != to.x || from.y != to.y) {
        int twice = 2 * error;
        plot(c, from.x, from.y);
        if (twice > -dy) {
            error -= dy;
            from.x += step.x;
        }
        if (twice < dx) {
            error += dx;
            from.y += step.y;
        }
    }
    plot(c, to.x, to.y);
}

static void plot_mirrored(Canvas *c, Point centre, int dx, int dy)
{
    plot(c, centre.x + dx, centre.y + dy);
    plot(c, centre.x - dx, centre.y + dy);
    plot(c, centre.x + dx, centre.y - dy);
    plot(c, centre.x - dx, centre.y - dy);
}

/* The midpoint circle. */
void circle(Canvas *c, Point centre, int radius)
{
    for (int x = radius, y = 0, error = 1 - radius; y <= x;) {
        plot_mirrored(c, centre, x, y);
        plot_mirrored(c, centre, y, x);
        y++;
        error += error < 0 ? 2 * y + 1 : 2 * (y - --x) + 1;
    }
}

/* A quadratic Bezier curve, by de Casteljau's halving. */
void curve(Canvas *c, Point from, Point control, Point to, int depth)
{
    Point left = midpoint(from, control), right = midpoint(control, to);

    if (depth == 0) {
        line(c, from, to);
        return;
    }
    curve(c, from, left, midpoint(left, right), depth - 1);
    curve(c, midpoint(left, right), right, to, depth - 1);
}

void outline(Canvas *c, const Point *corners, int count)
{
    for (int i = 0; i < count; i++)
        line(c, corners[i], corners[(i + 1) % count]);
}

static void insert_sorted(int *values, int count, int value)
{
    for (; count > 0 && values[count - 1] > value; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

/* Fills by the even-odd rule. */
void fill_polygon(Canvas *c, const Point *corners, int count)
{
    for (int y = 0; y < c->height; y++) {
        int crossings[MAX_CORNERS], found = 0;
        Point a = corners[count - 1];

        for (int i = 0; i < count; a = corners[i++]) {
            Point b = corners[i];
            if ((a.y <= y) != (b.y <= y))
                insert_sorted(crossings, found++, a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y));
        }
        for (int i = 0; i + 1 < found; i += 2)
            span(c, crossings[i], crossings[i + 1] - 1, y);
    }
}

/* Repaints the region of one colour around a point, a run at a time. */
void flood(Canvas *c, Point start, Colour ink)
{
    static Point seeds[MAX_SEEDS];
    Colour old;
    int pending = 0;

    if (!contains(c, start.x, start.y) || (old = *pixel(c, start.x, start.y)) == ink)
        return;
    set_pen(c, ink, OPAQUE);
    seeds[pending++] = start;
    while (pending > 0) {
        Point p = seeds[--pending];
        int left = p.x, right = p.x;

        if (!has_colour(c, p.x, p.y, old))
            continue;
        while (has_colour(c, left - 1, p.y, old))
            left--;
        while (has_colour(c, right + 1, p.y, old))
            right++;
        span(c, left, right, p.y);
        for (int y = p.y - 1; y <= p.y + 1; y += 2)
            for (int x = left; x <= right && pending < MAX_SEEDS; x++)
                if (has_colour(c, x, y, old) && (x == left || !has_colour(c, x - 1, y, old)))
                    seeds[pending++] = point(x, y);
    }
}

/* Somewhere on the picture, or a little outside it. */
static Point random_point(void)
{
    int x = (int)(next_random() % (WIDTH + 16)) - 8;

    return point(x, (int)(next_random() % (HEIGHT + 16)) - 8);
}

static void draw_figure(Canvas *c)
{
    Point p[MAX_CORNERS];
    int count = 3 + next_random() % (MAX_CORNERS - 2);

    for (int i = 0; i < count; i++)
        p[i] = random_point();
    set_pen(c, (Colour)next_random(), 12);
    fill_polygon(c, p, count);
    set_pen(c, (Colour)next_random(), OPAQUE);
    outline(c, p, count);
    circle(c, p[0], 4 + next_random() % 20);
    set_pen(c, rgb(31, 40, 0), 24);
    curve(c, p[0], p[1], p[2], 3);
    flood(c, midpoint(p[1], p[2]), (Colour)next_random());
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    static Colour pixels[WIDTH * HEIGHT];
    Canvas canvas = {WIDTH, HEIGHT, OPAQUE, 0, pixels};
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        set_pen(&canvas, rgb(28, 60, 31), OPAQUE);
        fill_box(&canvas, point(0, 0), point(WIDTH, HEIGHT));
        for (int i = 0; i < 5; i++)
            draw_figure(&canvas);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            checksum = checksum * 31 + pixels[i];
    }
    printf("raster %08x\n", (unsigned)checksum);
    return 0;
}
