// Shuffles, votes, matches and reductions, in whole warps, partial warps and divergent branches.
// builds: sm80 debug sm90
#include "common.h"

template <class Function>
__global__ void each_lane(long long *out, const int *in, Function function) {
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    out[t] = function(in[t], t % 32);
}

constexpr unsigned full = ~0u;

__device__ int inclusive_scan(int value, int lane) {
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = __shfl_up_sync(full, value, distance);
        if (lane >= distance) value += below;
    }
    return value;
}

// Each side of the branch talks among itself.
__device__ int by_sides(int value, int lane) {
    unsigned odd = __ballot_sync(full, value & 1);
    if (value & 1) return __shfl_sync(odd, value, __ffs(odd) - 1) + __popc(__ballot_sync(odd, value > 0));
    return __shfl_sync(~odd, value, 31 - __clz(~odd)) - __any_sync(~odd, value > 900);
}

// Lanes drop out of the loop one group at a time.
__device__ int rank_of_group(int value, int lane) {
    unsigned waiting = full;
    for (int rank = 0;; rank++) {
        bool done = __shfl_sync(waiting, value & 7, __ffs(waiting) - 1) == (value & 7);
        unsigned group = __ballot_sync(waiting, done);
        if (done) return rank * 100 + __popc(group);
        waiting &= ~group;
    }
}

__device__ int exchange_in_shared(int value, int lane) {
    __shared__ int slots[96];
    int *mine = slots + (threadIdx.y * blockDim.x + threadIdx.x - lane);
    for (int mask = 1; mask < 32; mask *= 2) {
        mine[lane] = value;
        __syncwarp();
        value = value * 3 + mine[lane ^ mask];
        __syncwarp();
    }
    return value;
}

#define LANES(block, ...)                                                                             \
    each_lane<<<1, block>>>(out.data(), in.data(),                                                    \
                            [] __device__(int value, int lane) -> long long { return __VA_ARGS__; }); \
    print_exact(#__VA_ARGS__, out, 3)

int main() {
    Array<int> in(random_values<int>(96, -1000, 1000));
    Array<long long> out(96);
    dim3 flat(96), tiled(12, 8);
    LANES(flat, __shfl_sync(full, value, 5));
    LANES(tiled, __shfl_sync(full, value, value));
    LANES(flat, __shfl_sync(full, value, lane + 3, 8));
    LANES(flat, __shfl_up_sync(full, value, 3, 16));
    LANES(tiled, __shfl_down_sync(full, value, 5, 8));
    LANES(flat, __shfl_down_sync(full, value, lane % 5));
    LANES(flat, __shfl_xor_sync(full, value, 9, 4));
    LANES(flat, __shfl_xor_sync(full, value * 0x100000001ll, 17));
    LANES(flat, __shfl_down_sync(full, value * 0.125, 1) * 8);
    LANES(tiled, inclusive_scan(value, lane));
    LANES(tiled, __ballot_sync(full, value > 0));
    LANES(flat, __all_sync(full, value > -950) + 2 * __any_sync(full, value > 980) + 4 * __uni_sync(full, value < 990));
    LANES(flat, __ballot_sync(0xffu << lane / 8 * 8, value & 1));
    LANES(flat, lane < 20 ? __shfl_xor_sync(0xfffff, value, 3) : 0);
    LANES(flat, by_sides(value, lane));
    LANES(tiled, rank_of_group(value, lane));
    LANES(tiled, exchange_in_shared(value, lane));
    LANES(flat, __match_any_sync(full, value & 3));
    LANES(flat, __match_any_sync(full, (value & 1ll) << 40));
    LANES(flat, __match_all_sync(full, threadIdx.x / 40, &value) + 2ll * value);
    LANES(flat, __reduce_add_sync(full, value) + 100000ll * __reduce_min_sync(full, value));
    LANES(flat, __reduce_max_sync(full, unsigned(value)) ^ __reduce_xor_sync(0xffffu << lane / 16 * 16, value));
    LANES(45, __activemask());
    LANES(45, __ballot_sync(threadIdx.x < 32 ? full : 0x1fff, value < 0));
}
