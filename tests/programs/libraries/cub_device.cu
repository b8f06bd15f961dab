// CUB's device-wide algorithms, in which blocks wait for the results of earlier blocks.
// builds: cuda12-sm80
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "common.h"

// The first call asks how much scratch memory the second needs.
#define RUN(algorithm, ...)                                 \
    do {                                                    \
        size_t bytes;                                       \
        CHECK(cub::algorithm(nullptr, bytes, __VA_ARGS__)); \
        Array<char> scratch(bytes);                         \
        CHECK(cub::algorithm(scratch, bytes, __VA_ARGS__)); \
    } while (0)

int main() {
    constexpr int n = 50000;
    Array<float> reals(random_values<float>(n, -100, 100)), sorted(n);
    Array<long long> integers(random_values<long long>(n, 0, 4)), results(n);
    Array<int> bins(20), count(1);
    RUN(DeviceRadixSort::SortKeys, reals.data(), sorted.data(), n);
    print_exact("sort", sorted);
    RUN(DeviceReduce::Min, reals.data(), sorted.data() + 1, n);
    print_exact("minimum", sorted, 2);
    RUN(DeviceScan::ExclusiveSum, integers.data(), results.data(), n);
    print_exact("scan", results);
    RUN(DeviceSelect::Unique, integers.data(), results.data(), count.data(), n);
    print_exact("unique", results);
    print_exact("count", count);
    RUN(DeviceHistogram::HistogramEven, reals.data(), bins.data(), 21, -80.0f, 80.0f, n);
    print_exact("histogram", bins);
}
