// Template arguments that come from the types of a launch's arguments.
// Instances: type<float>; type<double>; type<short>; type<long>; type<char>; type<unsigned>; type<float2>; type<bool>; type<unsigned char>; type<Pixel>; type<long long>; type<int>; two<float, double>; two<int, unsigned long>; two<short, int>
#include "kernels.cuh"

#include <cstdlib>
#include <string>

struct Pixel {
  unsigned char r, g, b;
};
struct Buffers {
  std::string label;
  long* values[2];
};
typedef struct {
  Buffers buffers;
} Model;

static unsigned* counters = nullptr;
bool* flags(const std::string& name);
template <class T>
T* allocate(size_t count) {
  return static_cast<T*>(malloc(count * sizeof(T)));
}

void run(double input[], Model* model, void* raw, const std::string& name) {
  float scale = 1, *data;
  type<<<1, 1>>>(data + name.size(), atoi(name.c_str()));
  type<<<1, 1>>>(&input[name.size()], 0);
  type<<<1, 1>>>((short*)raw + 1, 0);
  type<<<1, 1>>>(model->buffers.values[1], 0);
  auto bytes = reinterpret_cast<char*>(raw);
  type<<<1, 1>>>(name.empty() ? bytes : nullptr, 0);
  type<<<1, 1>>>(counters, 0);
  auto* pairs = allocate<float2>(name.size());
  type<<<1, 1>>>(pairs, 0);
  type<<<1, 1>>>(flags(name), 0);
  unsigned char* planes[3];
  for (auto plane : planes) type<<<1, 1>>>(plane, 0);
  type<<<1, 1>>>(new Pixel[4], 0);
  decltype(1LL)* wide = nullptr;
  type < < < dim3(1, 2), 1, sizeof(int) >> 1 >>> (wide, 0);
  auto later = [&](int* numbers) { type<<<1, 1>>>(numbers, 0); };
  two<<<1, 1>>>(data, scale * 2.0);
  two<int><<<1, 1>>>(nullptr, sizeof(Pixel));
  two<short, int><<<1, 1>>>(nullptr, name.size());
}
