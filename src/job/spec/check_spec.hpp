#pragma once

#include <cukload/signature.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::job {

/// The value that a buffer or global should hold after the job.
struct ExpectSpec {
  std::string name{};
  std::string value{};  ///< A number, a list, a generator, a file or `@NAME`, as for an argument.
};

struct ToleranceSpec {
  std::string name{};  ///< Empty for every buffer and global.
  double value = 0;
  std::string text{};  ///< The word as typed, for messages and sweep ids.
};

/// Which numbers a captured pointer points to.
struct TypeSpec {
  std::string name{};
  Scalar type = Scalar::none;
};

struct SaveSpec {
  std::string name{};
  std::filesystem::path file{};
};

/// What is to be read back after a job, and checked. A global's name may have a type in front, as in "i32:table".
struct CheckSpec {
  std::vector<std::string> prints{};
  std::vector<SaveSpec> saves{};
  std::vector<ExpectSpec> expects{};
  std::vector<ToleranceSpec> rtols{};
  std::vector<ToleranceSpec> atols{};
};

}  // namespace cukload::job
