// Mistakes that give an error and leave the device usable.
// builds: default cuda12 latest
#include "common.h"

__global__ void mark(int *out) {
    *out += 1;
}

__global__ void __launch_bounds__(64) bounded(int *out) {
    *out += 10;
}

#define LAUNCH(...) __VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))

int main() {
    Array<int> out(1);
    LAUNCH(mark<<<0, 1>>>(out));
    LAUNCH(mark<<<1, 1025>>>(out));
    LAUNCH(mark<<<1, dim3(1, 1, 65)>>>(out));
    LAUNCH(mark<<<1, dim3(32, 33)>>>(out));
    LAUNCH(mark<<<dim3(1, 65536), 1>>>(out));
    LAUNCH(mark<<<1, 1, 48 * 1024 + 1>>>(out));
    LAUNCH(mark<<<1, 1, 48 * 1024>>>(out));
    LAUNCH(bounded<<<1, 65>>>(out));

    void *pointer;
    int host = 0;
    SHOW(cudaMalloc(&pointer, size_t(1) << 50));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&pointer, 0));
    printf("empty allocation is null: %d\n", !pointer);
    CHECK(cudaMalloc(&pointer, 1024));
    SHOW(cudaFree((char *)pointer + 4));
    SHOW(cudaFreeHost(pointer));
    SHOW(cudaMemset(pointer, 0, 1 << 30));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(&host));
    SHOW(cudaFree(nullptr));
    SHOW(cudaMemcpy(nullptr, &host, sizeof host, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(out, &host, sizeof host, cudaMemcpyKind(9)));
    SHOW(cudaSetDevice(99));

    cudaEvent_t timed, untimed;
    cudaStream_t stream;
    float milliseconds;
    CHECK(cudaEventCreate(&timed));
    CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventElapsedTime(&milliseconds, timed, timed));
    CHECK(cudaEventRecord(timed));
    CHECK(cudaEventRecord(untimed));
    CHECK(cudaDeviceSynchronize());
    SHOW(cudaEventElapsedTime(&milliseconds, timed, untimed));
    SHOW(cudaEventCreateWithFlags(&timed, 0x80));
    SHOW(cudaStreamCreateWithFlags(&stream, 0x80));
    SHOW(cudaStreamDestroy(0));
    printf("%s\n", cudaGetErrorString(cudaGetLastError()));

    LAUNCH(bounded<<<1, 1>>>(out));
    print_exact("launches that ran", out);
}
