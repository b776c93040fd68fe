// Each fact becomes a kernel whose symbol spells out a type and a value, so that two compilers can be compared.
template <int number, class Type, unsigned long long bits>
__global__ void fact() {}

template <class T>
__host__ __device__ constexpr unsigned long long bits_of(T value) {
  return static_cast<unsigned long long>(value);
}
__host__ __device__ constexpr unsigned long long bits_of(float value) { return __builtin_bit_cast(unsigned, value); }
__host__ __device__ constexpr unsigned long long bits_of(double value) {
  return __builtin_bit_cast(unsigned long long, value);
}

#define FACT(bits, ...) template __global__ void fact<__COUNTER__, __VA_ARGS__, bits>();
#define VALUE(...) FACT(bits_of(__VA_ARGS__), decltype(__VA_ARGS__))
#define RESULT(...) FACT(0, decltype(__VA_ARGS__))
#define TYPE(...) FACT(sizeof(__VA_ARGS__) * 1000 + alignof(__VA_ARGS__), __VA_ARGS__)
