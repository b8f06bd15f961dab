// Kernels whose threads take different paths or read scattered addresses.

// A sparse matrix in compressed rows, times a vector.
__global__ void spmv(GLOBAL float *__restrict__ y, GLOBAL const int *__restrict__ row_starts,
                     GLOBAL const int *__restrict__ columns, GLOBAL const float *__restrict__ values,
                     GLOBAL const float *__restrict__ x, int rows) {
    INDEX row = global_x();
    if (row >= rows) return;
    float sum = 0;
    for (int i = row_starts[row]; i < row_starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}

// The fused operations are explicit, so that every compiler rounds alike and the counts can be checked exactly.
__global__ void mandelbrot(GLOBAL int *steps, int n, float pixel, int limit) {
    INDEX column = global_x(), row = global_y();
    if (column >= n || row >= n) return;
    float cx = fmaf((float)column, pixel, -2.0f), cy = fmaf((float)row, pixel, -1.5f);
    float x = 0, y = 0;
    int step = 0;
    for (; step < limit && fmaf(x, x, y * y) < 4; step++) {
        float next_x = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy);
        x = next_x;
    }
    steps[row * n + column] = step;
}

__global__ void search(GLOBAL int *__restrict__ positions, GLOBAL const unsigned *__restrict__ table, int size,
                       GLOBAL const unsigned *__restrict__ keys, int n) {
    INDEX i = global_x();
    if (i >= n) return;
    unsigned key = keys[i];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    positions[i] = low;
}
