#include <numeric>

#include "../worker/workload.h"

WORKLOAD(reduce, "reduction") {
    int n = w.pick(1 << 16, 1 << 23, 1 << 26);
    auto &in = w.random<float>(n, 0, 1), &sums = w.output<float>(n / 2048);
    w.launch("reduce", n / 2048, 256, sums, in);
    w.expect(sums, 1e-5, everywhere, [&](int i) { return std::accumulate(&in[i * 2048], &in[i * 2048] + 2048, 0.0); });
}

// Scans each block, then scans the blocks' totals in the same way and adds them in.
static Array<unsigned> &scan(Workload &w, const Array<unsigned> &in) {
    int n = in.host.size(), blocks = (n + 255) / 256;
    auto &out = w.output<unsigned>(n), &totals = w.output<unsigned>(blocks);
    w.launch("scan_blocks", blocks, 256, out, totals, in, n);
    if (blocks > 1) w.launch("scan_carry", blocks, 256, out, scan(w, totals), n);
    return out;
}

WORKLOAD(scan, "scan") {
    auto &in = w.random<unsigned>(w.pick(1 << 15, 1 << 21, 1 << 25), 0, 100);
    auto &out = scan(w, in);
    std::partial_sum(in.host.begin(), in.host.end(), in.host.begin());
    w.expect(out, 0, everywhere, [&](int i) { return in[i]; });
}

WORKLOAD(histogram, "histogram") {
    int n = w.pick(1 << 16, 1 << 22, 1 << 27);
    auto &in = w.random<uint8_t>(n, 0, 256);
    auto &bins = w.output<unsigned>(256);
    w.for_each("clear", 256, bins);
    w.launch("histogram", n / 16384, 256, bins, in);
    std::vector<unsigned> counts(256);
    for (uint8_t value : in.host) counts[value]++;
    w.expect(bins, 0, everywhere, [counts](int i) { return counts[i]; });
}

WORKLOAD(sort, "sort") {
    int n = w.pick(1 << 13, 1 << 19, 1 << 24);
    auto &in = w.random<unsigned>(n, 0, 0x1p32), &out = w.output<unsigned>(n);
    w.launch("sort", n / 512, 256, out, in);
    w.expect(out, 0, 1 << 14, [&](int i) {
        auto block = in.host.begin() + i / 512 * 512;
        std::nth_element(block, block + i % 512, block + 512);
        return in[i];
    });
}

WORKLOAD(softmax, "shuffle") {
    int rows = w.pick(64, 8192, 1 << 17), width = 256;
    auto &in = w.random<float>(rows * width, -8, 8), &out = w.output<float>(rows * width);
    w.launch("softmax", rows / 8, 256, out, in, width);
    w.expect(out, 1e-6, 1 << 13, [&in, width](int i) {
        double sum = 0;
        for (int k = 0; k < width; k++) sum += std::exp(in[i / width * width + k]);
        return std::exp(in[i]) / sum;
    });
}
