// Branches and loops that diverge in every way C++ allows.
// builds: default debug cuda12 latest
#include "common.h"

__device__ unsigned collatz(unsigned seed) {
    unsigned long long n = seed % 1000 + 1;
    unsigned steps = 0;
    while (n != 1) n = n & 1 ? 3 * n + 1 : n / 2, steps++;
    return steps;
}

__device__ unsigned nested_exits(unsigned seed) {
    unsigned sum = 0;
    for (int i = 0; i < 9; i++) {
        if ((seed >> i & 3) == 0) continue;
        for (int j = i; j < 12; j++) {
            unsigned k = seed >> j & 7;
            do {
                sum = sum * 3 + k;
                if (sum % 97 == 0) return sum;
                if (sum % 31 == 0) goto next_row;
                if (sum % 11 == 0) break;
            } while (k--);
            if (sum % 13 == 0) break;
        }
        sum ^= i;
    next_row:;
    }
    return ~sum;
}

// Both labels are entries to the same loop.
__device__ unsigned irreducible(unsigned seed) {
    unsigned x = seed, fuel = seed % 23;
    if (seed & 64) goto second;
first:
    x = x * 5 + 1;
    if (x % 7 == 0) goto third;
    if (!fuel--) return x;
second:
    x ^= x >> 3;
    if (!fuel--) return x + 1;
    if (x & 16) goto first;
third:
    x += 0x9e3779b9;
    if (!fuel--) return x + 2;
    if (x & 4) goto second;
    goto first;
}

__device__ unsigned duffs_device(unsigned seed) {
    unsigned count = seed % 29 + 1, rounds = (count + 3) / 4, x = seed;
    switch (count % 4) {
        case 0: do { x = x * 3 + 1;
                case 3: x ^= x << 7;
                case 2: x += rounds;
                case 1: x ^= x >> 9;
            } while (--rounds);
    }
    return x;
}

// A dense switch in a loop, as in a bytecode interpreter.
__device__ unsigned stack_machine(unsigned seed) {
    unsigned stack[8] = {seed, 1}, top = 1;
    for (int step = 0; step < 40; step++) {
        seed = seed * 1664525 + 1013904223;
        unsigned &x = stack[top % 8], y = stack[(top - 1) % 8];
        switch (seed >> 28) {
            case 0: x += y; break;
            case 1: x -= y; break;
            case 2: x *= y | 1; break;
            case 3: x /= y % 9 + 1; [[fallthrough]];
            case 4: x ^= seed; break;
            case 5:
            case 6: stack[++top % 8] = step; break;
            case 7: top--; continue;
            case 8: step += x & 3; break;
            case 9: x = __brev(x); break;
            case 10:
                if (x % 16 == 0) return y;
                break;
            case 11:
                while (x > 1000) x /= 5;
                break;
            case 13: x = max(x, y); break;
            default: x++;
        }
        x += top;
    }
    return stack[top % 8];
}

__device__ unsigned sparse_switch(unsigned seed) {
    switch (int(seed % 41 * (seed % 41) * 1000) - 100000) {
        case -100000: return 1;
        case -91000: return collatz(seed);
        case 0: return seed / 3;
        case 300000:
        case 800000: return 77;
        case 1500000: return irreducible(seed);
    }
    return seed % 3 && (seed % 5 || seed % 7 == 1) && !(seed & 8) ? 5 : 6;
}

// The values that leave the loop differ by lane, though the counter is the same in all that remain.
__device__ unsigned last_counter(unsigned seed) {
    unsigned i = 0, a = 1, b = 2;
    for (; i < blockDim.x && (seed >> i % 32 & 7) != 7; i++) {
        unsigned old = a;
        a = b, b = old;
    }
    return i * 100 + a * 10 + b;
}

template <unsigned Function(unsigned)>
__global__ void apply(unsigned *out, const unsigned *seeds, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) out[i] = Function(seeds[i]);
}

#define RUN(function) apply<function><<<3, 80>>>(out, seeds, 700), print_exact(#function, out)

int main() {
    Array<unsigned> seeds(random_values<unsigned>(700, 0, 0x1p32)), out(700);
    RUN(collatz);
    RUN(nested_exits);
    RUN(irreducible);
    RUN(duffs_device);
    RUN(stack_machine);
    RUN(sparse_switch);
    RUN(last_counter);
}
