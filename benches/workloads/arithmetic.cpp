#include "../worker/workload.h"

WORKLOAD(black_scholes, "transcendental") {
    int n = w.pick(1 << 14, 1 << 21, 1 << 24);
    float rate = 0.02f, volatility = 0.3f;
    auto &price = w.random<float>(n, 5, 30), &strike = w.random<float>(n, 1, 100),
         &years = w.random<float>(n, 0.25, 10);
    auto &call = w.output<float>(n);
    w.for_each("black_scholes", n, call, price, strike, years, rate, volatility, n);
    w.expect(call, 1e-4, 1 << 18, [&, rate, volatility](int i) {
        auto cdf = [](double d) { return std::erfc(-d * M_SQRT1_2) / 2; };
        double spread = volatility * std::sqrt(years[i]);
        double d = (std::log(price[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
        return price[i] * cdf(d) - strike[i] * std::exp(-rate * years[i]) * cdf(d - spread);
    });
}

WORKLOAD(fourier, "transcendental") {
    int n = w.pick(1 << 12, 1 << 18, 1 << 23), terms = 16;
    auto &phase = w.random<float>(n, -3, 3), &out = w.output<float>(n);
    w.for_each("fourier", n, out, phase, terms, n);
    w.expect(out, 1e-5, 1 << 16, [&phase, terms](int i) {
        double sum = 0;
        for (int k = 1; k <= terms; k++) sum += std::sin(double(k) * phase[i]) / k;
        return sum;
    });
}

WORKLOAD(hash, "integer") {
    int n = w.pick(1 << 12, 1 << 19, 1 << 24), rounds = 64;
    auto &out = w.output<unsigned>(n);
    w.for_each("hash", n, out, rounds, n);
    w.expect(out, 0, 1 << 17, [=](unsigned state) {
        auto rotate = [](unsigned word, int bits) { return word << bits | word >> (32 - bits); };
        for (int r = 0; r < rounds; r++)
            state = rotate(state ^ rotate((state + r) * 0xcc9e2d51u, 15) * 0x1b873593u, 13) * 5 + 0xe6546b64u;
        return state;
    });
}

WORKLOAD(integrate, "fp64") {
    int n = w.pick(1 << 12, 1 << 17, 1 << 22), steps = 128;
    auto &start = w.random<double>(n, -1, 1), &out = w.output<double>(n);
    w.for_each("integrate", n, out, start, steps, n);
    w.expect(out, 1e-12, 1 << 16, [&start, steps](int i) {
        double angle = start[i], speed = 0;
        for (int step = 0; step < steps; step++) angle += 0.01 * (speed -= 0.01 * (angle - angle * angle * angle / 6));
        return angle;
    });
}
