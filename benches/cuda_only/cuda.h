// What the workloads that only CUDA can run have in common.
#pragma once

#include <cuda_runtime.h>

#include "../worker/workload.h"

inline void check(cudaError_t error) {
    if (error) throw std::runtime_error(cudaGetErrorName(error));
}

template <class T>
T *on_device(const Array<T> &array) {
    return static_cast<T *>(array.buffer.get());
}

// `b` holds the right factor's rows or, if `b_is_transposed`, its columns.
template <class Sum, class Element>
void expect_product(Workload &w, Array<Sum> &c, const Array<Element> &a, const Array<Element> &b, int n,
                    bool b_is_transposed) {
    w.expect(c, std::is_integral_v<Sum> ? 0 : 1e-3, 2048, [=, &a, &b](int i) {
        int row = i / n, column = i % n;
        double sum = 0;
        for (int k = 0; k < n; k++)
            sum += float(a[row * n + k]) * float(b[b_is_transposed ? column * n + k : k * n + column]);
        return sum;
    });
}
