// Recursion: direct, mutual, and with arrays and pointers in the frames.
// builds: default debug
#include "common.h"

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int male(int n);
__device__ __noinline__ int female(int n) {
    return n ? n - male(female(n - 1)) : 1;
}
__device__ __noinline__ int male(int n) {
    return n ? n - female(male(n - 1)) : 0;
}

__device__ void merge_sort(short *values, int n) {
    if (n < 2) return;
    short merged[16];
    int half = n / 2;
    merge_sort(values, half);
    merge_sort(values + half, n - half);
    for (int k = 0, i = 0, j = half; k < n; k++)
        merged[k] = j == n || (i < half && values[i] <= values[j]) ? values[i++] : values[j++];
    for (int k = 0; k < n; k++) values[k] = merged[k];
}

struct Queen {
    const Queen *above;
    int column;
};

// Each frame points into its caller's.
__device__ int queens(const Queen *above, int rows_left, int size) {
    if (!rows_left) return 1;
    int count = 0;
    for (Queen queen{above, 0}; queen.column < size; queen.column++) {
        bool safe = true;
        int distance = 1;
        for (const Queen *other = above; other && safe; other = other->above, distance++)
            safe = other->column != queen.column && abs(other->column - queen.column) != distance;
        if (safe) count += queens(&queen, rows_left - 1, size);
    }
    return count;
}

__device__ __noinline__ unsigned descend(unsigned depth, unsigned x) {
    return depth ? __brev(descend(depth - 1, x * 3 + depth)) + x : x;
}

__global__ void numbers(int *out) {
    int t = threadIdx.x;
    out[t] = fibonacci(t % 11) * 100 + female(t % 7);
}

__global__ void sort_rows(short *rows) {
    merge_sort(rows + 16 * threadIdx.x, 16 - threadIdx.x % 4);
}

__global__ void place_queens(int *out) {
    Queen first{nullptr, int(threadIdx.x)};
    out[threadIdx.x] = queens(&first, blockDim.x - 1, blockDim.x);
}

__global__ void deep(int *out) {
    out[threadIdx.x] = descend(threadIdx.x * 2, 1);
}

int main() {
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    Array<int> out(40), solutions(6);
    numbers<<<1, 40>>>(out);
    print_exact("numbers", out, 12);
    Array<short> rows(random_values<short>(40 * 16, -999, 999));
    sort_rows<<<1, 40>>>(rows);
    print_exact("merge sort", rows, 16);
    place_queens<<<1, 6>>>(solutions);
    print_exact("queens", solutions);
    deep<<<1, 40>>>(out);
    print_exact("deep", out);
}
