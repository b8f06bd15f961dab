// A search for SHA-256 hashes with leading zeros, and a table-driven CRC.
// builds: default cuda12
#include "common.h"

__constant__ uint32_t round_constants[64], initial_state[8];

__device__ uint32_t rotate(uint32_t x, int bits) {
    return x >> bits | x << (32 - bits);
}

__global__ void mine(uint32_t *first_words, unsigned long long *best) {
    uint32_t nonce = thread_index(), w[64] = {0x6e6f6e63, nonce, 0x80000000}, s[8];
    w[15] = 64;
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    memcpy(s, initial_state, sizeof s);
#pragma unroll
    for (int i = 0; i < 64; i++) {
        uint32_t t1 = s[7] + (rotate(s[4], 6) ^ rotate(s[4], 11) ^ rotate(s[4], 25)) +
                      ((s[4] & s[5]) ^ (~s[4] & s[6])) + round_constants[i] + w[i];
        uint32_t t2 =
            (rotate(s[0], 2) ^ rotate(s[0], 13) ^ rotate(s[0], 22)) + ((s[0] & s[1]) ^ (s[2] & (s[0] ^ s[1])));
        for (int j = 7; j; j--) s[j] = s[j - 1];
        s[4] += t1, s[0] = t1 + t2;
    }
    first_words[nonce] = s[0] + initial_state[0];
    atomicMin(best, (unsigned long long)first_words[nonce] << 32 | nonce);
}

__global__ void crc32(uint32_t *out, const unsigned char *text) {
    __shared__ uint32_t table[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) {
        uint32_t entry = i;
        for (int bit = 0; bit < 8; bit++) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
        table[i] = entry;
    }
    __syncthreads();
    uint32_t crc = ~0u;
    for (const unsigned char *p = text + thread_index(); *p; p++) crc = table[(crc ^ *p) & 255] ^ crc >> 8;
    out[thread_index()] = ~crc;
}

void set_constants() {
    std::vector<uint32_t> cube_roots, square_roots;
    auto fraction = [](long double x) { return uint32_t(ldexpl(x - floorl(x), 32)); };
    for (int n = 2; cube_roots.size() < 64; n++) {
        int divisor = 2;
        while (n % divisor) divisor++;
        if (divisor == n) cube_roots.push_back(fraction(cbrtl(n))), square_roots.push_back(fraction(sqrtl(n)));
    }
    CHECK(cudaMemcpyToSymbol(round_constants, cube_roots.data(), sizeof round_constants));
    CHECK(cudaMemcpyToSymbol(initial_state, square_roots.data(), sizeof initial_state));
}

int main() {
    set_constants();
    Array<uint32_t> words(8192), crcs(200);
    Array<unsigned long long> best(std::vector{~0ull});
    mine<<<64, 128>>>(words, best);
    print_exact("hashes", words);
    printf("best %016llx\n", best.read()[0]);

    auto text = random_values<unsigned char>(600, 0, 100);
    text.push_back(0);
    crc32<<<2, 100>>>(crcs, Array(text));
    print_exact("crc", crcs);
}
