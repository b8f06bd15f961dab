// A failed assertion names its place, and leaves a sticky error.
// builds: default debug
#include <cassert>

#include "common.h"

__global__ void check_below(const int *values, int limit) {
    int value = values[thread_index()];
    assert(value < limit && "value out of range");
}

int main() {
    std::vector<int> values(128, 1);
    values[101] = 50;
    Array<int> on_device(values);
    check_below<<<2, 64>>>(on_device, 100);
    SHOW(cudaDeviceSynchronize());
    check_below<<<2, 64>>>(on_device, 10);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMemset(on_device, 0, 4));
}
