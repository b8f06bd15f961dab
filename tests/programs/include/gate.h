// Holds a stream shut from the host, so that a test of ordering needs no timing.
#pragma once

#include <atomic>
#include <thread>

#include "common.h"

class Gate {
  public:
    void hold(cudaStream_t stream) {
        CHECK(cudaLaunchHostFunc(
            stream,
            [](void *gate) {
                while (!static_cast<Gate *>(gate)->open_) std::this_thread::yield();
            },
            this));
    }
    void open() { open_ = true; }

  private:
    std::atomic<bool> open_{false};
};

// Records the order in which kernels ran, as decimal digits.
static __global__ void append_digit(long long *number, int digit) {
    *number = *number * 10 + digit;
}

// NVIDIA's driver loads a kernel at its first launch, and may wait for every stream to do so.
inline void load_append_digit() {
    Array<long long> scratch(1);
    append_digit<<<1, 1>>>(scratch, 0);
    CHECK(cudaDeviceSynchronize());
}
