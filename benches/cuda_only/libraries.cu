// Algorithms from CUB and Thrust.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "cuda.h"

// Adds a call to CUB, which first says how much workspace it wants.
template <class Call>
static void with_workspace(Workload &w, Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    w.steps.push_back([=, workspace = device::allocate(bytes)]() mutable { check(call(workspace.get(), bytes)); });
}

// Hands Thrust the same workspace each time, so that allocation is not what gets timed.
struct Workspace {
    using value_type = char;
    char *allocate(size_t bytes) {
        if (bytes > size) buffer = device::allocate(size = bytes);
        return static_cast<char *>(buffer.get());
    }
    void deallocate(char *, size_t) {}
    device::Buffer buffer;
    size_t size = 0;
};

// Keys that are a permutation of their indices, so that the sorted order is known.
static Array<unsigned> &shuffled_keys(Workload &w) {
    std::vector<unsigned> keys(w.pick(1 << 14, 1 << 19, 1 << 24));
    unsigned mask = keys.size() - 1;
    for (unsigned i = 0; i <= mask; i++) {
        unsigned mixed = i * 0x9e3779b1 & mask;
        keys[i] = ((mixed ^ mixed >> 7) * 0x85ebca6b & mask) * (UINT_MAX / mask);
    }
    return w.upload(std::move(keys));
}

static void expect_sorted(Workload &w, Array<unsigned> &keys) {
    w.expect(keys, 0, everywhere, [step = UINT_MAX / (keys.host.size() - 1)](int i) { return i * step; });
}

WORKLOAD(cub_sort, "CUB") {
    auto &in = shuffled_keys(w), &out = w.output<unsigned>(in.host.size());
    with_workspace(w, [&](void *workspace, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(workspace, bytes, on_device(in), on_device(out), int(in.host.size()));
    });
    expect_sorted(w, out);
}

WORKLOAD(cub_scan, "CUB") {
    int n = w.pick(1 << 15, 1 << 21, 1 << 25);
    auto &in = w.random<unsigned>(n, 0, 100), &out = w.output<unsigned>(n);
    with_workspace(w, [&, n](void *workspace, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(workspace, bytes, on_device(in), on_device(out), n);
    });
    std::partial_sum(in.host.begin(), in.host.end(), in.host.begin());
    w.expect(out, 0, everywhere, [&](int i) { return in[i]; });
}

WORKLOAD(cub_reduce, "CUB") {
    int n = w.pick(1 << 16, 1 << 23, 1 << 26);
    auto &in = w.random<float>(n, 0, 1), &sum = w.output<float>(1);
    with_workspace(w, [&, n](void *workspace, size_t &bytes) {
        return cub::DeviceReduce::Sum(workspace, bytes, on_device(in), on_device(sum), n);
    });
    w.expect(sum, 1e-5, everywhere, [&](int) { return std::accumulate(in.host.begin(), in.host.end(), 0.0); });
}

// With a comparison that it does not know, Thrust merges.
struct Precedes {
    __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};

WORKLOAD(thrust_sort, "Thrust") {
    auto &in = shuffled_keys(w), &keys = w.output<unsigned>(in.host.size());
    w.steps.push_back([&, workspace = Workspace()]() mutable {
        size_t n = in.host.size();
        device::copy(keys.buffer, in.buffer, n * sizeof(unsigned));
        thrust::sort(thrust::cuda::par_nosync(workspace), on_device(keys), on_device(keys) + n, Precedes());
    });
    expect_sorted(w, keys);
}

struct IsOdd {
    __host__ __device__ bool operator()(unsigned value) const { return value & 1; }
};

WORKLOAD(thrust_select, "Thrust") {
    int n = w.pick(1 << 15, 1 << 21, 1 << 25);
    auto &in = w.random<unsigned>(n, 0, 0x1p32);
    size_t kept = std::remove_if(in.host.begin(), in.host.end(), std::not_fn(IsOdd())) - in.host.begin();
    auto &out = w.output<unsigned>(kept);
    w.steps.push_back([&, n, workspace = Workspace()]() mutable {
        thrust::copy_if(thrust::cuda::par(workspace), on_device(in), on_device(in) + n, on_device(out), IsOdd());
    });
    w.expect(out, 0, everywhere, [&](int i) { return in[i]; });
}
