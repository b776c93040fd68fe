#pragma once

#include "job/reference/python/python_function.hpp"
#include "options/reference_words.hpp"

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace cukload::cli {

/// Keeps each Python reference loaded, for a command that plans more than one job.
class PythonFunctions {
public:
  /// If `folder` is given, results are kept there for a later process.
  explicit PythonFunctions(int device, std::filesystem::path folder = {})
      : device_(device), folder_(std::move(folder)) {}

  /// Protects the function's files as inputs. Throws `io` if its file can't be read.
  [[nodiscard]] std::shared_ptr<job::PythonFunction> get(const ReferenceWords& words);

private:
  int device_;
  std::filesystem::path folder_;
  std::map<std::string, std::shared_ptr<job::PythonFunction>> loaded_;
};

}  // namespace cukload::cli
