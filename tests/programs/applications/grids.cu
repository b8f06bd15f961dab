// Work on grids: Life with halos, a median filter, heat flow in 3D, and sequence alignment by wavefronts.
// builds: shared cuda12
#include "common.h"

using Byte = unsigned char;
constexpr int side = 80, tile = 16;

__global__ void life(bool *next, const bool *now) {
    __shared__ bool cells[tile + 2][tile + 2];
    int x0 = blockIdx.x * tile, y0 = blockIdx.y * tile, x = threadIdx.x, y = threadIdx.y;
    for (int i = y * tile + x; i < (tile + 2) * (tile + 2); i += tile * tile) {
        int row = i / (tile + 2), column = i % (tile + 2);
        cells[row][column] = now[(y0 + row - 1 + side) % side * side + (x0 + column - 1 + side) % side];
    }
    __syncthreads();
    int around = -cells[y + 1][x + 1];
    for (int i = 0; i < 9; i++) around += cells[y + i / 3][x + i % 3];
    next[(y0 + y) * side + x0 + x] = around == 3 || (around == 2 && cells[y + 1][x + 1]);
}

__global__ void median(uchar3 *out, const uchar3 *in) {
    int x = thread_index(), y = blockIdx.y * tile + threadIdx.y;
    uchar3 window[9];
    for (int i = 0; i < 9; i++) {
        uchar3 pixel = in[min(max(y + i / 3 - 1, 0), side - 1) * side + min(max(x + i % 3 - 1, 0), side - 1)];
        int j = i;
        for (; j && window[j - 1].y > pixel.y; j--) window[j] = window[j - 1];
        window[j] = pixel;
    }
    out[y * side + x] = window[4];
}

// Red-black relaxation, in place.
__global__ void relax(float *heat, int n, int colour) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (min(x, min(y, z)) < 1 || max(x, max(y, z)) > n - 2 || (x + y + z) % 2 != colour) return;
    float *p = heat + (size_t(z) * n + y) * n + x;
    *p = (p[-1] + p[1] + p[-n] + p[n] + p[-n * n] + p[n * n]) / 6;
}

// A block aligns one pair of sequences, a diagonal at a time.
__global__ void align(int *scores, const Byte *first, const Byte *second, int length) {
    __shared__ short diagonals[3][101];
    int i = threadIdx.x + 1;
    for (int d = 0; d < 3; d++) diagonals[d][i] = diagonals[d][0] = 0;
    short best = 0;
    for (int d = 2; d <= length + blockDim.x; d++) {
        __syncthreads();
        int j = d - i;
        if (j < 1 || j > length) continue;
        const short *last = diagonals[(d + 2) % 3], *before = diagonals[(d + 1) % 3];
        short match = before[i - 1] + (first[thread_index()] == second[j - 1] ? 3 : -2);
        diagonals[d % 3][i] = max(max(0, match), max(last[i - 1], last[i]) - 2);
        best = max(best, diagonals[d % 3][i]);
    }
    atomicMax(&scores[blockIdx.x], best);
}

int main() {
    dim3 grid(side / tile, side / tile), block(tile, tile);
    Array<Byte> boards(random_values<Byte>(2 * side * side, 0, 1.5));
    bool *board = reinterpret_cast<bool *>(boards.data());
    for (int step = 0; step < 30; step++)
        life<<<grid, block>>>(board + (step + 1) % 2 * side * side, board + step % 2 * side * side);
    print_exact("life", boards, 0);

    Array<Byte> photo(random_values<Byte>(3 * side * side, 0, 256));
    Array<uchar3> filtered(side * side);
    median<<<grid, block>>>(filtered, reinterpret_cast<uchar3 *>(photo.data()));
    print_exact("median", filtered);

    Array<float> heat(random_values<float>(21 * 21 * 21, 0, 100));
    for (int sweep = 0; sweep < 20; sweep++) relax<<<dim3(3, 6, 6), dim3(8, 4, 4)>>>(heat, 21, sweep % 2);
    print_exact("heat", heat);

    Array<Byte> reads(random_values<Byte>(6 * 100, 0, 4)), reference(random_values<Byte>(150, 0, 4));
    Array<int> scores(6);
    align<<<6, 100>>>(scores, reads, reference, 150);
    print_exact("alignment", scores);
}
