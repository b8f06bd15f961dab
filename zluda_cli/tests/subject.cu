// A program for the tracer's tests. Its kernels reach memory in each way that a recording has to follow.
#include <csignal>
#include <cstdio>
#include <cstring>

constexpr int count = 256;

struct Range {
    float *begin, *end;
};

__constant__ float factor;
__device__ int visits;

__global__ void fill(float *values, int first) {
    values[threadIdx.x] = first + threadIdx.x + 0.25f;
}

__global__ void scale(Range range) {
    if (range.begin + threadIdx.x < range.end) range.begin[threadIdx.x] *= factor;
}

// Reads pointers from memory, and writes one.
__global__ void gather(float **table) {
    table[1][threadIdx.x] = table[0][count - 1 - threadIdx.x];
    if (atomicAdd(&visits, 1) == 0) table[2] = table[1] + 3;
}

__global__ void greet() {
    printf("hello from a kernel\n");
}

int main(int argc, char **argv) {
    float *table[3] = {}, **device_table, two = 2, first;
    cudaMalloc(&table[0], count * sizeof(float));
    cudaMalloc(&table[1], count * sizeof(float));
    cudaMalloc(&device_table, sizeof table);
    cudaMemcpy(device_table, table, sizeof table, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(factor, &two, sizeof two);

    fill<<<1, count>>>(table[0], 7);
    if (argc > 1 && !strcmp(argv[1], "crash")) raise(SIGKILL);
    scale<<<1, count>>>({table[0], table[0] + count});
    gather<<<1, count>>>(device_table);
    greet<<<1, 1>>>();
    cudaDeviceSynchronize();

    // The tracer must not disturb a capture.
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    scale<<<1, count, 0, stream>>>({table[1], table[1] + count});
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);

    cudaMemcpy(&first, table[1], sizeof first, cudaMemcpyDeviceToHost);
    printf("%g, %s\n", first, cudaGetErrorName(cudaGetLastError()));
    printf("%s\n", cudaGetErrorName(cudaFree(table[0] + 1)));
    return 3;
}
