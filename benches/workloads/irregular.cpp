#include "../worker/workload.h"

WORKLOAD(spmv, "sparse") {
    // Rows hold 1 to 31 entries, scattered in a band to the right of the diagonal.
    int rows = w.pick(1 << 12, 1 << 18, 1 << 21);
    std::vector<int> starts = {0}, indices;
    for (int row = 0; row < rows; row++) {
        for (int left = 1 + w.random_bits() % 31, column = row; left > 0; left--)
            indices.push_back((column += 1 + w.random_bits() % 256) & (rows - 1));
        starts.push_back(indices.size());
    }
    auto &values = w.random<float>(indices.size(), -1, 1), &x = w.random<float>(rows, -1, 1),
         &y = w.output<float>(rows);
    auto &row_starts = w.upload(std::move(starts)), &columns = w.upload(std::move(indices));
    w.for_each("spmv", rows, y, row_starts, columns, values, x, rows);
    w.expect(y, 1e-5, everywhere, [&](int row) {
        double sum = 0;
        for (int i = row_starts[row]; i < row_starts[row + 1]; i++) sum += values[i] * x[columns[i]];
        return sum;
    });
}

WORKLOAD(mandelbrot, "divergent") {
    int n = w.pick(128, 768, 4096), limit = 256;
    float pixel = 3.0f / n;
    auto &steps = w.output<int>(n * n);
    w.for_each("mandelbrot", {n, n}, steps, n, pixel, limit);
    w.expect(steps, 0, 1 << 16, [=](int i) {
        float cx = fmaf(i % n, pixel, -2), cy = fmaf(i / n, pixel, -1.5f), x = 0, y = 0;
        int step = 0;
        for (; step < limit && fmaf(x, x, y * y) < 4; step++)
            std::tie(x, y) = std::pair(fmaf(x, x, fmaf(-y, y, cx)), fmaf(2 * x, y, cy));
        return step;
    });
}

WORKLOAD(search, "divergent") {
    int n = w.pick(1 << 13, 1 << 19, 1 << 24), size = 100000;
    std::vector<unsigned> sorted(size);
    for (unsigned &value : sorted) value = w.random_bits();
    std::sort(sorted.begin(), sorted.end());
    auto &table = w.upload(std::move(sorted)), &keys = w.random<unsigned>(n, 0, 0x1p32);
    auto &positions = w.output<int>(n);
    w.for_each("search", n, positions, table, size, keys, n);
    w.expect(positions, 0, 1 << 18, [&](int i) {
        return std::lower_bound(table.host.begin(), table.host.end(), keys[i]) - table.host.begin();
    });
}
