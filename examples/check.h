#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

// Ends the program if a driver call failed.
inline void check(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char *text = "unknown error";
    cuGetErrorString(result, &text);
    fprintf(stderr, "CUDA error: %s\n", text);
    exit(1);
}
