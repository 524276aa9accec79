/* An ordered set as an AVL tree, with insertion, removal and the rank of a key. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KEYS 512
#define OPERATIONS 300

static volatile uint32_t seed = 97934;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef struct Node {
    struct Node *left, *right;
    int key, height, size;
} Node;

static Node nodes[KEYS]; /* one for each possible key */

static int height(const Node *n) { return n ? n->height : 0; }
static int size(const Node *n) { return n ? n->size : 0; }
static int lean(const Node *n) { return height(n->right) - height(n->left); }

static Node *join(Node *left, Node *n, Node *right)
{
    n->left = left;
    n->right = right;
    n->height = 1 + (lean(n) > 0 ? height(right) : height(left));
    n->size = 1 + size(left) + size(right);
    return n;
}

static Node *rotate_left(Node *n)
{
    Node *up = n->right;

    return join(join(n->left, n, up->left), up, up->right);
}

static Node *rotate_right(Node *n)
{
    Node *up = n->left;

    return join(up->left, up, join(up->right, n, n->right));
}

static Node *balance(Node *left, Node *n, Node *right)
{
    join(left, n, right);
    if (lean(n) > 1) {
        if (lean(right) < 0)
            n->right = rotate_right(right);
        return rotate_left(n);
    }
    if (lean(n) < -1) {
        if (lean(left) > 0)
            n->left = rotate_left(left);
        return rotate_right(n);
    }
    return n;
}

Node *tree_insert(Node *n, int key)
{
    if (!n) {
        nodes[key].key = key;
        return join(NULL, &nodes[key], NULL);
    }
    if (key < n->key)
        return balance(tree_insert(n->left, key), n, n->right);
    if (key > n->key)
        return balance(n->left, n, tree_insert(n->right, key));
    return n;
}

static Node *leftmost(Node *n)
{
    return n->left ? leftmost(n->left) : n;
}

Node *tree_remove(Node *n, int key)
{
    Node *heir;

    if (!n)
        return NULL;
    if (key < n->key)
        return balance(tree_remove(n->left, key), n, n->right);
    if (key > n->key)
        return balance(n->left, n, tree_remove(n->right, key));
    if (!n->left || !n->right)
        return n->left ? n->left : n->right;
    heir = leftmost(n->right);
    return balance(n->left, heir, tree_remove(n->right, heir->key));
}

/* How many keys are smaller. */
int tree_rank(const Node *n, int key)
{
    int rank = 0;

    while (n)
        if (key <= n->key) {
            n = n->left;
        } else {
            rank += size(n->left) + 1;
            n = n->right;
        }
    return rank;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 3;
    uint32_t checksum = 0;
    Node *root = NULL;

    random_state = seed;
    for (int r = 0; r < repeats; r++)
        for (int i = 0; i < OPERATIONS; i++) {
            root = tree_insert(root, next_random() % KEYS);
            root = tree_remove(root, next_random() % KEYS);
            checksum = checksum * 31 + tree_rank(root, next_random() % KEYS);
        }
    printf("avltree %08x\n", (unsigned)checksum);
    return 0;
}
