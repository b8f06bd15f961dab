// A stream in one context waits for an event of another. The host does not block, and the consumer
// never makes the producer's context current. The program is linked like link.cpp.
#include <future>

#include "check.h"

__global__ void produce(int *value) {
    *value = 21;
}

__global__ void consume(int *value) {
    *value *= 2;
}

// Makes a context current, with a stream, and loads the kernel now so that no later launch has to wait for that.
static CUstream start_context(CUdevice device, void kernel(int *)) {
    CUcontext context;
    CUstream stream;
    cudaFuncAttributes attributes;
    check(cuCtxCreate(&context, nullptr, 0, device));
    check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    check(CUresult(cudaFuncGetAttributes(&attributes, kernel)));
    return stream;
}

int main() {
    CUdevice device;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    CUstream consumer = start_context(device, consume);
    CUstream producer = start_context(device, produce);

    int *value;
    CUevent produced;
    check(cuMemHostAlloc((void **)&value, sizeof *value, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    check(cuEventCreate(&produced, CU_EVENT_DISABLE_TIMING));
    *value = 0;

    // The producer is held back until the consumer's work has been queued.
    std::promise<void> start;
    std::future<void> started = start.get_future();
    check(
        cuLaunchHostFunc(producer, [](void *started) { static_cast<std::future<void> *>(started)->wait(); }, &started));
    produce<<<1, 1, 0, producer>>>(value);
    check(cuEventRecord(produced, producer));

    // Back to the consumer's context.
    check(cuCtxPopCurrent(nullptr));
    check(cuStreamWaitEvent(consumer, produced, 0));
    consume<<<1, 1, 0, consumer>>>(value);
    bool waiting = cuStreamQuery(consumer) == CUDA_ERROR_NOT_READY;
    printf("The consumer is %s\n", waiting ? "waiting, and the host is not" : "not waiting");

    start.set_value();
    check(cuStreamSynchronize(consumer));
    printf("The answer is %d\n", *value);
    return waiting && *value == 42 ? 0 : 1;
}
