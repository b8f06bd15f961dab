// The atomics and value types of libcu++.
// builds: default cuda12-sm80
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda/std/tuple>

#include "common.h"

struct Counters {
    cuda::atomic<int, cuda::thread_scope_device> arrivals;
    cuda::atomic<unsigned long long> mask;
    cuda::atomic<float, cuda::thread_scope_device> weight;
    cuda::atomic<unsigned char, cuda::thread_scope_device> small;
    int largest, seen_by_last;
};

__global__ void count(Counters *counters) {
    int t = thread_index();
    counters->mask.fetch_or(1ull << t % 61, cuda::memory_order_relaxed);
    counters->weight += 0.5f;
    counters->small++;
    cuda::atomic_ref<int, cuda::thread_scope_device> largest(counters->largest);
    largest.fetch_max(t * 37 % 1000, cuda::memory_order_relaxed);
    if (counters->arrivals.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x * blockDim.x - 1)
        counters->seen_by_last = largest.load(cuda::memory_order_acquire);
}

__device__ cuda::std::optional<cuda::std::tuple<int, char>> first_factor(unsigned n) {
    for (int prime : cuda::std::array{2, 3, 5, 7})
        if (n % prime == 0) return cuda::std::tuple<int, char>(prime, cuda::std::bit_width(n));
    return {};
}

__global__ void values(int *factors, double *magnitudes) {
    int t = threadIdx.x;
    auto [prime, width] = first_factor(cuda::std::rotl(t + 1u, t)).value_or(cuda::std::tuple<int, char>(-1, 0));
    factors[t] = prime * 100 + width;
    cuda::std::complex<double> z(t * 0.1, 1 - t * 0.05);
    magnitudes[t] = abs(exp(z) / (z * z + 1.5) + sqrt(z));
}

int main() {
    Array<unsigned long long> counters(sizeof(Counters) / 8);
    count<<<5, 70>>>(reinterpret_cast<Counters *>(counters.data()));
    print_exact("atomics", counters);
    Array<int> factors(64);
    Array<double> magnitudes(64);
    values<<<1, 64>>>(factors, magnitudes);
    print_exact("factors", factors);
    print_close("complex", magnitudes, 1e-14);
}
