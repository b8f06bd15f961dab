// Kernels bound by arithmetic.

__device__ float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes(GLOBAL float *__restrict__ call, GLOBAL const float *__restrict__ price,
                              GLOBAL const float *__restrict__ strike, GLOBAL const float *__restrict__ years,
                              float rate, float volatility, int n) {
    INDEX i = global_x();
    if (i >= n) return;
    float spread = volatility * sqrtf(years[i]);
    float d = (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    call[i] = price[i] * normal_cdf(d) - strike[i] * expf(-rate * years[i]) * normal_cdf(d - spread);
}

__global__ void fourier(GLOBAL float *__restrict__ out, GLOBAL const float *__restrict__ phase, int terms, int n) {
    INDEX i = global_x();
    if (i >= n) return;
    float sum = 0;
    for (int k = 1; k <= terms; k++) sum += sinf(k * phase[i]) / k;
    out[i] = sum;
}

// Rounds of multiplying, rotating and mixing, as in MurmurHash3.
__global__ void hash(GLOBAL unsigned *out, int rounds, int n) {
    INDEX i = global_x();
    if (i >= n) return;
    unsigned state = i;
    for (int r = 0; r < rounds; r++) {
        unsigned word = (state + r) * 0xcc9e2d51u;
        state ^= (word << 15 | word >> 17) * 0x1b873593u;
        state = (state << 13 | state >> 19) * 5 + 0xe6546b64u;
    }
    out[i] = state;
}

// A pendulum with a cubic restoring force, stepped in double precision.
__global__ void integrate(GLOBAL double *__restrict__ out, GLOBAL const double *__restrict__ start, int steps, int n) {
    INDEX i = global_x();
    if (i >= n) return;
    double angle = start[i], speed = 0;
    for (int step = 0; step < steps; step++) {
        speed -= 0.01 * angle * (1 - angle * angle * (1.0 / 6));
        angle += 0.01 * speed;
    }
    out[i] = angle;
}
