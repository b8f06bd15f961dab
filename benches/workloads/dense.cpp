#include "../worker/workload.h"

static void gemm(Workload &w, const char *kernel, int tile) {
    int n = w.pick(128, 512, 2048);
    auto &a = w.random<float>(n * n, -1, 1), &b = w.random<float>(n * n, -1, 1), &c = w.output<float>(n * n);
    w.launch(kernel, {n / tile, n / tile}, {16, 16}, c, a, b, n);
    w.expect(c, 2e-4, 8192, [&a, &b, n](int i) {
        double sum = 0;
        for (int k = 0; k < n; k++) sum += double(a[i / n * n + k]) * b[k * n + i % n];
        return sum;
    });
}

WORKLOAD(gemm_tiled, "GEMM") {
    gemm(w, "gemm_tiled", 16);
}

WORKLOAD(gemm_blocked, "GEMM") {
    gemm(w, "gemm_blocked", 64);
}

WORKLOAD(convolve, "stencil") {
    int n = w.pick(128, 1024, 4096), width = 7, pitch = n + width - 1;
    auto &in = w.random<float>(pitch * pitch, -1, 1), &filter = w.random<float>(width * width, -1, 1);
    auto &out = w.output<float>(n * n);
    w.for_each("convolve", {n, n}, out, in, filter, n, width);
    w.expect(out, 1e-5, 1 << 18, [=, &in, &filter](int i) {
        double sum = 0;
        for (int k = 0; k < width * width; k++) sum += filter[k] * in[(i / n + k / width) * pitch + i % n + k % width];
        return sum;
    });
}

WORKLOAD(nbody, "n-body") {
    int n = w.pick(512, 4096, 65536);
    auto &bodies = w.random<float>(4 * n, 0, 1), &acceleration = w.output<float>(4 * n);
    w.launch("nbody", n / 256, 256, acceleration, bodies, n);
    // The terms largely cancel, so the tolerance grows with their number.
    w.expect(acceleration, 2e-7 * n, 256, [&bodies, n](int i) {
        int self = i / 4 * 4, axis = i % 4;
        double sum = 0;
        for (int other = 0; other < 4 * n && axis < 3; other += 4) {
            double square = 0.01;
            for (int k = 0; k < 3; k++) square += std::pow(bodies[other + k] - bodies[self + k], 2);
            sum += (bodies[other + axis] - bodies[i]) * bodies[other + 3] / (square * std::sqrt(square));
        }
        return sum;
    });
}
