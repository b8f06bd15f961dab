// Products and sums as programs write them. Which of them NVIDIA fuses shows in the last bits.
// builds: default debug sm80 cuda12
#include <string>

#include "common.h"

template <typename T>
__device__ __noinline__ T product(T a, T b) {
    return a * b;
}

template <typename T>
__global__ void formulas(T *out, const T *in, int which, int rounds) {
    const T *v = in + threadIdx.x * 6;
    T a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], r = 0;
    switch (which) {
        case 0: r = a * b - c; break;
        case 1: r = c - d * e; break;
        case 2: r = a * f - b * e; break;
        case 3: r = a * (d * f - e * e) - b * (b * f - e * c) + c * (b * e - d * c); break;
        case 4: r = (b * b - 4 * a * c) / (d * e - f); break;
        case 5: r = sqrt(fabs(1 - a * a)) - b * d; break;
        case 6: r = (a * e - b) * (a * e - c) * (d - a * e); break;
        case 7: r = product(a, d) - c; break;
        case 8: r = b * c > d ? b * c - e : b * c - f; break;
        case 9:
            for (int i = 0; i < rounds; i++) {
                T next = a * a / 8 - b * b / 8 + c;
                b = a * b / 4 - d;
                a = next;
            }
            r = a - b;
            break;
        case 10:
            for (int i = 0; i < rounds; i++) r -= v[i] * v[5 - i];
            break;
        case 11:
            r = c * f;
            if (a > 0) out[threadIdx.x + 64] = r - d;
            r = r - e;
            break;
    }
    out[threadIdx.x] = r;
}

template <typename T>
void run(const char *type) {
    Array<T> in(random_values<T>(64 * 6, -2, 2)), out(128);
    for (int which = 0; which < 12; which++) {
        formulas<T><<<1, 64>>>(out, in, which, 6);
        printf("%s ", type);
        auto values = out.read();
        values.resize(64);
        print_exact(std::to_string(which).c_str(), values, 0);
    }
}

int main() {
    run<float>("float");
    run<double>("double");
}
