// Number theory on 64-bit and multi-word integers, backtracking, and parsing and printing of text.
// builds: default debug cuda12
#include "common.h"

__device__ uint64_t multiply_mod(uint64_t a, uint64_t b, uint64_t modulus) {
    uint64_t high = __umul64hi(a, b) % modulus, low = a * b;
    for (int byte = 7; byte >= 0; byte--) high = (high << 8 | (low >> 8 * byte & 255)) % modulus;
    return high;
}

__global__ void fermat_test(unsigned char *probably_prime, uint64_t first) {
    uint64_t n = first + 2 * thread_index(), power = 1, base = 2;
    for (uint64_t exponent = n - 1; exponent; exponent /= 2, base = multiply_mod(base, base, n))
        if (exponent & 1) power = multiply_mod(power, base, n);
    probably_prime[thread_index()] = power == 1;
}

__global__ void factorial_digits(char (*texts)[100]) {
    uint32_t limbs[10] = {1};
    int used = 1;
    for (int factor = 2; factor <= threadIdx.x; factor++) {
        uint64_t carry = 0;
        for (int i = 0; i < used; i++, carry >>= 32) limbs[i] = carry += uint64_t(limbs[i]) * factor;
        if (carry) limbs[used++] = carry;
    }
    char reversed[100], *end = reversed, *out = texts[threadIdx.x];
    while (used) {
        uint64_t rest = 0;
        for (int i = used; i--; rest %= 10) limbs[i] = (rest = rest << 32 | limbs[i]) / 10;
        *end++ = '0' + rest;
        used -= !limbs[used - 1];
    }
    while (end != reversed) *out++ = *--end;
}

// Counts the subsets of 1 to 9 with a given sum, with an explicit stack.
__global__ void subset_sums(int *counts) {
    struct Frame {
        signed char next;
        short left;
    } stack[12] = {{1, short(threadIdx.x)}};
    for (int depth = 0; depth >= 0;) {
        Frame &frame = stack[depth];
        if (frame.left == 0)
            counts[threadIdx.x]++, depth--;
        else if (frame.next > 9 || frame.next > frame.left)
            depth--;
        else
            frame.next++, stack[++depth] = {frame.next, short(frame.left - frame.next + 1)};
    }
}

// Each thread parses the field that starts at its byte, if one does.
__global__ void parse_fields(double *values, const char *text, int length) {
    int i = thread_index();
    if (i >= length || (i && text[i - 1] != ',')) return;
    enum { sign, whole, fraction, done } state = sign;
    double value = 0, scale = 1;
    for (const char *p = text + i; state != done; p++) {
        switch (*p >= '0' && *p <= '9' ? '0' : *p) {
            case '-': scale = state == sign ? -1 : NAN; break;
            case '.': state = fraction; break;
            case '0':
                value = value * 10 + (*p - '0');
                state == fraction ? void(scale *= 10) : void(state = whole);
                break;
            case ' ': continue;
            default: state = done;
        }
    }
    values[i] = value / scale;
}

int main() {
    Array<unsigned char> primes(256);
    fermat_test<<<4, 64>>>(primes, (1ull << 55) + 1);
    print_exact("primes", primes);

    Array<char> texts(60 * 100);
    factorial_digits<<<1, 60>>>(reinterpret_cast<char (*)[100]>(texts.data()));
    print_exact("factorials", texts, 0);
    printf("59! = %s\n", &texts.read()[59 * 100]);

    Array<int> counts(46);
    subset_sums<<<1, 46>>>(counts);
    print_exact("subsets", counts, 12);

    std::vector<char> text(2000);
    for (char &letter : text) letter = "0123456789.-, ,,"[random_bits() % 16];
    text.back() = 0;
    Array<double> values(text.size());
    parse_fields<<<16, 128>>>(values, Array(text), text.size());
    print_exact("fields", values);
}
