// Addresses that look regular and are not: wrapping indices, overlaps, and accesses at an allocation's ends.
// builds: default debug cuda12
#include "common.h"

template <class Function>
__global__ void each_thread(int *out, const int *in, int n, Function function) {
    function(out, in, n, thread_index());
}

#define RUN(block, ...)                                                                                       \
    {                                                                                                         \
        Array<int> out(n);                                                                                    \
        each_thread<<<(n + block - 1) / block, block>>>(                                                      \
            out.data(), in.data(), n, [] __device__(int *out, const int *in, int n, int i) { __VA_ARGS__; }); \
        print_exact(#__VA_ARGS__, out, 0);                                                                    \
    }

int main() {
    constexpr int n = 1024;
    Array<int> in(random_values<int>(n, 0, 1 << 20));
    RUN(64, out[i] = in[(unsigned char)(i + 250)]);
    RUN(64, out[i] = (in + 128)[(signed char)(i + 3)]);
    RUN(64, out[i] = (in + 512)[short(i * 1 + 32765) / 64]);
    RUN(64, out[i] = in[(unsigned(i) + 0xfffffffdu + unsigned(n - 1024)) % n]);
    RUN(64, out[i] = in[(i + 5) & (n - 1)]);
    RUN(64, out[i] = in[i ^ 5] + in[i | 2] + in[i & ~6] + in[i / 2] + in[i >> 3]);
    RUN(64, out[n - 1 - i] = in[i] - in[n - 1 - i]);
    RUN(100, if (i < n) out[i] = in[max(i - 3, 0)] + in[min(i + 3, n - 1)]);
    RUN(100, if (i >= 7 && i < n) out[i] = in[i - 7] + (i + 9 < n ? in[i + 9] : 0));
    RUN(33, if (i * 3 + 2 < n) out[i * 3 + 1] = in[i * 3] - in[i * 3 + 2]);
    RUN(33, if (i < n && i % 5) reinterpret_cast<char *>(out)[i * 3] = in[i]);
    RUN(33, if (i < n && i % 3) reinterpret_cast<short *>(out)[i + 1] = in[i]);
    RUN(64, if (in[i] % 100 == 0) out[0] = 7);
    RUN(64, out[i / 4] = in[i / 4]);
    RUN(64, const int *p = in[i] & 1 ? in + i : nullptr; out[i] = p ? *p : -1);
    RUN(64, const int *p = n < 0 ? in : nullptr; out[i] = p && i % 2 ? *p : i);
    RUN(64, out[i] = i; int *alias = out + (i ^ (n - 1024)); *alias += 5; out[i] *= 3);
    RUN(64, out[i] = 0x01020304; reinterpret_cast<char *>(out + i)[in[i] & 3] = 9; out[i] += 1);
    RUN(64, for (int j = i; j < n; j += 1 + in[j] % 200) out[i] += in[j]);
    RUN(64, for (int j = i; j >= 0; j -= 97) out[i] += in[j]);
    RUN(64, int divisor = in[i] % 3; out[i] = divisor ? in[i] / divisor : n % (blockIdx.x + 1));
    RUN(64, out[i] = in[size_t(i) * 0x100000001 >> 32] + in[(int64_t(i) - 40) * (i >= 40)]);
}
