// Loads that stand before a branch, which ptxas may move past it, for Nsight Compute to count.
enum { THREADS = 96, WORDS = 4096 };

static __device__ float refine(float x, float y, int rounds) {
    for (int k = 0; k < rounds; k++) {
        x = x * y + x;
        y = y - x;
    }
    return x + y;
}

__global__ void leave_by_index(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void leave_by_value(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    if (x + threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void follow_an_index(float *out, const float *in, int n, int rounds) {
    float x = in[(int)in[threadIdx.x] + 2 * threadIdx.x], y = in[3 * threadIdx.x];
    if (threadIdx.x % n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void store_between(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    out[THREADS + threadIdx.x] = 1;
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void store_elsewhere(float *__restrict__ out, const float *__restrict__ in, int n,
                                int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    out[THREADS + threadIdx.x] = 1;
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void want_one_afterwards(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    if (threadIdx.x < n) out[THREADS + threadIdx.x] = refine(x, y, rounds);
    out[threadIdx.x] = y;
}

__global__ void keep_a_default(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    if (threadIdx.x < n) x = refine(x, y, rounds);
    out[threadIdx.x] = x;
}

__global__ void meet_between(float *out, const float *in, int n, int rounds) {
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    __syncthreads();
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void stage_between(float *out, const float *in, int n, int rounds) {
    __shared__ float staged[2 * THREADS];
    float x = in[threadIdx.x], y = in[3 * threadIdx.x];
    staged[2 * threadIdx.x] = rounds;
    if (threadIdx.x < n) out[THREADS + threadIdx.x] = refine(x, y, rounds);
    __syncthreads();
    x = staged[2 * (threadIdx.x ^ 1)];
    y = staged[2 * (threadIdx.x ^ 2)];
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = refine(x, y, rounds);
}

__global__ void skip_in_a_loop(float *out, const float *in, int n, int rounds) {
#pragma unroll 1
    for (int i = threadIdx.x; i < rounds * THREADS; i += THREADS) {
        float x = in[i], y = in[3 * i];
        if (i % 64 >= n) continue;
        out[i] = refine(x, y, rounds);
    }
}

__global__ void load_a_round_ahead(float *out, const float *in, int n, int rounds) {
    float sum = 0, next = in[threadIdx.x];
#pragma unroll 1
    for (int k = 1; k < rounds + (threadIdx.x < n); k++) {
        sum = sum * sum + next;
        next = in[k * THREADS + threadIdx.x];
    }
    out[threadIdx.x] = sum;
}

int main() {
    float *memory = nullptr;
    cudaMalloc(&memory, 2 * WORDS * sizeof *memory);
    cudaMemset(memory, 0, 2 * WORDS * sizeof *memory);
    void (*const kernels[])(float *, const float *, int, int) = {
        leave_by_index,  leave_by_value,      follow_an_index,   store_between,
        store_elsewhere, want_one_afterwards, keep_a_default,    meet_between,
        stage_between,   skip_in_a_loop,      load_a_round_ahead};
    for (auto kernel : kernels) kernel<<<1, THREADS>>>(memory, memory + WORDS, 20, 5);
    return cudaFree(memory);
}
