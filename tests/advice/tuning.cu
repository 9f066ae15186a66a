// The pairs that the ranking's rules were written for.
#include "pairs.h"

#include <cuda_pipeline.h>

enum { TILE = 32, FIELDS = 8, BINS = 256, MATRIX = SIDE / 4 };

__global__ void fields_slow(float *out, const float *records) {
    int i = thread_number();
    out[i] = 2 * records[i * FIELDS]; // <-- coalescing
}

__global__ void fields_fast(float *out, const float *field) {
    int i = thread_number();
    out[i] = 2 * field[i];
}

__global__ void transpose_slow(float *out, const float *in) {
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int k = 0; k < TILE; k += 8) {
        float value = in[(y + k) * SIDE + x];
        out[x * SIDE + y + k] = value; // <-- coalescing
    }
}

template <int PAD> __device__ void transpose_by_tile(float *out, const float *in) {
    __shared__ float tile[TILE][TILE + PAD];
    int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int k = 0, y = threadIdx.y; k < TILE; k += 8)
        tile[y + k][x] = in[(top + y + k) * SIDE + left + x];
    __syncthreads();
    for (int k = 0, y = threadIdx.y; k < TILE; k += 8)
        out[(left + y + k) * SIDE + top + x] = tile[x][y + k]; // <-- bank-conflicts
}

__global__ void transpose_fast(float *out, const float *in) {
    transpose_by_tile<1>(out, in);
}

__global__ void padding_slow(float *out, const float *in) {
    transpose_by_tile<0>(out, in);
}

__global__ void tree_slow(float *sums, const float *in) {
    __shared__ float part[BLOCK];
    unsigned t = threadIdx.x;
    part[t] = in[thread_number()];
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        if (t % (2 * step) == 0) part[t] += part[t + step]; // <-- idle-lanes
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

__global__ void tree_fast(float *sums, const float *in) {
    __shared__ float part[BLOCK];
    unsigned t = threadIdx.x;
    part[t] = in[thread_number()];
    __syncthreads();
    for (unsigned step = blockDim.x / 2; step; step /= 2) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

__global__ void total_slow(float *total, const float *in) {
    atomicAdd(total, in[thread_number()]); // <-- atomics
}

__global__ void total_fast(float *total, const float *in) {
    __shared__ float part[BLOCK / 32];
    float sum = 0;
    for (int i = thread_number(); i < COUNT; i += gridDim.x * blockDim.x) sum += in[i];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x) return;
    for (int i = 1; i < BLOCK / 32; i++) sum += part[i];
    atomicAdd(total, sum);
}

__global__ void histogram_slow(unsigned *bins, const unsigned *in) {
    for (int i = thread_number(); i < COUNT; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[in[i]], 1); // <-- atomics
}

__global__ void histogram_fast(unsigned *bins, const unsigned *in) {
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_number(); i < COUNT; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void recent_slow(float *out, const float *in, const unsigned *picks) {
    int i = thread_number();
    float recent[16];
#pragma unroll 1
    for (int k = 0; k < 16; k++) recent[k] = in[i] * (k + 1); // <-- local-memory
    out[i] = recent[picks[i] % 16];                           // <-- local-memory
}

__global__ void recent_fast(float *out, const float *in, const unsigned *picks) {
    int i = thread_number();
    float chosen = 0;
    for (int k = 0; k < 16; k++) chosen = picks[i] % 16 == k ? in[i] * (k + 1) : chosen;
    out[i] = chosen;
}

__device__ __forceinline__ void stir(float *out, const float *in, int rounds) {
    enum { HELD = 56 };
    float held[HELD], sum = 0;
    int i = thread_number();
#pragma unroll
    for (int k = 0; k < HELD; k++) held[k] = in[i] + k;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < HELD; k++) held[k] = held[k] * 0.5f + held[(k + 1) % HELD];
#pragma unroll
    for (int k = 0; k < HELD; k++) sum += held[k];
    out[i] = sum;
}

__global__ void __launch_bounds__(BLOCK, 8)
    bounds_slow(float *out, const float *in, int rounds) { // <-- spills
    stir(out, in, rounds);
}

__global__ void bounds_fast(float *out, const float *in, int rounds) {
    stir(out, in, rounds);
}

__global__ void scale(float *out, const float *in, int count) {
    for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x) out[i] = 3 * in[i];
}

template <bool IS_SWAPPED> __device__ void multiply(float *c, const float *a, const float *b) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int row = IS_SWAPPED ? x : y, column = IS_SWAPPED ? y : x;
    float sum = 0;
    for (int k = 0; k < MATRIX; k++)
        sum += a[row * MATRIX + k] * b[k * MATRIX + column]; // <-- coalescing reloads
    c[row * MATRIX + column] = sum;
}

__global__ void product_swapped(float *c, const float *a, const float *b) {
    multiply<true>(c, a, b);
}

__global__ void product_plain(float *c, const float *a, const float *b) {
    multiply<false>(c, a, b);
}

