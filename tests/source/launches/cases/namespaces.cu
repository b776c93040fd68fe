// Names that mean different things in different namespaces.
// Instances: a::mark<1>; b::mark<2>; b::mark<3>; a::mark<4>; type<float>; type<short>; num<9>
#include "kernels.cuh"

namespace a {
template <int N>
__global__ void mark() {}
constexpr int size = 1;
typedef float Real;
Real* shared;
void run();
namespace {
template <int N>
void hidden() {
  num<N><<<1, 1>>>(nullptr);
}
}  // namespace
}  // namespace a

namespace b {
template <int N>
__global__ void mark() {}
constexpr int size = 2;
typedef short Real;
template <class T>
void clear(T* data) {
  type<<<1, 1>>>(data, 0);
}
void run() {
  mark<size><<<1, 1>>>();
  clear(a::shared);
}
}  // namespace b

void a::run() {
  mark<size><<<1, 1>>>();
  hidden<9>();
}

int main() {
  namespace second = b;
  second::mark<a::size + second::size><<<1, 1>>>();
  ::a::mark<4><<<1, 1>>>();
  using namespace b;
  clear((Real*)nullptr);
}
