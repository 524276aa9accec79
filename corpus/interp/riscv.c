/* An RV32I emulator that dispatches through a table. Its guest sorts an array, then hashes it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MEMORY_SIZE 2048
#define DATA 1024
#define ITEMS 40

static volatile uint32_t seed = 89334;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

enum opcode {
    LOAD = 0x03, OP_IMM = 0x13, AUIPC = 0x17, STORE = 0x23, OP = 0x33,
    LUI = 0x37, BRANCH = 0x63, JALR = 0x67, JAL = 0x6f, SYSTEM = 0x73
};
enum operation { ADD, SLL, SLT, SLTU, XOR, SRL, OR, AND };
enum condition { EQ, NE, LT = 4, GE, LTU, GEU };
enum width { BYTE, HALF, WORD, BYTE_UNSIGNED = 4, HALF_UNSIGNED };
enum name { ZERO, RA, T0 = 5, T1, T2, S0, S1, A0, A1, A2 };

typedef struct {
    uint32_t x[32], pc, next_pc, retired;
    int halted;
    uint8_t memory[MEMORY_SIZE];
} Cpu;

static uint32_t field(uint32_t word, int low, int count)
{
    return word >> low & ((1u << count) - 1);
}

static uint32_t extend(uint32_t value, int count)
{
    uint32_t sign = 1u << (count - 1);

    return (value ^ sign) - sign;
}

static unsigned funct3(uint32_t word) { return field(word, 12, 3); }
static uint32_t i_immediate(uint32_t word) { return extend(word >> 20, 12); }
static uint32_t u_immediate(uint32_t word) { return word & 0xfffff000; }

static uint32_t s_immediate(uint32_t word)
{
    return extend(field(word, 25, 7) << 5 | field(word, 7, 5), 12);
}

static uint32_t b_immediate(uint32_t word)
{
    return extend(field(word, 31, 1) << 12 | field(word, 7, 1) << 11 | field(word, 25, 6) << 5
                  | field(word, 8, 4) << 1, 13);
}

static uint32_t j_immediate(uint32_t word)
{
    return extend(field(word, 31, 1) << 20 | field(word, 12, 8) << 12 | field(word, 20, 1) << 11
                  | field(word, 21, 10) << 1, 21);
}

static uint32_t rs1(const Cpu *cpu, uint32_t word) { return cpu->x[field(word, 15, 5)]; }
static uint32_t rs2(const Cpu *cpu, uint32_t word) { return cpu->x[field(word, 20, 5)]; }

static void set_rd(Cpu *cpu, uint32_t word, uint32_t value)
{
    if (field(word, 7, 5) != ZERO)
        cpu->x[field(word, 7, 5)] = value;
}

static void trap(const Cpu *cpu, const char *cause)
{
    printf("riscv: %s at %x\n", cause, (unsigned)cpu->pc);
    exit(1);
}

static uint8_t *translate(Cpu *cpu, uint32_t address, unsigned size)
{
    if (address > MEMORY_SIZE - size || (address & (size - 1)))
        trap(cpu, "bad address");
    return cpu->memory + address;
}

uint32_t read_memory(Cpu *cpu, uint32_t address, unsigned size)
{
    const uint8_t *bytes = translate(cpu, address, size);
    uint32_t value = 0;

    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

void write_memory(Cpu *cpu, uint32_t address, unsigned size, uint32_t value)
{
    for (uint8_t *bytes = translate(cpu, address, size); size--; value >>= 8)
        *bytes++ = (uint8_t)value;
}

static int less(uint32_t a, uint32_t b) { return (int32_t)a < (int32_t)b; }

static uint32_t compute(unsigned operation, int alternate, uint32_t a, uint32_t b)
{
    switch (operation) {
    case ADD: return alternate ? a - b : a + b;
    case SLL: return a << (b & 31);
    case SLT: return less(a, b);
    case SLTU: return a < b;
    case XOR: return a ^ b;
    case SRL: return alternate ? (uint32_t)((int32_t)a >> (b & 31)) : a >> (b & 31);
    case OR: return a | b;
    default: return a & b;
    }
}

static void do_op(Cpu *cpu, uint32_t word)
{
    set_rd(cpu, word, compute(funct3(word), field(word, 30, 1), rs1(cpu, word), rs2(cpu, word)));
}

static void do_op_imm(Cpu *cpu, uint32_t word)
{
    int arithmetic = funct3(word) == SRL && field(word, 30, 1);

    set_rd(cpu, word, compute(funct3(word), arithmetic, rs1(cpu, word), i_immediate(word)));
}

static void do_load(Cpu *cpu, uint32_t word)
{
    unsigned size = 1u << (funct3(word) & 3);
    uint32_t value = read_memory(cpu, rs1(cpu, word) + i_immediate(word), size);

    set_rd(cpu, word, funct3(word) < WORD ? extend(value, 8 * size) : value);
}

static void do_store(Cpu *cpu, uint32_t word)
{
    write_memory(cpu, rs1(cpu, word) + s_immediate(word), 1u << funct3(word), rs2(cpu, word));
}

static void do_branch(Cpu *cpu, uint32_t word)
{
    uint32_t a = rs1(cpu, word), b = rs2(cpu, word);
    unsigned test = funct3(word) & ~1u, negated = funct3(word) & 1;
    unsigned holds = test == EQ ? a == b : test == LT ? less(a, b) : a < b;

    if (holds != negated)
        cpu->next_pc = cpu->pc + b_immediate(word);
}

static void call(Cpu *cpu, uint32_t word, uint32_t target)
{
    set_rd(cpu, word, cpu->next_pc);
    cpu->next_pc = target & ~1u;
}

static void do_jalr(Cpu *cpu, uint32_t word)
{
    call(cpu, word, rs1(cpu, word) + i_immediate(word));
}

static void do_jal(Cpu *cpu, uint32_t word) { call(cpu, word, cpu->pc + j_immediate(word)); }
static void do_lui(Cpu *cpu, uint32_t word) { set_rd(cpu, word, u_immediate(word)); }
static void do_auipc(Cpu *cpu, uint32_t word) { set_rd(cpu, word, cpu->pc + u_immediate(word)); }
static void do_system(Cpu *cpu, uint32_t word) { cpu->halted = funct3(word) == 0; }

static void (*const handlers[128])(Cpu *, uint32_t) = {
    [LOAD] = do_load, [OP_IMM] = do_op_imm, [AUIPC] = do_auipc,   [STORE] = do_store,
    [OP] = do_op,     [LUI] = do_lui,       [BRANCH] = do_branch, [JALR] = do_jalr,
    [JAL] = do_jal,   [SYSTEM] = do_system,
};

void run(Cpu *cpu)
{
    for (cpu->pc = 0, cpu->halted = 0; !cpu->halted; cpu->pc = cpu->next_pc) {
        uint32_t word = read_memory(cpu, cpu->pc, 4);

        if (!handlers[field(word, 0, 7)])
            trap(cpu, "illegal instruction");
        cpu->next_pc = cpu->pc + 4;
        handlers[field(word, 0, 7)](cpu, word);
        cpu->retired++;
    }
}

static void emit(Cpu *cpu, int opcode, uint32_t rd, uint32_t f3, uint32_t source, uint32_t top)
{
    write_memory(cpu, cpu->pc, 4, opcode | rd << 7 | f3 << 12 | source << 15 | top << 20);
    cpu->pc += 4;
}

static void emit_store(Cpu *cpu, int width, int value, int base, uint32_t offset)
{
    emit(cpu, STORE, field(offset, 0, 5), width, base, field(offset, 5, 7) << 5 | value);
}

/* The distance is in instructions. */
static void emit_branch(Cpu *cpu, int condition, int a, int b, int distance)
{
    uint32_t offset = (uint32_t)(4 * distance);

    emit(cpu, BRANCH, field(offset, 1, 4) << 1 | field(offset, 11, 1), condition, a,
         field(offset, 12, 1) << 11 | field(offset, 5, 6) << 5 | b);
}