__global__ void product_tiled(float *c, const float *a, const float *b) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < MATRIX; start += 16) {
        left[y][x] = a[row * MATRIX + start + x];
        right[y][x] = b[(start + y) * MATRIX + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * MATRIX + column] = sum;
}

__global__ void paths(float *out, const float *in, int together, int rounds) {
    int i = thread_number();
    float x = in[i];
    if (i / together % 2) // <-- idle-lanes
        for (int k = 0; k < rounds; k++) x = x * 0.5f + 1;
    else
        for (int k = 0; k < rounds; k++) x = fmaxf(x, 2) * 0.75f;
    out[i] = x;
}

// Rows of four float4s are spread over the banks, by one more in each or by a swizzle.
template <bool is_padded> __global__ void stage_rows(float *out, const float4 *in) {
    enum { STEPS = 8, ROWS = BLOCK / 4 };
    __shared__ __align__(128) float4 tiles[STEPS][ROWS][4 + is_padded];
    int row = threadIdx.x / 4, column = threadIdx.x % 4 ^ (is_padded ? 0 : row / 2 % 4);
    for (int k = 0; k < STEPS; k++) {
        const float4 *from = in + (blockIdx.x * STEPS + k) % 256 * BLOCK + threadIdx.x;
        __pipeline_memcpy_async(&tiles[k][row][column], from, sizeof *from); // <-- coalescing
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    if (threadIdx.x == 0) out[blockIdx.x] = tiles[blockIdx.x % STEPS][0][0].x;
}

static void run_pairs(void) {
    float *in = device_array<float>(COUNT * FIELDS / 2), *out = device_array<float>(COUNT);
    unsigned *picks = device_array<unsigned>(COUNT, BINS), *bins = device_array<unsigned>(BINS);
    dim3 tiles(SIDE / TILE, SIDE / TILE), rows(TILE, 8);
    dim3 squares(MATRIX / 16, MATRIX / 16), square(16, 16);
    pair("fields coalescing", LAUNCH(fields_slow, BLOCKS / 2, BLOCK, 0, out, in),
         LAUNCH(fields_fast, BLOCKS / 2, BLOCK, 0, out, in));
    pair("transpose coalescing", LAUNCH(transpose_slow, tiles, rows, 0, out, in),
         LAUNCH(transpose_fast, tiles, rows, 0, out, in));
    pair("padding bank-conflicts", LAUNCH(padding_slow, tiles, rows, 0, out, in),
         LAUNCH(transpose_fast, tiles, rows, 0, out, in));
    pair("tree idle-lanes", LAUNCH(tree_slow, BLOCKS / 4, BLOCK, 0, out, in),
         LAUNCH(tree_fast, BLOCKS / 4, BLOCK, 0, out, in));
    pair("total atomics", LAUNCH(total_slow, BLOCKS, BLOCK, 0, out, in),
         LAUNCH(total_fast, 528, BLOCK, 0, out, in));
    pair("histogram atomics", LAUNCH(histogram_slow, 264, BLOCK, 0, bins, picks),
         LAUNCH(histogram_fast, 264, BLOCK, 0, bins, picks));
    pair("recent local-memory", LAUNCH(recent_slow, BLOCKS / 4, BLOCK, 0, out, in, picks),
         LAUNCH(recent_fast, BLOCKS / 4, BLOCK, 0, out, in, picks));
    pair("bounds spills", LAUNCH(bounds_slow, BLOCKS / 16, BLOCK, 0, out, in, 8),
         LAUNCH(bounds_fast, BLOCKS / 16, BLOCK, 0, out, in, 8));
    cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    pair("hoarding occupancy", LAUNCH(scale, BLOCKS, BLOCK, 200 << 10, out, in, COUNT),
         LAUNCH(scale, BLOCKS, BLOCK, 0, out, in, COUNT));
    pair("narrow block-size", LAUNCH(scale, COUNT / 64, 8, 0, out, in, COUNT / 8),
         LAUNCH(scale, BLOCKS / 8, BLOCK, 0, out, in, COUNT / 8));
    pair("few small-grid", LAUNCH(scale, 4, BLOCK, 0, out, in, COUNT),
         LAUNCH(scale, 1056, BLOCK, 0, out, in, COUNT));
    pair("swapped coalescing", LAUNCH(product_swapped, squares, square, 0, out, in, in + COUNT),
         LAUNCH(product_plain, squares, square, 0, out, in, in + COUNT));
    pair("tiling reloads", LAUNCH(product_plain, squares, square, 0, out, in, in + COUNT),
         LAUNCH(product_tiled, squares, square, 0, out, in, in + COUNT));
    pair("paths idle-lanes", LAUNCH(paths, BLOCKS / 8, BLOCK, 0, out, in, 1, 200),
         LAUNCH(paths, BLOCKS / 8, BLOCK, 0, out, in, 32, 200));
    pair("halves coalescing", LAUNCH(stage_rows<true>, BLOCKS / 4, BLOCK, 0, out, (float4 *)in),
         LAUNCH(stage_rows<false>, BLOCKS / 4, BLOCK, 0, out, (float4 *)in));
}
