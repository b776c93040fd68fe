#pragma once

#include <cukload/image.hpp>

#include <string>
#include <unordered_map>

namespace cukload::detail {

/// Which of the driver's services a kernel calls. The driver reserves memory for each service at its first use.
struct SystemCalls {
  bool prints = false;     ///< `printf`, or `assert`, which shares its buffer.
  bool allocates = false;  ///< `malloc`, `free`, `new` or `delete`.
};

/// The system calls of each kernel in an image. PTX declares them only for the whole module, so every PTX kernel gets
/// the module's calls.
class SystemCallTable {
public:
  explicit SystemCallTable(const Image& image);

  [[nodiscard]] SystemCalls of(const std::string& symbol) const;

private:
  std::unordered_map<std::string, SystemCalls> kernels_;
  SystemCalls shared_;  // The calls of functions that any kernel may call.
};

}  // namespace cukload::detail
