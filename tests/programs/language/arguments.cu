// Kernel arguments of every size and alignment, and launches of every shape.
// builds: default debug cuda12-sm80
#include "common.h"

enum class Mode : unsigned char { add = 3, subtract = 200 };
struct Empty {};
struct Odd {
    char bytes[3];
};
struct alignas(32) Aligned {
    char tag;
    double value;
};
struct View {
    Odd odd;
    long long *data;
    short strides[3];
};
template <int N>
struct Table {
    int entries[N];
};

__device__ int calls;

__global__ void none() {
    atomicAdd(&calls, 1);
}

__global__ void scalars(long long *out, bool a, double b, signed char c, unsigned short d, Empty, float e, Mode f,
                        long long g, short h, __int128 i) {
    long long values[] = {a, (long long)b, c, d, (long long)e, (int)f, g, h, (long long)(i >> 60)};
    out[threadIdx.x] = values[threadIdx.x];
}

__global__ void structs(char first, Aligned aligned, Odd odd, float4 vector, View view) {
    int t = threadIdx.x;
    // Each thread changes its own copy.
    view.strides[t % 3] += t;
    odd.bytes[t % 2] = first;
    view.data[t] =
        aligned.tag + aligned.value + vector.w + odd.bytes[t % 3] + view.odd.bytes[t % 3] * view.strides[t % 2];
}

__device__ __noinline__ int look_up(const int *entries, int i) {
    return entries[i];
}

template <int N>
__global__ void tables(long long *out, const __grid_constant__ Table<N> table, char last) {
    int t = threadIdx.x;
    out[t] = table.entries[N - 1 - t] + 100000ll * look_up(table.entries, t * 997 % N) + last;
}

template <int N>
void pass_table() {
    Table<N> table;
    for (int i = 0; i < N; i++) table.entries[i] = i * 3;
    Array<long long> out(32);
    for (char last = 0; last < 3; last++) tables<<<1, 32>>>(out, table, last), table.entries[N - 1]++;
    printf("%zu bytes", sizeof table);
    print_exact("", out);
}

__global__ void coordinates(unsigned *out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[block * blockDim.x * blockDim.y * blockDim.z + thread] =
        threadIdx.x + 3 * threadIdx.y + 7 * threadIdx.z + 101 * blockIdx.x + 1009 * blockIdx.y + 10007 * blockIdx.z +
        100003 * lane + gridDim.z * warpSize;
}

int main() {
    none<<<3, 5>>>();
    int count;
    CHECK(cudaMemcpyFromSymbol(&count, calls, sizeof count));
    printf("no arguments: %d\n", count);

    Array<long long> out(9);
    scalars<<<1, 9>>>(out, true, 1e15, -100, 65535, {}, -7.5f, Mode::subtract, -1ll << 50, -2, __int128(-12345) << 70);
    print_exact("scalars", out, 9);
    structs<<<1, 9>>>(9, {4, 1000}, {{1, 2, 3}}, {0, 0, 0, 50}, {{{-1, 5, 6}}, out, {100, -200, 300}});
    print_exact("structs", out, 9);
    pass_table<40>();
    pass_table<1000>();
    pass_table<8180>();

    dim3 shapes[][2] = {{1, 1},         {{3, 2, 4}, {5, 3, 2}}, {2, 1024},
                        {2, {1, 1024}}, {2, {2, 8, 64}},        {{1, 7}, {33, 3}},
                        {70000, 1},     {{1, 65535}, {1, 2}},   {{1, 1, 65535}, 1}};
    for (auto [grid, block] : shapes) {
        Array<unsigned> where(grid.x * grid.y * grid.z * block.x * block.y * block.z);
        coordinates<<<grid, block>>>(where);
        printf("%ux%ux%u of %ux%ux%u", grid.x, grid.y, grid.z, block.x, block.y, block.z);
        print_exact("", where, 0);
    }
}
