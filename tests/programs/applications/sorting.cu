// A radix sort built from ballots, a merge by diagonal search, and run-length coding.
// builds: default debug cuda12-sm80
#include "common.h"

constexpr int block = 256, blocks = 12, n = block * blocks, digits = 16;

struct __align__(8) Item {
    unsigned short key;
    float payload;
};

__device__ int digit_of(Item item, int shift) {
    return item.key >> shift & (digits - 1);
}

__global__ void count_digits(int *counts, const Item *items, int shift) {
    atomicAdd(&counts[digit_of(items[thread_index()], shift) * gridDim.x + blockIdx.x], 1);
}

// Blelloch's scan, in one block, with padding against bank conflicts.
__global__ void exclusive_scan(int *values, int count) {
    __shared__ int tree[block + block / 32];
    auto at = [&](int i) -> int & { return tree[i + i / 32]; };
    int t = threadIdx.x, stride = 1;
    for (int i = t; i < block; i += blockDim.x) at(i) = i < count ? values[i] : 0;
    for (; stride < block; stride *= 2) {
        __syncthreads();
        if (int right = 2 * stride * (t + 1) - 1; right < block) at(right) += at(right - stride);
    }
    if (t == 0) at(block - 1) = 0;
    while (stride /= 2) {
        __syncthreads();
        if (int right = 2 * stride * (t + 1) - 1; right < block) {
            int left = at(right - stride);
            at(right - stride) = at(right), at(right) += left;
        }
    }
    __syncthreads();
    for (int i = t; i < count; i += blockDim.x) values[i] = at(i);
}

__global__ void scatter(Item *out, const Item *in, const int *starts, int shift) {
    __shared__ unsigned char per_warp[block / 32][digits];
    Item item = in[thread_index()];
    int digit = digit_of(item, shift), warp = threadIdx.x / 32, lane = threadIdx.x % 32, rank = 0;
    for (int d = 0; d < digits; d++) {
        unsigned same = __ballot_sync(~0u, digit == d);
        if (lane == d) per_warp[warp][d] = __popc(same);
        if (digit == d) rank = __popc(same & ((1u << lane) - 1));
    }
    __syncthreads();
    while (warp--) rank += per_warp[warp][digit];
    out[starts[digit * gridDim.x + blockIdx.x] + rank] = item;
}

// Each thread finds where its share of the output starts in both inputs, and merges from there.
__global__ void merge(short *out, const Item *a, int a_size, const Item *b, int b_size, int share) {
    int start = min(thread_index() * share, a_size + b_size), low = max(0, start - b_size), high = min(start, a_size);
    while (low < high) {
        int middle = (low + high) / 2;
        a[middle].key <= b[start - 1 - middle].key ? low = middle + 1 : high = middle;
    }
    for (int i = low, j = start - low; i + j < min(start + share, a_size + b_size);) {
        short &slot = out[i + j];
        slot = (j == b_size || (i < a_size && a[i].key <= b[j].key) ? a[i++] : b[j++]).payload;
    }
}

__global__ void run_lengths(int *lengths, const Item *items) {
    int i = thread_index(), end = i;
    if (i && items[i - 1].key / 64 == items[i].key / 64) return;
    while (++end < n && items[end].key / 64 == items[i].key / 64) {
    }
    lengths[items[i].key / 64] = end - i;
}

int main() {
    std::vector<Item> host(2 * n);
    for (int i = 0; i < n; i++) host[i].key = random_bits(), host[i].payload = i;
    Array<Item> items(host);
    for (int pass = 0; pass < 4; pass++) {
        Array<int> counts(digits * blocks);
        Item *from = items + pass % 2 * n, *to = items + (pass + 1) % 2 * n;
        count_digits<<<blocks, block>>>(counts, from, 4 * pass);
        exclusive_scan<<<1, block / 2>>>(counts, digits * blocks);
        scatter<<<blocks, block>>>(to, from, counts, 4 * pass);
    }
    Array<short> merged(n + 1000);
    merge<<<5, 128>>>(merged, items, n, items + 500, 1000, 7);
    print_exact("merged", merged);
    Array<int> lengths(1024);
    run_lengths<<<blocks, block>>>(lengths, items);
    print_exact("runs", lengths);
}
