#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

typedef __nv_bfloat16 floatX;

extern "C" __global__ void narrow(float* out, const floatX* a, const half2* b, const __nv_fp8_e4m3* c, half h,
                                  floatX x, __nv_fp8_e5m2 f) {
  out[0] = float(a[1]) * float(x);
  out[1] = __high2float(b[1]) * float(h);
  out[2] = float(c[1]) * float(f);
}

namespace ops {
enum class Mode : signed char { Sum, Mean = 4, Max, Back = -2, Wide = 1 << 5, Odd = sizeof(int) * 2 };
}
typedef enum { Low = 7, High } Level;

__global__ void modes(int* out, ops::Mode mode, Level level) {
  out[0] = int(mode);
  out[1] = level;
}

struct Particle {
  float x, y, z;
};
struct View {
  char tag;
  const float* data;
  short count;
};

__global__ void structs(float* out, const Particle* particles, View view, const void* raw) {
  out[0] = particles[1].y;
  out[1] = view.data[view.count] + view.tag;
  out[2] = static_cast<const int*>(raw)[2];
}

__global__ void fetch(int* out, cudaTextureObject_t table, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = tex1Dfetch<int>(table, n - 1 - i);
}

__global__ void sample(float* out, cudaTextureObject_t image, float u, float v) { *out = tex2D<float>(image, u, v); }

struct Layer {
  int column;
  cudaTextureObject_t image;
};

__global__ void texel(float4* out, Layer layer) { *out = tex2D<float4>(layer.image, layer.column + 0.5f, 1.5f); }

__global__ void apply(float* out, float (*function)(float)) { *out = function ? function(*out) : 0; }
__global__ void paint(cudaSurfaceObject_t canvas) { surf2Dwrite(1.0f, canvas, 0, 0); }
