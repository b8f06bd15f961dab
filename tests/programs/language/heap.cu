// malloc, free, new and delete in kernels.
// builds: default
#include "common.h"

constexpr int threads = 100'000;

__device__ int *blocks[threads];
// How many requests gave null, how many words were overwritten, and how many pointers were misaligned.
__managed__ int refused, damaged, misaligned;

__device__ int length(int owner, int spread) {
    return 1 + owner * 2654435761u % spread;
}

__device__ __noinline__ int *take(int owner, int words) {
    int *block = static_cast<int *>(malloc(words * sizeof(int)));
    if (!block) atomicAdd(&refused, 1);
    if (uintptr_t(block) % 16) atomicAdd(&misaligned, 1);
    for (int i = 0; block && i < words; i++) block[i] = owner + i;
    return block;
}

__device__ __noinline__ void give_back(int *block, int owner, int words) {
    for (int i = 0; block && i < words; i++)
        if (block[i] != owner + i) atomicAdd(&damaged, 1);
    free(block);
}

__global__ void fill(int step, int spread) {
    int t = thread_index() * step;
    if (t < threads) blocks[t] = take(t, length(t, spread));
}

__global__ void empty(int first, int step, int spread) {
    int t = first + thread_index() * step;
    if (t < threads) give_back(blocks[t], t, length(t, spread));
}

__global__ void churn(int rounds) {
    int t = thread_index(), *kept = nullptr;
#pragma unroll 1
    for (int round = 0; round <= rounds; round++) {
        int *next = round < rounds ? take(t, length(t + round, 300)) : nullptr;
        give_back(kept, t, length(t + round - 1, 300));
        kept = next;
    }
}

__global__ void hoard(size_t size) {
    int t = thread_index();
    blocks[t] = static_cast<int *>(malloc(size));
    if (!blocks[t]) atomicAdd(&refused, 1);
}

__global__ void release() {
    free(blocks[thread_index()]);
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};

struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};

struct alignas(256) Strip : Shape {
    int *widths = new int[3]{1, 2, 3};
    __device__ ~Strip() { delete[] widths; }
    __device__ int area() const override { return widths[0] + widths[2] + uintptr_t(this) % 256; }
};

__global__ void make(Shape **shapes) {
    int t = thread_index();
    shapes[t] = t % 3 ? static_cast<Shape *>(new Square(t)) : new Strip;
}

__global__ void measure(int *areas, Shape **shapes) {
    int t = thread_index();
    areas[t] = shapes[t]->area();
    delete shapes[t];
}

void report(const char *label) {
    CHECK(cudaDeviceSynchronize());
    printf("%s: %d refused, %d damaged, %d misaligned\n", label, refused, damaged, misaligned);
    refused = 0;
}

int main() {
    constexpr int mib = 1 << 20;
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 * mib));
    fill<<<threads / 100, 100>>>(1, 12);
    report("one each");
    // The holes that this leaves are too small for most of what follows.
    empty<<<threads / 200, 100>>>(0, 2, 12);
    fill<<<threads / 200, 100>>>(2, 41);
    empty<<<threads / 200, 100>>>(1, 2, 12);
    empty<<<threads / 200, 100>>>(0, 2, 41);
    report("into holes");
    churn<<<20, 100>>>(20);
    report("churn");

    Array<Shape *> shapes(200);
    Array<int> areas(200);
    make<<<2, 100>>>(shapes);
    measure<<<2, 100>>>(areas, shapes);
    print_exact("objects", areas);

    for (int size : {4000, mib}) {
        hoard<<<100, 100>>>(size);
        CHECK(cudaDeviceSynchronize());
        double share = double(10'000 - refused) * size / (32 * mib);
        printf("exhausted by %d bytes each: %d\n", size, share > 0.7 && share <= 1);
        refused = 0;
        release<<<100, 100>>>();
    }
    hoard<<<1, 100>>>(24 * mib);
    report("most of the heap at once");
}
