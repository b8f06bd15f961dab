// What programs ask before they launch. Only answers that hold for every sm_80 or later device are printed.
// builds: sm80 cuda12
#include "common.h"

__global__ void __launch_bounds__(256) tiled(int *out) {
    __shared__ int tile[300];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[thread_index()] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void fill(int *out, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) out[i] = i * 3;
}

int main() {
    cudaDeviceProp p;
    CHECK(cudaGetDeviceProperties(&p, 0));
    printf("warp %d, threads %d (%d %d %d), grid %d %d %d\n", p.warpSize, p.maxThreadsPerBlock, p.maxThreadsDim[0],
           p.maxThreadsDim[1], p.maxThreadsDim[2], p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("shared %zu, constant %zu, registers %d, threads per SM %d\n", p.sharedMemPerBlock, p.totalConstMem,
           p.regsPerBlock, p.maxThreadsPerMultiProcessor);
    printf("unified %d, managed %d, mapped %d, sm_80 or later %d\n", p.unifiedAddressing, p.managedMemory,
           p.canMapHostMemory, p.major >= 8);

    size_t available, total;
    CHECK(cudaMemGetInfo(&available, &total));
    printf("memory adds up: %d\n", available > 0 && available <= total && total == p.totalGlobalMem);

    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, tiled));
    printf("kernel: shared %zu, threads %d, PTX %d, dynamic %d, has registers %d\n", attributes.sharedSizeBytes,
           attributes.maxThreadsPerBlock, attributes.ptxVersion, attributes.maxDynamicSharedSizeBytes,
           attributes.numRegs > 0);
    SHOW(cudaFuncSetCacheConfig(tiled, cudaFuncCachePreferShared));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));

    int blocks, grid, block;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 256, 0));
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill));
    printf("blocks fit: %d\n", blocks > 0);
    Array<int> out(10000);
    cudaLaunchConfig_t config = {grid, block};
    CHECK(cudaLaunchKernelEx(&config, fill, out.data(), 10000));
    tiled<<<2, 256>>>(out);
    print_exact("launched", out);
}
