// Host functions and callbacks take their turn in a stream, and mapped memory needs no copy.
// builds: default cuda12-per-thread
#include "gate.h"

void append_on_host(void *number) {
    auto *value = static_cast<long long *>(number);
    *value = *value * 10 + 9;
}

void report(cudaStream_t, cudaError_t status, void *number) {
    printf("callback: %s, %lld\n", cudaGetErrorName(status), *static_cast<long long *>(number));
}

__global__ void signal(volatile long long *flag) {
    flag[1] = 77;
    __threadfence_system();
    flag[0] = 1;
}

int main() {
    CHECK(cudaSetDeviceFlags(cudaDeviceMapHost));
    long long *host, *mapped;
    CHECK(cudaHostAlloc(&host, 2 * sizeof *host, cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&mapped, host, 0));
    printf("one address: %d\n", host == mapped);
    *host = 0;

    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    for (int digit = 1; digit <= 4; digit++) {
        append_digit<<<1, 1, 0, stream>>>(mapped, digit);
        CHECK(cudaLaunchHostFunc(stream, append_on_host, host));
        CHECK(cudaStreamAddCallback(stream, report, host, 0));
    }
    CHECK(cudaStreamSynchronize(stream));

    // The kernel must start with no further call.
    volatile long long *flag = host;
    flag[0] = 0;
    signal<<<1, 1, 0, stream>>>(mapped);
    CHECK(cudaGetLastError());
    while (!flag[0]) std::this_thread::yield();
    printf("polled: %lld\n", flag[1]);
    CHECK(cudaFreeHost(host));
}
