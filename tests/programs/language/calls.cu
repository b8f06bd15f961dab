// Calls that are not inlined, templates, lambdas and destructors.
// builds: default debug cuda12
#include "common.h"

struct Matrix {
    int m[3][3];
};
struct Mixed {
    signed char small;
    double wide;
    unsigned short medium;
    bool flag;
};

__device__ __noinline__ Matrix multiply(Matrix a, const Matrix &b) {
    Matrix c{};
    for (int i = 0; i < 27; i++) c.m[i / 9][i / 3 % 3] += a.m[i / 9][i % 3] * b.m[i % 3][i / 3 % 3] % 1000;
    return c;
}

__device__ __noinline__ Mixed combine(signed char a, unsigned short b, bool c, float2 d, Mixed e) {
    return {(signed char)(a + e.small), e.wide + d.x - d.y, (unsigned short)(b + e.medium), c != e.flag};
}

__device__ __noinline__ signed char narrow(int x) {
    return x;
}

__device__ __noinline__ bool divide(int a, int b, int &quotient, int *rest) {
    if (!b) return false;
    quotient = a / b;
    if (rest) *rest = a % b;
    return true;
}

__global__ void by_value(long long *out) {
    int t = thread_index();
    Matrix power{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, base{{{t, 1, 2}, {3, -t, 4}, {5, 6, 7}}};
    for (int i = 0; i < t % 5; i++) power = multiply(power, base);
    Mixed mixed{-5, 0.5, 65000, true};
    if (t % 3) mixed = combine(t * 9, t * 100, t & 1, make_float2(t, 0.5f), mixed);
    int quotient = -1, rest = -2;
    bool divided = divide(t * t, t % 7 - 3, quotient, t & 2 ? &rest : nullptr);
    out[t] = power.m[t % 3][t / 3 % 3] * 100000ll + mixed.small + mixed.wide * 2 + mixed.medium + mixed.flag +
             narrow(t * 5) + divided + quotient * rest;
}

// The callee has shared memory, barriers and a shuffle of its own, and is called from two places.
__device__ __noinline__ int block_sum(int value) {
    __shared__ int partial[32];
    for (int offset = 16; offset; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
    __syncthreads();
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    int sum = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++) sum += partial[warp];
    return sum;
}

__global__ void barriers_in_callee(long long *out) {
    int t = thread_index(), mean = block_sum(t * 3) / blockDim.x;
    out[t] = mean + (blockIdx.x ? block_sum((t - mean) * (t - mean)) : t);
}

struct Scope {
    long long &log;
    int id;
    __device__ __noinline__ ~Scope() { log = log * 10 + id; }
};

template <class... Functions>
__device__ int pipeline(int value, Functions... functions) {
    ((value = functions(value)), ...);
    return value;
}

template <class Function>
__global__ void scopes(long long *out, Function from_host) {
    int t = thread_index();
    Scope outer{out[t] = 0, 1};
    for (int i = 2; i < 6; i++) {
        Scope inner{out[t], i};
        if (t % 4 == i - 2) return;
        out[t] += pipeline(i, [&](int x) { return x * t; }, from_host, [](auto x) { return x % 10; });
    }
}

int main() {
    Array<long long> out(192);
    by_value<<<2, 96>>>(out);
    print_exact("by value", out);
    barriers_in_callee<<<2, 96>>>(out);
    print_exact("barriers in a callee", out);
    int offset = 17;
    scopes<<<2, 96>>>(out, [=] __device__(int x) { return x + offset; });
    print_exact("scopes", out);
}
