#include "../worker/workload.h"

WORKLOAD(saxpy, "streaming") {
    int n = w.pick(1 << 16, 1 << 23, 1 << 25);
    auto &x = w.random<float>(n, -1, 1), &y = w.random<float>(n, -1, 1), &out = w.output<float>(n);
    w.for_each("saxpy", n, out, x, y, 2.5f, n);
    w.expect(out, 1e-6, everywhere, [&](int i) { return 2.5 * x[i] + y[i]; });
}

WORKLOAD(stencil, "stencil") {
    int n = w.pick(256, 2560, 6144);
    auto &in = w.random<float>(n * n, -1, 1), &out = w.output<float>(n * n);
    w.for_each("stencil", {n, n}, out, in, n);
    w.expect(out, 1e-6, everywhere, [&in, n](int i) {
        bool border = i < n || i >= n * (n - 1) || i % n == 0 || i % n == n - 1;
        return border ? in[i] : 0.2 * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    });
}

WORKLOAD(transpose, "transpose") {
    int n = w.pick(256, 2080, 6144);
    auto &in = w.random<float>(n * n, -1, 1), &out = w.output<float>(n * n);
    w.launch("transpose", {n / 32, n / 32}, {32, 8}, out, in, n);
    w.expect(out, 0, 1 << 20, [&in, n](int i) { return in[i % n * n + i / n]; });
}

WORKLOAD(grayscale, "bytes") {
    int n = w.pick(1 << 16, 1 << 23, 1 << 25);
    auto &rgb = w.random<uint8_t>(3 * n, 0, 256), &gray = w.output<uint8_t>(n);
    w.for_each("grayscale", n, gray, rgb, n);
    w.expect(gray, 0, everywhere,
             [&](int i) { return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256; });
}
