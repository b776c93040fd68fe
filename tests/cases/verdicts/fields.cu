// Structs of every kind, for reading their fields.

#include <cuda_fp16.h>

enum class Mode : char { sum, max = -3 };
struct Empty {};
struct Base : Empty {
  short tag;
};

namespace {
template <class T>
class Mixed : public Base {
  T weights[3];

public:
  float2 origin;
  Mode mode;
  unsigned low : 3, high : 9;
  union {
    int whole;
    float real;
  };
  __half half;
  size_t count;
};
}  // namespace

struct Padded {
  char first;
  alignas(16) float second;
};

typedef struct {
  int n;
  float scale;
  const float* x;
} Plain;

__constant__ Plain settings;

__global__ void mixed(const __grid_constant__ Mixed<float> p) {}
__global__ void padded(Padded p) {}
// cukload: -k plain p=8,2.5,null
extern "C" __global__ void plain(Plain p) {}

template <class T>
struct Operation {
  using Sum = double;
  struct Params {
    int n;
    T alpha;
  };
};

template <class Op>
__global__ void dependent(typename Op::Sum sum, typename Op::Params p) {}
template __global__ void dependent<Operation<float>>(double, Operation<float>::Params);
