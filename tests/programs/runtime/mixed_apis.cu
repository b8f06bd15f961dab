// The runtime and the driver API in one program, sharing contexts, kernels, streams and memory.
// builds: default cuda12-shared
#include <cuda.h>

#include "common.h"

// Finds driver functions through the runtime, as libraries do that do not link with -lcuda.
template <class Function>
Function *driver_function(const char *name) {
    void *function;
    CHECK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
    return reinterpret_cast<Function *>(function);
}

#define DRIVER(name, ...) CHECK(cudaError_t(driver_function<decltype(name)>(#name)(__VA_ARGS__)))

__device__ int launches;

__global__ void add(int *values, char amount, double factor) {
    values[threadIdx.x] += amount * factor + launches;
    __syncthreads();
    if (threadIdx.x == 0) launches++;
}

int main() {
    Array<int> values(8);
    CUcontext primary, current;
    CUdeviceptr base;
    size_t size;
    DRIVER(cuCtxGetCurrent, &current);
    DRIVER(cuDevicePrimaryCtxRetain, &primary, 0);
    DRIVER(cuMemGetAddressRange, &base, &size, CUdeviceptr(values + 3));
    printf("primary is current: %d, base found: %d, size %zu\n", current == primary, base == CUdeviceptr(values.data()),
           size);

    cudaFunction_t function;
    cudaStream_t stream;
    CHECK(cudaGetFuncBySymbol(&function, (void *)add));
    CHECK(cudaStreamCreate(&stream));
    struct {
        int *values;
        char amount;
        double factor;
    } packed = {values, 3, 10};
    size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    DRIVER(cuMemsetD16Async, base, 1, 6, stream);
    DRIVER(cuLaunchKernel, function, 1, 1, 1, 8, 1, 1, 0, stream, nullptr, extra);
    add<<<1, 4, 0, stream>>>(values, 1, 100);
    print_exact("primary context", values, 8);

    // The runtime follows the current context, which has its own copy of each variable.
    CUcontext second;
#if CUDA_VERSION >= 13000
    DRIVER(cuCtxCreate, &second, nullptr, 0, 0);
#else
    CHECK(cudaError_t(driver_function<decltype(cuCtxCreate_v4)>("cuCtxCreate")(&second, nullptr, 0, 0)));
#endif
    {
        Array<int> others(8);
        add<<<1, 8>>>(others, 2, 2);
        print_exact("second context", others, 8);
    }
    DRIVER(cuCtxDestroy, second);
    add<<<1, 8>>>(values, 0, 0);
    print_exact("primary context again", values, 8);
}
