/* Each function's name ends in the rewrite that must refuse its first loop. */
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define TWICE(statement) statement statement
#define BOTH a[0]++; b[0]++
int a[100], b[100], grid[100][100], *shared;
volatile int port;
union word { int whole; short half; };
struct __attribute__((packed)) wire { char tag; int values[8]; };
int outside(int);

void volatile_unroll(int n) { for (int i = 0; i < n; i++) a[i] = port; }
void volatile_element_hoist(volatile int *p) { for (int i = 0; i < 9; i++) a[i] = p[0]; }
void union_hoist(union word *w) { for (int i = 0; i < 9; i++) { w->whole = i; a[i] = w->half; } }
void packed_pointers(struct wire *w) { for (int i = 0; i < 8; i++) w->values[i] = 0; }
void break_unroll(int n) { for (int i = 0; i < n; i++) if (a[i]) break; }
void continue_unroll(int n) { for (int i = 0; i < n; i++) { if (a[i]) continue; b[i] = 0; } }
void while_unroll(int n) { while (n--) a[n] = 0; }
int index_read_unroll(int n) { int i; for (i = 0; i < n; i++) a[i] = 0; return i; }
int index_is_a_length_unroll(int n) { int i; for (i = 0; i < n; i++) a[i] = 0; int v[i]; return v[0] = 0; }
void index_read_again_unroll(int n) { int i = 0; again: b[0] = i; for (i = 0; i < n; i++) a[i]--; if (a[0]) goto again; }
void index_changed_unroll(int n) { for (int i = 0; i < n; i++) i += a[i]; }
void index_addressed_unroll(int n) { for (int i = 0; i < n; i++) shared = &i; }
void narrow_index_unroll(int n) { for (unsigned char i = 0; i < n; i++) a[i] = 0; }
void unsigned_index_unroll(unsigned n) { for (unsigned i = 0; i <= n; i++) a[i % 9] = 0; }
void unsigned_bound_unroll(unsigned n) { for (int i = -3; i < n; i++) a[i + 3] = 0; }
void endless_unroll(int n) { for (int i = 1; i <= n; i++) outside(i); }
void bound_changed_unroll(int n) { for (int i = 0; i < n; i++) n -= a[i]; }
void bound_overlapped_unroll(int *p, int *n) { for (int i = 0; i < *n; i++) p[i] = 0; }
void macro_header_unroll(int n) { EACH(i, n) a[i] = 0; }
void macro_argument_unroll(int n) { TWICE(for (int i = 0; i < n; i++) { a[i]++; }) }
void macro_end_unroll(int n) { for (int i = 0; i < n; i++) BOTH; }
void directive_unroll(int n)
{
    for (int i = 0; i < n; i++) {
#ifdef DEBUG
        outside(i);
#endif
        a[i] = 0;
    }
}
void pragma_unroll(int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) a[i] = 0;
}
void call_hoist(int n) { for (int i = 0; i < n; i++) a[i] = outside(b[0]); }
void call_distribute(int n) { for (int i = 0; i < n; i++) { a[i] = outside(0); b[i] = outside(1); } }
void recurrence_distribute(int n) { for (int i = 1; i < n; i++) { a[i] = b[i - 1]; b[i] = a[i]; } }
void ahead_fuse(int n) { for (int i = 0; i < n; i++) a[i] = i; for (int i = 0; i < n; i++) b[i] = a[i + 1]; }
void bounds_fuse(int n) { for (int i = 0; i < n; i++) a[i] = i; for (int i = 1; i < n; i++) b[i] = i; }
void skew_interchange(int n) { for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) grid[i][j] = grid[i - 1][j + 1]; }
void mirror_jam(int n) { for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) grid[i][j] = grid[i - 1][n - j]; }
void short_skew_jam(int n) { for (int i = 1; i < n; i++) for (int j = 0; j < 2; j++) grid[i][j] = grid[i - 1][j + 1]; }
void band_jam(int n) { for (int i = 0; i < n; i++) for (int j = i; j < i + 9; j++) a[i] += b[j]; }
void upper_triangle_jam(int n) { for (int i = n; i >= 0; i--) for (int j = i + 1; j < n; j++) a[i] -= grid[i][j] * a[j]; }
void skew_tile(int n) { for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) grid[i][j] = grid[i - 1][j + 1]; }
void triangle_interchange(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) grid[j][i] = 0; }
float sum_order_interchange(float (*x)[9]) { float s = 0; for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) s += x[j][i]; return s; }
void indirect_jam(int *p, int *q, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) q[i] += p[a[j]]; }
void indirect_restrict(int *p, int *q, int n) { for (int i = 0; i < n; i++) q[i] = p[a[i]]; }
void recurrence_pipeline(int n) { for (int i = 0; i < n; i++) a[b[0]++] = a[i]; }
void changing_unswitch(int n) { for (int i = 0; i < n; i++) if (a[0]) a[i] = 0; }
void guarded_load_eager(int *p, int n) { for (int i = 0; i < n; i++) a[i] = i > 0 && p[i - 1]; }
void guarded_division_eager(int n) { for (int i = 0; i < n; i++) a[i] = i && n / i; }
void variable_flatten(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) grid[i][j] = 0; }
void visible_pad(int n) { for (int i = 0; i < n; i++) grid[i][0] = 0; }
