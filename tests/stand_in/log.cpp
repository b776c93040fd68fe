// The driver's own log of errors.

#include "stand_in/state.hpp"

#include <utility>

// Headers before CUDA 12.9 lack it.
// NOLINTNEXTLINE(readability-identifier-naming, readability-redundant-declaration)
extern "C" [[gnu::visibility("default")]] CUresult cuLogsDumpToMemory(unsigned* iterator, char* buffer,
                                                                      std::size_t* size, unsigned flags);

using namespace cukload::stand_in;

void cukload::stand_in::set_log(std::string text) {
  const Lock lock;
  state().log = std::move(text);
}

CUresult cuLogsDumpToMemory(unsigned* /*iterator*/, char* buffer, std::size_t* size, unsigned /*flags*/) {
  const Lock lock;
  if (*size == 0) return CUDA_ERROR_INVALID_VALUE;
  *size = state().log.copy(buffer, *size - 1);
  buffer[*size] = '\0';
  return CUDA_SUCCESS;
}
