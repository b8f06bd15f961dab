// Cooperative groups across a whole grid, and blocks that wait for earlier ones without them.
// builds: default cuda12
#include <cooperative_groups.h>

#include "common.h"

namespace cg = cooperative_groups;

constexpr int count = 5000;

// The results do not depend on the grid, whose size differs among devices.
__global__ void smooth(unsigned *from, unsigned *to, int steps) {
    auto grid = cg::this_grid();
    for (int step = 0; step < steps; step++) {
        for (int i = grid.thread_rank(); i < count; i += grid.size())
            to[i] = 3 * from[(i + 1777) % count] + from[count - 1 - i] + step;
        grid.sync();
        unsigned *old = from;
        from = to, to = old;
    }
}

__global__ void normalize(unsigned *values, unsigned *total) {
    extern __shared__ unsigned partial[];
    auto grid = cg::this_grid();
    auto block = cg::this_thread_block();
    partial[block.thread_rank()] = 0;
    for (int i = grid.thread_rank(); i < count; i += grid.size()) partial[block.thread_rank()] += values[i];
    block.sync();
    if (block.thread_rank() == 0)
        for (int i = 0; i < block.size(); i++) atomicAdd(total, partial[i]);
    auto token = grid.barrier_arrive();
    grid.barrier_wait(std::move(token));
    for (int i = grid.thread_rank(); i < count; i += grid.size()) values[i] -= *total;
}

// A running sum, in which every thread waits for its counterpart in the block before.
__global__ void chain(volatile unsigned *sums) {
    unsigned before = 0;
    while (blockIdx.x && !before) before = sums[thread_index() - blockDim.x];
    __syncthreads();
    sums[thread_index()] = before + threadIdx.x + 1;
}

template <class Kernel>
int resident_blocks(Kernel kernel, int threads, size_t shared) {
    int each, multiprocessors;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared));
    CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    return each * multiprocessors;
}

int main() {
    Array<unsigned> values(random_values<unsigned>(count, 0, 1000)), spare(count), total(1);
    unsigned *from = values, *to = spare, *sum = total;
    int steps = 10, blocks = resident_blocks(smooth, 256, 0);
    void *arguments[] = {&from, &to, &steps};
    CHECK(cudaLaunchCooperativeKernel((void *)smooth, blocks, 256, arguments));
    print_exact("smooth", values);
    SHOW(cudaLaunchCooperativeKernel((void *)smooth, blocks + 1, 256, arguments));
    cudaGetLastError();

    cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
    cooperative.val.cooperative = 1;
    unsigned rows = resident_blocks(normalize, 90, 360);
    cudaLaunchConfig_t config{dim3(1, rows), dim3(6, 5, 3), 360, nullptr, &cooperative, 1};
    CHECK(cudaLaunchKernelEx(&config, normalize, from, sum));
    print_exact("normalize", values);

    Array<unsigned> sums(3000 * 48);
    chain<<<3000, 48>>>(sums);
    print_exact("chain", sums);
}
