// Local constants and typedefs, in the scopes where they hold.
// Instances: num<4>; num<8>; num<33>; num<6>; num<7>; num<12>; num<21>; num<5>; num<2>; type<short>; type<char>
#include "kernels.cuh"

constexpr int twice(int n) { return 2 * n; }
static const int six = 6;
struct Tile {
  int rows, columns;
};

void run(int* out, int size) {
  const int width = 4, unused = size;
  if (size > unused) {
    const unsigned width = 8;
    num<width><<<1, 1>>>(out);
  } else
    num<width><<<1, 1>>>(out);
  constexpr auto wide = (width << 3) + (width >= 4 ? 1 : 0);
  enum { first = 6, second };
  constexpr Tile tile{3, 4};
  constexpr int table[] = {20, 21};
  switch (size) {
    case 1: num<wide><<<1, 1>>>(out); break;
    case 2: num<six><<<1, 1>>>(out); break;
    default: num<second><<<1, 1>>>(out);
  }
  for (int i = 0; i < size; ++i) num<twice(tile.rows * 2)><<<1, 1>>>(out);
  num<table[1]><<<1, 1>>>(out);
  typedef short Small;
  using Tiny = char;
  char buffer[5];
  num<sizeof(buffer)><<<1, 1>>>(out);
  num<(sizeof(Small) > 1 ? 2 : 3)><<<1, 1>>>(out);
  type<Small><<<1, 1>>>(nullptr, 0);
  type<Tiny><<<1, 1>>>(nullptr, 0);
}
