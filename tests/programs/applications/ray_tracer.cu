// A small ray tracer with shadows and reflections.
// builds: default fast-math debug
#include "common.h"

struct Vector {
    float x, y, z;
    __device__ Vector operator+(Vector v) const { return {x + v.x, y + v.y, z + v.z}; }
    __device__ Vector operator-(Vector v) const { return {x - v.x, y - v.y, z - v.z}; }
    __device__ Vector operator*(float s) const { return {x * s, y * s, z * s}; }
    __device__ float dot(Vector v) const { return x * v.x + y * v.y + z * v.z; }
    __device__ Vector unit() const { return *this * rsqrtf(dot(*this)); }
};

struct Sphere {
    Vector centre;
    float radius;
    Vector colour;
    float mirror;
};

__constant__ Sphere scene[] = {{{0, -20.5f, 3}, 20, {0.8f, 0.8f, 0.7f}, 0.1f},
                               {{-1.1f, 0, 3}, 0.5f, {0.9f, 0.2f, 0.1f}, 0},
                               {{0, 0.1f, 3.5f}, 0.6f, {0.9f, 0.9f, 0.9f}, 0.8f},
                               {{1, -0.1f, 2.6f}, 0.4f, {0.1f, 0.3f, 0.9f}, 0.3f}};

__device__ const Sphere *nearest(Vector origin, Vector direction, float &distance) {
    const Sphere *hit = nullptr;
    distance = INFINITY;
    for (const Sphere &sphere : scene) {
        Vector offset = origin - sphere.centre;
        float b = offset.dot(direction), discriminant = b * b - offset.dot(offset) + sphere.radius * sphere.radius;
        if (discriminant < 0) continue;
        float t = -b - sqrtf(discriminant);
        if (t > 0.01f && t < distance) distance = t, hit = &sphere;
    }
    return hit;
}

__global__ void render(float *image, int width, int height) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    Vector origin{}, colour{}, light = Vector{-1, 2, -1}.unit();
    Vector direction = Vector{(x - width / 2.0f) / height, 0.5f - float(y) / height, 1}.unit();
    float share = 1, distance;
    for (int bounce = 0; bounce < 4 && share > 0.01f; bounce++) {
        const Sphere *sphere = nearest(origin, direction, distance);
        if (!sphere) {
            colour = colour + Vector{0.5f, 0.7f, 1} * (share * (0.6f + 0.4f * direction.y));
            break;
        }
        origin = origin + direction * distance;
        Vector normal = (origin - sphere->centre).unit();
        direction = direction - normal * (2 * direction.dot(normal));
        float lit = nearest(origin, light, distance)
                        ? 0
                        : fmaxf(normal.dot(light), 0) + powf(fmaxf(direction.dot(light), 0), 20);
        colour = colour + sphere->colour * (share * (1 - sphere->mirror) * (0.1f + lit));
        share *= sphere->mirror;
    }
    reinterpret_cast<Vector *>(image)[y * width + x] = {powf(colour.x, 1 / 2.2f), powf(colour.y, 1 / 2.2f),
                                                        powf(colour.z, 1 / 2.2f)};
}

int main() {
    Array<float> image(3 * 100 * 60);
    render<<<dim3(7, 4), dim3(16, 16)>>>(image, 100, 60);
    // A ray that grazes a sphere may fall either way.
    print_close("image", image, 2e-4);
}