/* Insertion sort of the signed halfwords from a0 up to a1. Their hash is left in a2. */
static void assemble(Cpu *cpu)
{
    emit(cpu, OP_IMM, S0, ADD, A0, 0);
    emit(cpu, LOAD, T0, HALF, S0, 0); /* next item */
    emit(cpu, OP_IMM, T1, ADD, S0, 0);
    emit_branch(cpu, EQ, T1, A0, 6);
    emit(cpu, LOAD, T2, HALF, T1, -2u); /* next place */
    emit_branch(cpu, GE, T0, T2, 4);
    emit_store(cpu, HALF, T2, T1, 0);
    emit(cpu, OP_IMM, T1, ADD, T1, -2u);
    emit_branch(cpu, NE, T1, A0, -4);
    emit_store(cpu, HALF, T0, T1, 0);
    emit(cpu, OP_IMM, S0, ADD, S0, 2);
    emit_branch(cpu, LTU, S0, A1, -10);
    emit(cpu, LOAD, T0, BYTE_UNSIGNED, A0, 0); /* next byte */
    emit(cpu, OP_IMM, T1, SLL, A2, 5);
    emit(cpu, OP, A2, ADD, A2, T1);
    emit(cpu, OP, A2, XOR, A2, T0);
    emit(cpu, OP_IMM, A0, ADD, A0, 1);
    emit_branch(cpu, NE, A0, A1, -5);
    emit(cpu, SYSTEM, 0, 0, 0, 0);
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 4;
    static Cpu cpu;

    random_state = seed;
    assemble(&cpu);
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < ITEMS; i++)
            write_memory(&cpu, DATA + 2 * i, 2, next_random());
        cpu.x[A0] = DATA;
        cpu.x[A1] = DATA + 2 * ITEMS;
        run(&cpu);
    }
    printf("riscv %08x after %u\n", (unsigned)cpu.x[A2], (unsigned)cpu.retired);
    return 0;
}
