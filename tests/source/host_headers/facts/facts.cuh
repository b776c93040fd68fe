// Each fact becomes a kernel whose symbol spells out a type and a value, so that two compilers can be compared.
template <int line, unsigned text, class Type, unsigned long long bits>
__global__ void fact() {}

template <class T>
__host__ __device__ constexpr unsigned long long bits_of(T value) {
  return static_cast<unsigned long long>(value);
}
__host__ __device__ constexpr unsigned long long bits_of(float value) { return __builtin_bit_cast(unsigned, value); }
__host__ __device__ constexpr unsigned long long bits_of(double value) {
  return __builtin_bit_cast(unsigned long long, value);
}

// Tells the facts of one line apart. It passes over the differences that renaming makes.
__host__ __device__ constexpr unsigned digest(const char* text) {
  unsigned sum = 0;
  for (; *text != 0; ++text) {
    if (*text != '_' && *text != 'Q' && *text != ' ') sum = sum * 31 + (*text | 32);
  }
  return sum;
}

#define FACT(text, bits, ...) template __global__ void fact<__LINE__, digest(text), __VA_ARGS__, bits>();
#define VALUE(...) FACT(#__VA_ARGS__, bits_of(__VA_ARGS__), decltype(__VA_ARGS__))
#define RESULT(...) FACT(#__VA_ARGS__, 0, decltype(__VA_ARGS__))
#define NAMED(...) FACT(#__VA_ARGS__, 0, __VA_ARGS__)
#define TYPE(...) FACT(#__VA_ARGS__, sizeof(__VA_ARGS__) * 1000 + alignof(__VA_ARGS__), __VA_ARGS__)
