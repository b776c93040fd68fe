#pragma once

#include <cukload/image.hpp>

#include <string>
#include <unordered_map>

namespace cukload::detail {

/// The driver's services that a kernel can call, each of which has memory set aside at its first use.
struct SystemCalls {
  bool prints = false;     ///< `printf`, or `assert`, which shares its buffer.
  bool allocates = false;  ///< `malloc`, `free`, `new` or `delete`.
};

/// Those of each kernel of a cubin. PTX doesn't list them by kernel, so there each has the whole module's.
class SystemCallTable {
public:
  explicit SystemCallTable(const Image& image);

  [[nodiscard]] SystemCalls of(const std::string& symbol) const;

private:
  std::unordered_map<std::string, SystemCalls> kernels_;
  SystemCalls shared_;  // Made by functions that any kernel may call.
};

}  // namespace cukload::detail
