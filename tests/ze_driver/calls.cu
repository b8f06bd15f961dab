// Makes each kind of call that the Level Zero backend has, for Intel's driver to check without hardware.
// Nothing runs there, so only the results of the calls mean anything.
#include <cooperative_groups.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                      \
    if (cudaError_t error = (call)) {                                    \
        fprintf(stderr, "%s gave %s\n", #call, cudaGetErrorName(error)); \
        return 1;                                                        \
    }

struct Large {
    int values[1000];
};

__global__ void with_warps_and_doubles(double *out) {
    extern __shared__ double shared[];
    shared[threadIdx.x] = __shfl_xor_sync(~0u, sqrt(out[threadIdx.x]), 1);
    __syncthreads();
    if (shared[0] < 0) __trap();
    atomicAdd(out, shared[threadIdx.x ^ 32]);
}

__global__ void with_large_arguments(int *out, Large large) {
    out[threadIdx.x] = large.values[threadIdx.x] + large.values[0];
}

__global__ void with_the_whole_grid(int *out) {
    cooperative_groups::this_grid().sync();
    out[blockIdx.x] = 1;
}

int main() {
    constexpr size_t size = 1 << 20;
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));

    void *device, *pinned, *managed, *huge, *pageable = aligned_alloc(4096, size);
    CHECK(cudaMalloc(&device, size));
    CHECK(cudaMalloc(&huge, 5ull << 30));
    CHECK(cudaMallocHost(&pinned, size));
    CHECK(cudaMallocManaged(&managed, size));

    cudaStream_t stream, other;
    cudaEvent_t start, end;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));

    CHECK(cudaEventRecord(start, stream));
    CHECK(cudaMemcpyAsync(device, pinned, size, cudaMemcpyDefault, stream));
    CHECK(cudaMemcpy2DAsync(huge, 512, device, 256, 100, 100, cudaMemcpyDefault, stream));
    CHECK(cudaMemsetAsync(device, 1, size, stream));
    CHECK(cudaMemset2DAsync((char *)device + 1, 256, 2, 99, 10, stream));
    with_warps_and_doubles<<<dim3(2, 3, 4), 1024, 8192, stream>>>((double *)device);
    CHECK(cudaGetLastError());
    with_large_arguments<<<1, dim3(10, 10, 10), 0, stream>>>((int *)managed, {});
    CHECK(cudaGetLastError());
    if (properties.cooperativeLaunch) {
        int blocks;
        void *arguments[] = {&device};
        CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_the_whole_grid, 128, 0));
        CHECK(cudaLaunchCooperativeKernel(with_the_whole_grid, blocks * properties.multiProcessorCount, 128, arguments,
                                          0, stream));
    }
    CHECK(cudaEventRecord(end, stream));
    CHECK(cudaStreamWaitEvent(other, end));
    CHECK(cudaMemcpyAsync(pinned, device, size, cudaMemcpyDefault, other));
    CHECK(cudaDeviceSynchronize());

    CHECK(cudaMemcpy(pageable, device, size, cudaMemcpyDefault));
    CHECK(cudaHostRegister(pageable, size, cudaHostRegisterDefault));
    CHECK(cudaMemcpy(device, pageable, size, cudaMemcpyDefault));
    CHECK(cudaHostUnregister(pageable));
    CHECK(cudaDeviceReset());
    printf("%s accepted every call\n", properties.name);
}
