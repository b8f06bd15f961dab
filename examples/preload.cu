// An ordinary CUDA program, which knows nothing of this project. It finds our driver by preloading:
//
//     nvcc preload.cu -o preload
//     LD_PRELOAD=target/release/libcuda.so ./preload
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    exit(1);
}

// Adds up the area under 4 / (1 + x^2) from 0 to 1, a strip for each thread.
__global__ void integrate(float *total, int strips) {
    float x = (blockIdx.x * blockDim.x + threadIdx.x + 0.5f) / strips;
    float area = 4 / (1 + x * x) / strips;
    for (int offset = 16; offset > 0; offset /= 2) area += __shfl_down_sync(~0u, area, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(total, area);
}

int main() {
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    printf("Running on %s\n", device.name);

    float *total, pi;
    check(cudaMalloc(&total, sizeof(float)));
    check(cudaMemset(total, 0, sizeof(float)));
    integrate<<<16, 256>>>(total, 16 * 256);
    check(cudaGetLastError());
    check(cudaMemcpy(&pi, total, sizeof(float), cudaMemcpyDeviceToHost));
    check(cudaFree(total));

    printf("pi is about %.4f\n", pi);
    return fabs(pi - M_PI) < 1e-4 ? 0 : 1;
}
