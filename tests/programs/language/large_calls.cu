// A kernel that would be large with its calls inlined, so that functions are really called.
// builds: sm80
#include "common.h"

struct State {
    unsigned words[8];
    float sum;
};

struct Triple {
    int first;
    double second;
    short third;
};

__constant__ unsigned primes[4] = {2654435761u, 2246822519u, 3266489917u, 668265263u};
__shared__ unsigned table[64];

// `anywhere` points into local, shared or global memory.
__device__ __noinline__ Triple stir(State *state, const unsigned *anywhere, unsigned seed, int *visits) {
#pragma unroll
    for (int i = 0; i < 24; i++) {
        seed = (seed ^ seed >> (5 + i % 11)) * primes[seed & 3] + anywhere[i % 4];
        state->words[seed >> 29] += seed + table[seed & 63];
    }
    for (unsigned i = 0; i < seed % 3; i++) state->sum = fmaf(state->sum, 0.5f, seed & 0xff);
    if (seed % 64 == 0) atomicAdd(visits + threadIdx.x % 4, 1);
    if (seed % 1024 == 1) asm volatile("exit;");
    return {(int)seed, seed * 0.25, (short)(seed >> 9)};
}

template <int DEPTH>
__device__ __noinline__ unsigned descend(State *state, const unsigned *in, unsigned seed, int *visits) {
    if constexpr (DEPTH == 0) {
        unsigned own[4] = {seed, seed * 3, seed + blockIdx.x, ~seed};
        Triple triple = stir(state, seed & 1 ? own : seed & 2 ? table + 8 : in, seed, visits);
        return triple.first + (unsigned)triple.second + triple.third + own[seed >> 30];
    } else {
        State inner = *state;
        seed = descend<DEPTH - 1>(state, in, seed + 1, visits);
        if (seed & 4) seed += descend<DEPTH - 1>(&inner, in + 1, seed, visits);
        if (seed % 3 == 0) seed ^= descend<DEPTH - 1>(state, table, ~seed, visits);
        return seed + inner.words[seed % 8];
    }
}

__global__ void walk(const unsigned *in, unsigned *out, float *sums, int *visits) {
    table[threadIdx.x] = in[threadIdx.x] * 7;
    __syncthreads();
    State state = {};
    unsigned seed = descend<4>(&state, in, in[thread_index()], visits);
    out[thread_index()] = seed + state.words[seed % 8];
    sums[thread_index()] = state.sum;
}

int main() {
    Array<unsigned> in(random_values<unsigned>(192, 0, 4e9)), out(192);
    Array<float> sums(192);
    Array<int> visits(4);
    walk<<<3, 64>>>(in, out, sums, visits);
    print_exact("words", out);
    print_exact("sums", sums);
    print_exact("visits", visits);
}
