// Kernels whose results depend on what their outputs held, or lie in globals, or vary.

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void flags(const float* in, int* out, int n) {
  if (place() < n) out[place()] = in[place()] > 0;
}

__global__ void sets_flags(const float* in, int* out, int n) {
  if (place() < n && in[place()] > 0) out[place()] = 1;
}

// Gives -0 where it saw a true zero.
__global__ void flips_sign(float* out, int n) {
  if (place() < n) out[place()] = __int_as_float(__float_as_int(out[place()]) ^ 0x80000000);
}

__device__ float total;

template <int BY>
__global__ void totals(const float* in, float* out, int n) {
  if (place() < n) out[place()] = in[place()];
  if (place() == 0) total = BY * in[0];
}

// The heap outlasts a launch, so each gets another address.
__global__ void drifts(long long* out) {
  char* const block = static_cast<char*>(malloc(1024));
  out[0] = reinterpret_cast<long long>(block);
}

struct Group {
  const float* from;
  float* to;
  short n;
  double scale;
};

__global__ void grouped(const Group* groups) {
  const Group group = groups[blockIdx.x];
  if (threadIdx.x < group.n) group.to[threadIdx.x] = group.scale * group.from[threadIdx.x];
}

__global__ void batched(const float* const* xs, float* out) { out[blockIdx.x] = xs[blockIdx.x][0]; }
