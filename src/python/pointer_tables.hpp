#pragma once

#include <cukload/buffer.hpp>
#include <cukload/native.hpp>

#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace cukload::python {

/// Lists of addresses in device memory, which are uploaded once and never changed. Thread-safe.
class PointerTables {
public:
  /// Waits for the upload of a table that isn't among the recent ones.
  [[nodiscard]] Memory get(int device, const std::vector<DeviceAddress>& addresses);

private:
  std::mutex mutex_;
  std::map<std::pair<int, std::vector<DeviceAddress>>, Memory> recent_;
};

}  // namespace cukload::python
