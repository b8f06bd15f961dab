// Every state space, reached directly and through generic pointers.
// builds: default debug cuda12
#include "common.h"

__constant__ int primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

__device__ __noinline__ int sum_of(const int *values, int count) {
    int sum = 0;
    while (count--) sum += *values++;
    return sum;
}

__device__ __noinline__ void fill(int *values, int count, int first) {
    for (int i = 0; i < count; i++) values[i] = first + i;
}

// Lanes of one warp hold pointers into different spaces.
__global__ void mixed_spaces(int *out, int *scratch) {
    __shared__ int shared[64][8];
    int local[8], t = threadIdx.x;
    int *writable[] = {local, shared[t], scratch + 8 * thread_index()};
    int *mine = writable[t % 3];
    fill(mine, 8, t * 10);
    const int *source = t % 5 == 4 ? primes : mine;
    int space = __isLocal(mine) + 2 * __isShared(mine) + 4 * __isGlobal(mine);
    out[thread_index()] = sum_of(source, 1 + t % 8) * 8 + space;
}

struct Node {
    Node *next;
    int value;
};

// A list whose links are stored in memory and cross from local to shared to global nodes.
__global__ void linked_list(int *out, Node *global) {
    __shared__ Node shared[32];
    int t = threadIdx.x;
    Node local[3];
    global[t] = {t % 4 ? &global[t - 1] : nullptr, 1000 * t};
    shared[t] = {&global[(t * 7) % 32], 10 * t};
    for (int i = 0; i < 3; i++) local[i] = {i < 2 ? &local[i + 1] : &shared[31 - t], i + 1};
    __syncthreads();
    for (Node *node = &local[t % 3]; node; node = node->next) out[t] += node->value;
}

__global__ void local_arrays(unsigned *out, const unsigned char *in) {
    unsigned char counts[256] = {};
    unsigned short order[40];
    int t = thread_index();
    for (int i = 0; i < 40; i++) {
        unsigned short key = in[t * 40 + i] * 4 + counts[in[t * 40 + i]]++;
        int j = i;
        for (; j > 0 && order[j - 1] > key; j--) order[j] = order[j - 1];
        order[j] = key;
    }
    for (unsigned short key : order) out[t] = out[t] * 31 + key;
}

// One dynamic block carved into arrays of several types, after a static one.
__global__ void carved_shared(double *out) {
    __shared__ char tags[37];
    extern __shared__ double doubles[];
    int n = blockDim.x, t = threadIdx.x;
    short *shorts = reinterpret_cast<short *>(doubles + n);
    signed char *bytes = reinterpret_cast<signed char *>(shorts + n);
    if (t < 37) tags[t] = t;
    doubles[t] = t * 0.25, shorts[t] = -300 * t, bytes[t] = 3 * t;
    __syncthreads();
    int other = n - 1 - t;
    out[thread_index()] = doubles[other] + shorts[other] + bytes[other] + tags[t % 37] + ((int *)shorts)[t / 2];
}

__global__ void vectors(uint4 *out, const uint4 *__restrict__ in) {
    __shared__ uint4 stage[64];
    int t = threadIdx.x;
    stage[t] = __ldg(in + t);
    __syncthreads();
    uchar4 bytes = reinterpret_cast<uchar4 *>(stage)[t * 3];
    short2 shorts = reinterpret_cast<const short2 *>(in)[t + 5];
    ulonglong2 longs = __ldcs(reinterpret_cast<const ulonglong2 *>(in) + 63 - t);
    char2 chars = __ldcg(reinterpret_cast<const char2 *>(in) + t);
    __stwt(out + t,
           make_uint4(bytes.x - bytes.w, shorts.x * shorts.y, longs.x >> 20 ^ longs.y >> 7, chars.x + chars.y));
}

struct __attribute__((packed)) Record {
    char tag;
    long long key;
    unsigned short flags : 5, level : 11;
    float weight;
};

__global__ void unaligned(Record *out, const unsigned char *in, unsigned char *copies) {
    int t = threadIdx.x;
    Record record;
    memcpy(&record, in + 3 * t, sizeof record);
    record.key += record.tag, record.level -= record.flags, record.weight = t;
    out[t] = record;
    memset(copies + 40 * t, t, 33);
    memcpy(copies + 40 * t + t % 7, in + t, t % 23);
}

int main() {
    Array<unsigned char> bytes(random_values<unsigned char>(128 * 40, 0, 256)), copies(64 * 40);
    Array<int> mixed(192), scratch(192 * 8), listed(32);
    mixed_spaces<<<3, 64>>>(mixed, scratch);
    print_exact("mixed spaces", mixed);
    print_exact("global scratch", scratch);

    Array<Node> nodes(32);
    linked_list<<<1, 32>>>(listed, nodes);
    print_exact("linked list", listed);

    Array<unsigned> hashes(128);
    local_arrays<<<2, 64>>>(hashes, bytes);
    print_exact("local arrays", hashes);

    Array<double> carved(200);
    carved_shared<<<2, 100, 100 * 11>>>(carved);
    print_exact("carved shared", carved);

    Array<uint4> packed(64);
    vectors<<<1, 64>>>(packed, reinterpret_cast<uint4 *>(bytes.data()));
    print_exact("vectors", packed);

    Array<Record> records(64);
    unaligned<<<1, 64>>>(records, bytes, copies);
    print_exact("packed records", records);
    print_exact("memcpy", copies);
}
