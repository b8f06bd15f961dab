// cudaDeviceReset frees everything and restores variables, and the device works again afterwards.
// builds: default cuda12 latest-shared
#include "common.h"

__device__ int counter = 5;

__global__ void bump(int *out) {
    *out = ++counter;
}

int main() {
    for (int round = 0; round < 3; round++) {
        CHECK(cudaSetDeviceFlags(round ? cudaDeviceScheduleBlockingSync : cudaDeviceScheduleYield));
        int *out, value;
        unsigned flags;
        size_t stack;
        cudaStream_t stream;
        CHECK(cudaMalloc(&out, 1 << 20));
        CHECK(cudaStreamCreate(&stream));
        for (int i = 0; i <= round; i++) bump<<<1, 1, 0, stream>>>(out);
        CHECK(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost));
        CHECK(cudaGetDeviceFlags(&flags));
        CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
        printf("round %d: counter %d, flags %u, stack %zu\n", round, value, flags, stack);
        CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
        bump<<<1, 1, 0, stream>>>(out);
        SHOW(cudaDeviceReset());
        SHOW(cudaFree(out));
    }
}
