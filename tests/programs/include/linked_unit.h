#pragma once

#include "common.h"

extern __device__ int offsets[4];
extern __constant__ int scale;

__device__ int transform(int x);
__device__ int call_back(int x);
__global__ void there(int *out);

template <class T>
__device__ __noinline__ T twice(T x) {
    return x + x;
}
