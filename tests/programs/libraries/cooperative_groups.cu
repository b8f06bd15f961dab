// Cooperative groups within a block: tiles, partitions, reductions and scans.
// builds: default sm90 cuda12-sm80
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>

#include "common.h"

namespace cg = cooperative_groups;

// Works for a block or a tile chosen at run time.
__device__ int sum_in_shared(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int active = group.size() / 2; active; active /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < active) value += scratch[rank + active];
        group.sync();
    }
    return rank ? 0 : value;
}

__global__ void generic_groups(int *out, const int *in, int tile_size) {
    __shared__ int scratch[128];
    auto block = cg::this_thread_block();
    int value = in[thread_index()], whole = sum_in_shared(block, scratch, value);
    cg::thread_group tile = cg::tiled_partition(block, tile_size);
    out[thread_index()] = whole + sum_in_shared(tile, scratch + block.thread_rank() - tile.thread_rank(), value);
}

template <int Size>
__global__ void tiles(int *out, const int *in) {
    // Tiles wider than a warp use this memory before sm_80, and shared memory that the driver reserves from then on.
    __shared__ cg::block_tile_memory<128> memory;
    auto tile = cg::tiled_partition<Size>(cg::this_thread_block(memory));
    int value = in[thread_index()];
    int2 pair = tile.shfl(make_int2(value, -value), 1);
    int result = cg::reduce(tile, value, cg::plus<int>()) + 3 * cg::reduce(tile, float(value), cg::greater<float>()) +
                 5 * cg::exclusive_scan(tile, value) + pair.x * pair.y + tile.any(value > 95) + tile.meta_group_rank();
    if constexpr (Size <= 32) {
        if (tile.meta_group_rank() % 2)
            result += tile.shfl_xor(value, 1) + tile.shfl_up(value, 2) + tile.ballot(value & 1) % 999;
    }
    out[thread_index()] = result;
}

__global__ void partitions(int *out, const int *in) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int value = in[thread_index()];
    auto side = cg::binary_partition(warp, value > 50);
    auto same = cg::labeled_partition(warp, value % 5);
    out[thread_index()] = side.size() + 100 * same.thread_rank() + 1000 * cg::reduce(side, value, cg::plus<int>()) +
                          cg::inclusive_scan(same, value);
}

// One atomic for each group of lanes that happen to run together.
__global__ void aggregated_filter(int *kept, int *count, const int *in) {
    int value = in[thread_index()];
    if (value % 3) return;
    auto active = cg::coalesced_threads();
    int start = active.thread_rank() ? 0 : atomicAdd(count, active.size());
    kept[active.shfl(start, 0) + active.thread_rank()] = value;
}

int main() {
    Array<int> in(random_values<int>(256, 0, 100)), out(256), kept(256), count(1);
    generic_groups<<<2, 128>>>(out, in, 16);
    print_exact("generic", out);
    for (auto kernel : {tiles<4>, tiles<32>, tiles<64>}) {
        kernel<<<2, 128>>>(out, in);
        print_exact("tiles", out);
    }
    partitions<<<2, 128>>>(out, in);
    print_exact("partitions", out);
    aggregated_filter<<<2, 128>>>(kept, count, in);
    auto values = kept.read();
    std::sort(values.begin(), values.end());
    print_exact("kept", values, 0);
    print_exact("count", count);
}
