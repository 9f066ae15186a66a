// Accesses to neighbouring words of shared memory, which ptxas may join, for Nsight Compute to
// count.
enum { THREADS = 64, WORDS = 4096 };

template <typename T> static __device__ T *filled(T *tile, const float *in) {
    for (int i = threadIdx.x; i < WORDS / 2; i += THREADS) tile[i] = in[i];
    __syncthreads();
    return tile;
}

// Each thread takes those words of its own row that have a bit in `wanted`.
template <typename T, int pitch, unsigned wanted> __global__ void read_row(float *memory, int) {
    __shared__ T tile[WORDS / 2];
    const T *row = filled(tile, memory) + threadIdx.x * pitch;
    T product = 1;
#pragma unroll
    for (int k = 0; k < 16; k++)
        if (wanted >> k & 1) product = product * row[k] + 1;
    memory[WORDS + threadIdx.x] = product;
}

template <int pitch, unsigned wanted> __global__ void write_row(float *memory, int) {
    __shared__ float tile[WORDS / 2];
    float *row = filled(tile, memory) + threadIdx.x * pitch;
#pragma unroll
    for (int k = 0; k < 16; k++)
        if (wanted >> k & 1) row[k] = memory[k * THREADS + threadIdx.x];
    __syncthreads();
    memory[WORDS + threadIdx.x] = tile[threadIdx.x];
}

template <int multiple> __global__ void read_at_any_pitch(float *memory, int pitch) {
    __shared__ float tile[WORDS / 2];
    const float *row = filled(tile, memory) + threadIdx.x * pitch * multiple;
    memory[WORDS + threadIdx.x] = row[0] * row[1] + row[2] * row[3];
}

template <int length> __global__ void read_after_another(float *memory, int n) {
    __shared__ float before[length], tile[WORDS / 2];
    const float *row = filled(tile, memory) + threadIdx.x * 4;
    if (threadIdx.x < length) before[threadIdx.x] = n;
    __syncthreads();
    memory[WORDS + threadIdx.x] = row[0] * row[1] + row[2] * row[3] + before[n % length];
}

// The inner loop of a tiled product, with both tiles read along their rows.
template <int pitch> __global__ void multiply_rows(float *memory, int) {
    __shared__ float tile[WORDS / 2];
    const float *a = filled(tile, memory) + threadIdx.x / 16 * pitch;
    const float *b = tile + (16 + threadIdx.x % 16) * pitch;
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += a[k] * b[k];
    memory[WORDS + threadIdx.x] = sum;
}

__global__ void add_pairs_in_place(float *memory, int n) {
    __shared__ float tile[WORDS / 2];
    float *pair = filled(tile, memory) + 2 * threadIdx.x;
    float first = pair[0], second = pair[1];
    pair[0] = second * n;
    pair[1] = first + second;
    __syncthreads();
    memory[WORDS + threadIdx.x] = tile[threadIdx.x];
}

int main() {
    float *memory = nullptr;
    cudaMalloc(&memory, 2 * WORDS * sizeof *memory);
    cudaMemset(memory, 0, 2 * WORDS * sizeof *memory);
    void (*const kernels[])(float *, int) = {
        read_row<float, 4, 0xF>,     read_row<float, 8, 0xFF>,    read_row<float, 6, 0x3F>,
        read_row<float, 12, 0x7FE>,  read_row<float, 16, 0x5A3C>, read_row<float, 20, 0xFFFF>,
        read_row<float, 17, 0xFFFF>, read_row<int, 8, 0xDB>,      read_row<double, 4, 0xF>,
        read_row<double, 3, 0x7>,    read_row<double, 6, 0x1E>,   write_row<4, 0xF>,
        write_row<8, 0xFE>,          write_row<6, 0x3F>,          write_row<20, 0xF7F3>,
        write_row<5, 0x1F>,          read_at_any_pitch<1>,        read_at_any_pitch<2>,
        read_at_any_pitch<4>,        read_after_another<5>,       read_after_another<6>,
        read_after_another<8>,       multiply_rows<16>,           multiply_rows<17>,
        multiply_rows<18>,           multiply_rows<20>,           add_pairs_in_place};
    for (auto kernel : kernels) kernel<<<1, THREADS>>>(memory, 4);
    return cudaFree(memory);
}
