// Parameter packs that pass through class templates and folds.
// Instances: zip<2, float, short, char>; two<long, double>; num<7>; num<8>
#include "kernels.cuh"

template <int N, class R, class... In>
__global__ void zip(R* out, const In*... in, int count) {}

template <class R, class... In>
struct Zipper {
  static void run(R* out, const In*... in) { zip<sizeof...(In), R, In...><<<1, 1>>>(out, (in + 1)..., 0); }
  static void pair(R* out, In... in) { two<<<1, 1>>>(out, in...); }
};

template <int... N>
void each() {
  const int done[] = {(num<N><<<1, 1>>>(nullptr), 0)...};
  (void)done;
}

void run() {
  Zipper<float, short, char>::run(nullptr, nullptr, nullptr);
  Zipper<long, double>::pair(nullptr, 1);
  each<7, 8>();
}
