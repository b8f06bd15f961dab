// Host threads that allocate, launch and copy at once, and work left for the process's exit.
// builds: per-thread cuda12-shared
#include <thread>

#include "common.h"

template <int Variant>
__global__ void mix(unsigned *values, unsigned seed) {
    unsigned &value = values[thread_index()];
    value = value * (2 * Variant + 3) + seed + threadIdx.x;
}

uint32_t work(int id) {
    std::vector<uint32_t> digests;
    for (int round = 0; round < 10; round++) {
        Array<unsigned> values(256 * (id + 1));
        for (int step = 0; step < 10; step++)
            (step % 2 ? mix<0> : id % 2 ? mix<1> : mix<2>)<<<id + 1, 256>>>(values, id + round);
        digests.push_back(digest(values.read()));
    }
    return digest(digests);
}

int main() {
    std::vector<uint32_t> results(8);
    std::vector<std::thread> threads;
    for (int id = 0; id < 8; id++) threads.emplace_back([&, id] { results[id] = work(id); });
    for (auto &thread : threads) thread.join();
    print_exact("threads", results, 8);

    atexit([] { printf("at exit: %08x\n", work(1)); });
    unsigned *leaked;
    CHECK(cudaMalloc(&leaked, 1024 * sizeof *leaked));
    for (int i = 0; i < 100; i++) mix<3><<<4, 256>>>(leaked, i);
}
