#include "verbs/shared/python_functions.hpp"

#include "output/protected_files.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"

namespace cukload::cli {

std::shared_ptr<job::PythonFunction> PythonFunctions::get(const ReferenceWords& words) {
  const std::filesystem::path file = words.file.value_or("");
  protect_input(file);
  static_cast<void>(detail::read_file(file));
  std::shared_ptr<job::PythonFunction>& function = loaded_[words.text];
  if (!function) {
    function = std::make_shared<job::PythonFunction>(file, words.function.value_or(""), device_,
                                                     folder_.empty() ? folder_ : folder_ / detail::sha256(words.text));
  }
  for (const std::filesystem::path& module : function->files()) protect_input(module);
  return function;
}

}  // namespace cukload::cli
