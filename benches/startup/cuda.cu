// Prints the last of 4,096 results of one kernel.
#include <cstdio>

__global__ void line(float *out, float slope, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = slope * i + 1;
}

int main() {
    const int count = 4096;
    float *out, last = 0;
    cudaMalloc(&out, count * sizeof(float));
    line<<<count / 256, 256>>>(out, 2, count);
    cudaMemcpy(&last, out + count - 1, sizeof last, cudaMemcpyDeviceToHost);
    printf("%g\n", last);
    fflush(stdout);
    getchar();
}
