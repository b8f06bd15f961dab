// The order of work within and between streams.
// builds: default cuda12 per-thread latest-shared
#include "gate.h"

void fork_and_join() {
    Array<long long> order(1);
    cudaStream_t a, b;
    cudaEvent_t event;
    CHECK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithPriority(&b, cudaStreamNonBlocking, -1));
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CHECK(cudaDeviceSynchronize());
    SHOW(cudaEventQuery(event));

    Gate gate;
    gate.hold(a);
    // One event serves every hand-over, since a wait captures the record that is current.
    for (int digit = 1; digit <= 8; digit++) {
        cudaStream_t mine = digit % 2 ? a : b, other = digit % 2 ? b : a;
        append_digit<<<1, 1, 0, mine>>>(order, digit);
        CHECK(cudaEventRecord(event, mine));
        CHECK(cudaStreamWaitEvent(other, event));
    }
    SHOW(cudaEventQuery(event));
    SHOW(cudaStreamQuery(b));
    SHOW(cudaStreamQuery(0));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaStreamDestroy(b));
    gate.open();
    SHOW(cudaStreamSynchronize(a));
    print_exact("fork and join", order);
    CHECK(cudaStreamDestroy(a));
}

void legacy_stream() {
    Array<long long> order(1);
    cudaStream_t a, b;
    CHECK(cudaStreamCreate(&a));
    CHECK(cudaStreamCreate(&b));
    CHECK(cudaDeviceSynchronize());
    Gate gate;
    gate.hold(a);
    append_digit<<<1, 1, 0, a>>>(order, 1);
    append_digit<<<1, 1, 0, cudaStreamLegacy>>>(order, 2);
    append_digit<<<1, 1, 0, b>>>(order, 3);
    append_digit<<<1, 1, 0, cudaStreamLegacy>>>(order, 4);
    append_digit<<<1, 1, 0, cudaStreamPerThread>>>(order, 5);
    SHOW(cudaStreamQuery(b));
    gate.open();
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    print_exact("legacy stream", order);
}

// The default stream is held up by a blocking stream only when it is the legacy one.
void default_stream() {
    cudaStream_t other;
    CHECK(cudaStreamCreate(&other));
    Array<long long> order(1);
    CHECK(cudaDeviceSynchronize());
    Gate gate;
    gate.hold(other);
    append_digit<<<1, 1, 0, other>>>(order, 1);
    append_digit<<<1, 1>>>(order, 2);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    CHECK(cudaStreamSynchronize(0));
#endif
    gate.open();
    CHECK(cudaDeviceSynchronize());
    print_exact("default stream", order);
}

__global__ void scale(int *values, int factor) {
    values[thread_index()] *= factor;
}

void pipeline() {
    constexpr int chunk = 4096, chunks = 12;
    int *host;
    CHECK(cudaMallocHost(&host, chunk * chunks * sizeof(int)));
    for (int i = 0; i < chunk * chunks; i++) host[i] = i;
    Array<int> staging(3 * chunk);
    cudaStream_t streams[3];
    for (auto &stream : streams) CHECK(cudaStreamCreate(&stream));
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
    CHECK(cudaEventRecord(start, cudaStreamLegacy));
    for (int i = 0; i < chunks; i++) {
        int *slot = staging + i % 3 * chunk;
        CHECK(cudaMemcpyAsync(slot, host + i * chunk, chunk * sizeof(int), cudaMemcpyDefault, streams[i % 3]));
        scale<<<chunk / 128, 128, 0, streams[i % 3]>>>(slot, i + 2);
        CHECK(cudaMemcpyAsync(host + i * chunk, slot, chunk * sizeof(int), cudaMemcpyDefault, streams[i % 3]));
    }
    CHECK(cudaEventRecord(stop, cudaStreamLegacy));
    CHECK(cudaEventSynchronize(stop));
    print_exact("pipeline", std::vector<int>(host, host + chunk * chunks));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    printf("time passed: %d\n", milliseconds > 0);
    CHECK(cudaFreeHost(host));
}

int main() {
    load_append_digit();
    fork_and_join();
    legacy_stream();
    default_stream();
    pipeline();
}
