// Every atomic operation on global, shared and generic addresses, used so that order does not matter.
// builds: sm80 debug cuda12-sm80
#include <cuda_fp16.h>

#include <algorithm>

#include "common.h"

using ull = unsigned long long;

struct Cells {
    int sum, difference, low, high;
    unsigned both, either, parity, up, down, unsigned_high, product, exchanged;
    ull wide_sum, wide_high, wide_parity, wide_product;
    long long wide_low;
    double double_sum;
    float float_sum, float_high;
    half2 pair_sum;
    half half_sum;
    unsigned short short_sum;
};

template <class T, class Function>
__device__ void update(T *cell, Function function) {
    T seen = *cell, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(cell, assumed, T(function(assumed)));
    } while (seen != assumed);
}

__device__ __forceinline__ void contribute(Cells *c, int t) {
    unsigned hash = (t + 1) * 2654435761u;
    atomicAdd(&c->sum, t);
    if (t % 3) atomicSub(&c->difference, 2);
    atomicMin(&c->low, int(hash));
    atomicMax(&c->high, int(hash));
    atomicAnd(&c->both, ~(1u << t % 19));
    atomicOr(&c->either, 1u << t % 23);
    atomicXor(&c->parity, hash);
    atomicInc(&c->up, 36);
    atomicDec(&c->down, 50);
    if (blockIdx.x == 0) atomicMax_block(&c->unsigned_high, hash);
    update(&c->product, [=](unsigned x) { return x * (hash | 1); });
    atomicExch(&c->exchanged, 42);
    atomicAdd_system(&c->wide_sum, ull(hash) << 8);
    atomicMax(&c->wide_high, ull(hash) * hash);
    atomicXor(&c->wide_parity, ull(hash) << t % 32);
    update(&c->wide_product, [=](ull x) { return x * (hash | 1); });
    atomicMin(&c->wide_low, int(hash) * 100000ll);
    atomicAdd(&c->double_sum, t * 0x1p-30 + 1);
    atomicAdd(&c->float_sum, t * 0.25f);
    update((int *)&c->float_high, [=](int x) { return __float_as_int(fmaxf(__int_as_float(x), hash % 1000)); });
    atomicAdd(&c->pair_sum, half2(1, -0.5));
    atomicAdd(&c->half_sum, half(t & 1));
    update(&c->short_sum, [=](unsigned short x) { return x + t; });
}

__device__ __noinline__ void contribute_anywhere(Cells *cells, int t) {
    contribute(cells, t);
}

__global__ void in_global(Cells *cells) {
    contribute(cells, thread_index());
}

__global__ void in_shared(Cells *cells, bool generic) {
    __shared__ Cells shared;
    if (threadIdx.x == 0) shared = cells[0];
    __syncthreads();
    generic ? contribute_anywhere(threadIdx.x % 2 ? &shared : cells + 1, threadIdx.x)
            : contribute(&shared, threadIdx.x);
    __syncthreads();
    if (threadIdx.x == 0) cells[0] = shared;
}

// The values returned are all different, whatever the order.
__global__ void tickets(int *out, int *counters) {
    int t = thread_index();
    out[t] = t % 3 ? atomicAdd(counters, 2) : 1000000 + atomicAdd(counters + 1 + t % 2, 1);
    out[gridDim.x * blockDim.x + 1 + t] = atomicExch(out + gridDim.x * blockDim.x, -t);
}

void print(const char *label, const Array<Cells> &cells) {
    for (const Cells &c : cells.read())
        printf("%s: %d %d %d %d %x %x %x %u %u %u %x %u %llx %llx %llx %llx %lld %a %g %g %g %g %g %u\n", label, c.sum,
               c.difference, c.low, c.high, c.both, c.either, c.parity, c.up, c.down, c.unsigned_high, c.product,
               c.exchanged, c.wide_sum, c.wide_high, c.wide_parity, c.wide_product, c.wide_low, c.double_sum,
               c.float_sum, c.float_high, float(c.pair_sum.x), float(c.pair_sum.y), float(c.half_sum), c.short_sum);
}

int main() {
    Cells start{};
    start.both = ~0u, start.product = start.wide_product = 1;
    Array<Cells> global(std::vector(1, start)), shared(std::vector(1, start)), generic(std::vector(2, start));
    in_global<<<6, 50>>>(global);
    print("global", global);
    in_shared<<<1, 100>>>(shared, false);
    print("shared", shared);
    in_shared<<<1, 100>>>(generic, true);
    print("generic", generic);

    Array<int> out(2001), counters(3);
    tickets<<<10, 100>>>(out, counters);
    auto values = out.read();
    std::sort(values.begin(), values.end());
    print_exact("tickets", values);
    print_exact("counters", counters);
}
