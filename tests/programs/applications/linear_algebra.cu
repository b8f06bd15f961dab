// LU factorisation with pivoting, conjugate gradients and an FFT, in double precision.
// builds: default cuda12-sm80
#include <cuComplex.h>

#include "common.h"

constexpr int order = 24;

// A block factorises one matrix.
__global__ void factorise(double *matrices, int *pivots) {
    __shared__ double a[order][order + 1];
    __shared__ int pivot;
    int column = threadIdx.x, row = threadIdx.y;
    double &element = matrices[(blockIdx.x * order + row) * order + column];
    a[row][column] = element;
    for (int k = 0; k < order; k++) {
        __syncthreads();
        if (row == 0 && column == 0) {
            pivot = k;
            for (int i = k + 1; i < order; i++)
                if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
            pivots[blockIdx.x * order + k] = pivot;
        }
        __syncthreads();
        if (row == k) {
            double old = a[k][column];
            a[k][column] = a[pivot][column], a[pivot][column] = old;
        }
        __syncthreads();
        if (row > k && column == k) a[row][k] /= a[k][k];
        __syncthreads();
        if (row > k && column > k) a[row][column] -= a[row][k] * a[k][column];
    }
    element = a[row][column];
}

__device__ unsigned finished_blocks;

// The last block to finish adds up the partial sums.
__global__ void dot(double *result, volatile double *partial, const double *x, const double *y) {
    __shared__ double sums[64];
    __shared__ bool last;
    int t = threadIdx.x;
    sums[t] = x[thread_index()] * y[thread_index()];
    for (int active = 32; active; active /= 2) {
        __syncthreads();
        if (t < active) sums[t] += sums[t + active];
    }
    if (t == 0) {
        partial[blockIdx.x] = sums[0];
        __threadfence();
        last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!last || t) return;
    *result = 0;
    for (int block = 0; block < gridDim.x; block++) *result += partial[block];
}

__global__ void apply_operator(double *y, const double *x, int n) {
    int i = thread_index();
    y[i] = 2.5 * x[i] - (i ? x[i - 1] : 0) - (i < n - 1 ? x[i + 1] : 0);
}

__global__ void combine(double *y, double a, const double *x, double b) {
    y[thread_index()] = a * y[thread_index()] + b * x[thread_index()];
}

void conjugate_gradients() {
    constexpr int blocks = 20, n = 64 * blocks;
    auto right_side = random_values<double>(n, -1, 1);
    Array<double> x(n), residual(right_side), direction(right_side), product(n), partial(blocks), result(1);
    auto inner = [&](double *a, double *b) { return dot<<<blocks, 64>>>(result, partial, a, b), result.read()[0]; };
    int steps = 0;
    for (double norm = inner(residual, residual), previous; norm > 1e-16 && steps < 100; steps++) {
        apply_operator<<<blocks, 64>>>(product, direction, n);
        double length = norm / inner(direction, product);
        combine<<<blocks, 64>>>(x, 1, direction, length);
        combine<<<blocks, 64>>>(residual, 1, product, -length);
        previous = norm, norm = inner(residual, residual);
        combine<<<blocks, 64>>>(direction, norm / previous, residual, 1);
    }
    printf("%d steps to ", steps);
    print_close("solve", x, 1e-12);
}

__global__ void fft(cuDoubleComplex *signals) {
    extern __shared__ cuDoubleComplex line[];
    int t = threadIdx.x, n = 2 * blockDim.x;
    signals += blockIdx.x * n;
    for (int i = t; i < n; i += blockDim.x) line[__brev(i) >> (__clz(n) + 1)] = signals[i];
    for (int half = 1; half < n; half *= 2) {
        __syncthreads();
        int k = t % half, low = 2 * t - k;
        cuDoubleComplex twiddle;
        sincos(-M_PI * k / half, &twiddle.y, &twiddle.x);
        cuDoubleComplex even = line[low], odd = cuCmul(twiddle, line[low + half]);
        line[low] = cuCadd(even, odd), line[low + half] = cuCsub(even, odd);
    }
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x) signals[i] = line[i];
}

int main() {
    Array<double> matrices(random_values<double>(3 * order * order, -1, 1));
    Array<int> pivots(3 * order);
    factorise<<<3, dim3(order, order)>>>(matrices, pivots);
    print_exact("pivots", pivots);
    print_close("factors", matrices, 1e-12);

    conjugate_gradients();

    Array<double> signals(random_values<double>(4 * 512 * 2, -1, 1));
    fft<<<4, 256, 512 * sizeof(cuDoubleComplex)>>>(reinterpret_cast<cuDoubleComplex *>(signals.data()));
    print_close("spectrum", signals, 1e-13);
}
