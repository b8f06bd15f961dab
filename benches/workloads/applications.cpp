#include <complex>

#include "../worker/workload.h"

WORKLOAD(fft, "FFT") {
    int n = w.pick(1 << 13, 1 << 20, 1 << 24);
    auto root = [](int k) { return std::polar(1.0, -M_PI * k / 256); };
    std::vector<std::complex<float>> table;
    for (int k = 0; k < 256; k++) table.emplace_back(root(k));
    auto &in = w.random<float>(2 * n, -1, 1), &out = w.output<float>(2 * n);
    w.launch("fft", n / 512, 256, out, in, w.upload(table));
    w.expect(out, 1e-4, 1024, [&in, root](int i) {
        const float *block = &in[i / 1024 * 1024];
        std::complex<double> sum;
        for (int k = 0; k < 512; k++)
            sum += std::complex<double>(block[2 * k], block[2 * k + 1]) * root(i / 2 % 512 * k);
        return i % 2 ? sum.imag() : sum.real();
    });
}

WORKLOAD(quantized_gemv, "shuffle") {
    int rows = w.pick(32, 2048, 1 << 15), words = 512;
    auto &weights = w.random<unsigned>(rows * words, 0, 0x1p32);
    auto &scales = w.random<float>(rows * words, 0, 0.1), &x = w.random<float>(8 * words, -1, 1);
    auto &y = w.output<float>(rows);
    w.launch("quantized_gemv", rows / 8, 256, y, weights, scales, x, words);
    w.expect(y, 1e-4, 1024, [&, words](int row) {
        double sum = 0;
        for (int k = 0; k < 8 * words; k++) {
            int word = row * words + k % words;
            sum += (int(weights[word] >> k / words * 4 & 15) - 8) * scales[word] * x[k];
        }
        return sum;
    });
}

WORKLOAD(kmeans, "clustering") {
    int n = w.pick(1 << 12, 1 << 17, 1 << 22), count = 64;
    auto &points = w.random<float>(8 * n, 0, 1), &centres = w.random<float>(8 * count, 0, 1);
    auto &labels = w.output<int>(n);
    w.for_each("kmeans", n, labels, points, centres, n, count);
    w.expect(labels, 0, 1 << 12, [&, n, count](int i) {
        std::vector<float> squares(count);
        for (int k = 0; k < 8 * count; k++) {
            float difference = points[k % 8 * n + i] - centres[k];
            squares[k / 8] = fmaf(difference, difference, squares[k / 8]);
        }
        return std::min_element(squares.begin(), squares.end()) - squares.begin();
    });
}

WORKLOAD(edit_distance, "integer") {
    int n = w.pick(1 << 11, 1 << 16, 1 << 21), length = 24;
    auto &words = w.random<uint8_t>(16 * n, 0, 4), &text = w.random<uint8_t>(length, 0, 4);
    auto &distances = w.output<int>(n);
    w.for_each("edit_distance", n, distances, words, text, n, length);
    w.expect(distances, 0, 1 << 12, [&, n, length](int i) {
        std::vector<std::array<int, 17>> table(length + 1);
        for (int j = 0; j <= length; j++)
            for (int k = 0; k <= 16; k++)
                table[j][k] = !j || !k ? j + k
                                       : std::min({table[j - 1][k] + 1, table[j][k - 1] + 1,
                                                   table[j - 1][k - 1] + (words[(k - 1) * n + i] != text[j - 1])});
        return table[length][16];
    });
}

WORKLOAD(monte_carlo, "random") {
    int n = w.pick(1 << 11, 1 << 15, 1 << 21), throws = 256;
    auto &hits = w.output<int>(n);
    w.for_each("monte_carlo", n, hits, n, throws);
    w.expect(hits, 0, 1 << 11, [=](uint64_t state) {
        int count = 0;
        for (int k = 0; k < throws; k++) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            float x = state >> 40, y = state >> 16 & 0xffffff;
            count += fmaf(x, x, y * y) < 0x1p48f;
        }
        return count;
    });
}
