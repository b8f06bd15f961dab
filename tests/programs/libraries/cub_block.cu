// CUB's warp and block primitives.
// builds: sm80 cuda12
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "common.h"

constexpr int threads = 128, items = 4;

template <class Step>
__global__ void tile(int *out, const int *in, Step step) {
    using Load = cub::BlockLoad<int, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, threads, items, cub::BLOCK_STORE_VECTORIZE>;
    __shared__ typename Load::TempStorage storage;
    int values[items], start = blockIdx.x * threads * items;
    Load(storage).Load(in + start, values, 500, 0);
    step(values);
    Store().Store(out + start, values);
}

struct Sort {
    __device__ void operator()(int (&values)[items]) {
        cub::BlockRadixSort<int, threads, items>().SortDescending(values);
    }
};

template <cub::BlockScanAlgorithm Algorithm>
struct Scan {
    __device__ void operator()(int (&values)[items]) {
        cub::BlockScan<int, threads, Algorithm>().ExclusiveSum(values, values);
    }
};

struct Reduce {
    __device__ void operator()(int (&values)[items]) {
        double sum = cub::BlockReduce<double, threads>().Sum(values[0] * 0.5);
        __shared__ cub::WarpReduce<int, 8>::TempStorage storage[threads / 8];
        int part = cub::WarpReduce<int, 8>(storage[threadIdx.x / 8]).Sum(values[1]);
        values[0] = threadIdx.x ? 0 : sum, values[1] = threadIdx.x % 8 ? 0 : part;
    }
};

struct Histogram {
    __device__ void operator()(int (&values)[items]) {
        __shared__ int bins[threads];
        for (int &value : values) value &= threads - 1;
        cub::BlockHistogram<int, threads, items, threads>().Histogram(values, bins);
        __syncthreads();
        values[0] = bins[threadIdx.x], values[1] = values[2] = values[3] = 0;
    }
};

#define RUN(...) tile<<<3, threads>>>(out.data(), in.data(), __VA_ARGS__()), print_exact(#__VA_ARGS__, out)

int main() {
    Array<int> in(random_values<int>(3 * threads * items, -100000, 100000)), out(3 * threads * items);
    RUN(Sort);
    RUN(Scan<cub::BLOCK_SCAN_RAKING>);
    RUN(Scan<cub::BLOCK_SCAN_WARP_SCANS>);
    RUN(Reduce);
    RUN(Histogram);
}
