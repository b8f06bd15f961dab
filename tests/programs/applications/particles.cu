// Molecular dynamics, k-means clustering and Monte Carlo pricing.
// builds: default latest
#include "common.h"

struct Particle {
    double position[3], velocity[3];
};

__global__ void step(Particle *next, const Particle *now, int n, double box) {
    int i = thread_index();
    if (i >= n) return;
    Particle self = now[i];
    for (int j = 0; j < n; j++) {
        double offset[3], square = 0;
        for (int axis = 0; axis < 3; axis++) {
            offset[axis] = self.position[axis] - now[j].position[axis];
            offset[axis] -= box * rint(offset[axis] / box);
            square += offset[axis] * offset[axis];
        }
        if (j == i || square > 6.25) continue;
        double sixth = pow(square + 0.8, -3), force = 24 * sixth * (2 * sixth - 1) / (square + 0.8);
        for (int axis = 0; axis < 3; axis++) self.velocity[axis] += 0.002 * force * offset[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        self.position[axis] = fmod(self.position[axis] + 0.002 * self.velocity[axis] + box, box);
    next[i] = self;
}

constexpr int clusters = 7;

// Coordinates are whole numbers, so the sums are exact in any order.
__global__ void assign(float3 *sums, const float2 *centres, const short2 *points) {
    __shared__ float3 local[clusters];
    int t = threadIdx.x;
    if (t < clusters) local[t] = {};
    __syncthreads();
    short2 point = points[thread_index()];
    int best = 0;
    auto distance = [&](int c) { return fabsf(point.x - centres[c].x) + fabsf(point.y - centres[c].y); };
    for (int c = 1; c < clusters; c++)
        if (distance(c) < distance(best)) best = c;
    atomicAdd(&local[best].x, point.x), atomicAdd(&local[best].y, point.y), atomicAdd(&local[best].z, 1);
    __syncthreads();
    if (t < 3 * clusters) atomicAdd(&sums->x + t, (&local->x)[t]);
}

__global__ void recentre(float2 *centres, float3 *sums) {
    float3 &sum = sums[threadIdx.x];
    if (sum.z) centres[threadIdx.x] = {sum.x / sum.z, sum.y / sum.z};
    sum = {};
}

struct Generator {
    uint64_t state;
    __device__ float uniform() {
        uint64_t z = state += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return (z >> 40) * 0x1p-23f - 1;
    }
    __device__ float normal() {
        float u, v, s;
        do u = uniform(), v = uniform(), s = fmaf(u, u, v * v);
        while (s >= 1 || s == 0);
        return u * sqrtf(-2 * logf(s) / s);
    }
};

__global__ void asian_option(float *averages) {
    Generator generator{thread_index() * 1000003ull};
    float price = 100, sum = 0;
    for (int month = 0; month < 12; month++) sum += price *= expf(0.001f + 0.06f * generator.normal());
    averages[thread_index()] = sum / 12;
}

int main() {
    constexpr int n = 150;
    Array<double> states(random_values<double>(2 * n * 6, 0, 6));
    auto *particles = reinterpret_cast<Particle *>(states.data());
    for (int i = 0; i < 10; i++) step<<<3, 64>>>(particles + (i + 1) % 2 * n, particles + i % 2 * n, n, 6);
    print_close("dynamics", states, 1e-12);

    Array<short> points(random_values<short>(2 * 2048, -500, 500));
    Array<float> centres(random_values<float>(2 * clusters, -500, 500));
    Array<float3> sums(clusters);
    for (int round = 0; round < 8; round++) {
        assign<<<16, 128>>>(sums, (float2 *)centres.data(), (short2 *)points.data());
        recentre<<<1, clusters>>>((float2 *)centres.data(), sums);
    }
    print_exact("centres", centres);

    Array<float> averages(2048);
    asian_option<<<16, 128>>>(averages);
    print_close("option", averages, 2e-6);
}
