// Kernels that launch kernels: parameters, streams, tail launches, recursion, errors and graphs.
// builds: rdc
#include <algorithm>

#include "common.h"

struct Weights {
    char offset;
    double factors[9];
};

__global__ void weigh(int *out, short row, Weights weights) {
    extern __shared__ int products[];
    products[threadIdx.x] = weights.factors[threadIdx.x] * row + weights.offset;
    __syncthreads();
    out[(row * 2 + blockIdx.y) * 9 + threadIdx.x] = products[8 - threadIdx.x] + blockIdx.y;
}

__global__ void fan_out(int *out) {
    Weights weights = {char(threadIdx.x)};
    for (int i = 0; i < 9; i++) weights.factors[i] = i + 0.5 * blockIdx.x;
    weigh<<<dim3(1, 2), 9, 9 * sizeof(int), cudaStreamFireAndForget>>>(out, thread_index(), weights);
}

// Each step is a digit, so the number shows the order.
__global__ void append(long long *number, int digit) {
    *number = *number * 10 + digit;
}

__global__ void append_in_steps(long long *number) {
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 4);
    append<<<1, 1>>>(number, 3);
}

__global__ void ordered(long long *number) {
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    *number = *number * 10 + 1;
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 6);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 7);
    append<<<1, 1, 0, first>>>(number, 2);
    append_in_steps<<<1, 1, 0, first>>>(number);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    append<<<1, 1, 0, second>>>(number, 5);
    cudaEventDestroy(done);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}

__global__ void quicksort(int *values, int count) {
    if (count < 2) return;
    int pivot = values[count / 2], low = 0, high = count - 1;
    while (low <= high) {
        while (values[low] < pivot) low++;
        while (values[high] > pivot) high--;
        if (low > high) break;
        int swapped = values[low];
        values[low++] = values[high];
        values[high--] = swapped;
    }
    quicksort<<<1, 1, 0, cudaStreamFireAndForget>>>(values, high + 1);
    quicksort<<<1, 1, 0, cudaStreamFireAndForget>>>(values + low, count - low);
}

__global__ void collatz(int *steps, unsigned n) {
    if (n == 1) return;
    ++*steps;
    collatz<<<1, 1, 0, cudaStreamTailLaunch>>>(steps, n % 2 ? 3 * n + 1 : n / 2);
}

__global__ void count_threads(int *count) {
    atomicAdd(count, 1);
}

__global__ void bad_shapes(int *errors, int *count) {
    dim3 grids[] = {2, 0, dim3(1, 65536), 1, 1, 1}, blocks[] = {3, 1, 1, 0, 1025, dim3(32, 32, 2)};
    count_threads<<<grids[threadIdx.x], blocks[threadIdx.x]>>>(count);
    int peeked = cudaPeekAtLastError(), taken = cudaGetLastError();
    errors[threadIdx.x] = peeked * 10000 + taken * 100 + cudaGetLastError();
}

__global__ void report(int *value) {
    printf("child got %d, free gave %s\n", *value, cudaGetErrorName(cudaFree(value)));
}

__global__ void allocate() {
    int *value, *huge;
    cudaMalloc(&value, sizeof *value);
    *value = 42;
    cudaMalloc(&huge, size_t(1) << 40);
    printf("huge: %s\n", cudaGetErrorString(cudaGetLastError()));
    report<<<1, 1>>>(value);
}

int main() {
    Array<int> weighed(3 * 40 * 18);
    fan_out<<<3, 40>>>(weighed);
    print_exact("parameters", weighed);

    Array<long long> number(1);
    ordered<<<1, 1>>>(number);
    append<<<1, 1>>>(number, 8);
    print_exact("order", number);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    Array<long long> replayed(1);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ordered<<<1, 1, 0, stream>>>(replayed);
    append<<<1, 1, 0, stream>>>(replayed, 8);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 2; i++) CHECK(cudaGraphLaunch(executable, stream));
    print_exact("order in a graph", replayed);

    std::vector<int> unsorted = random_values<int>(60, 0, 1000);
    Array<int> values(unsorted);
    quicksort<<<1, 1>>>(values, unsorted.size());
    std::sort(unsorted.begin(), unsorted.end());
    printf("sorted: %d\n", values.read() == unsorted);

    Array<int> steps(1);
    collatz<<<1, 1>>>(steps, 27);
    print_exact("chain", steps);

    Array<int> errors(6), count(1);
    bad_shapes<<<1, 6>>>(errors, count);
    print_exact("errors", errors);
    print_exact("threads", count);

    allocate<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
}
