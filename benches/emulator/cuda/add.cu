// Touches every byte of three buffers, to show what the emulator spends on each.
extern "C" __global__ void add(const float* a, const float* b, float* c) {
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

// The dearest case: every byte is written by one thread and then read by two others.
extern "C" __global__ void add_bytes(unsigned char* bytes, unsigned* wrong) {
    unsigned char* own = bytes + size_t(blockIdx.x) * blockDim.x;
    own[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (own[threadIdx.x ^ 127] + own[threadIdx.x ^ 128] != 255) atomicAdd(wrong, 1);
}
