#include "harness/stored_values.hpp"

#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>

namespace cukload::test {

std::string stored_in_ptx(std::string_view ptx) {
  std::vector<std::string> kernels;
  std::map<std::string_view, std::string_view> registers;
  for (std::string_view line : detail::split(ptx, '\n')) {
    line = detail::trim(line);
    const std::string_view last = line.substr(line.rfind(' ') + 1, line.size() - line.rfind(' ') - 2);
    if (detail::contains(line, ".entry ") && line.ends_with('(')) {
      std::string name = detail::demangle(std::string(last)).value_or(std::string(last));
      name = name.substr(0, name.rfind('('));
      kernels.push_back(name.substr(name.starts_with("void ") ? 5 : 0) + ':');
      registers.clear();
    } else if (line.starts_with("mov.")) {
      registers[line.substr(line.find('%'), line.find(',') - line.find('%'))] = last;
    } else if (line.starts_with("st.global") && registers.contains(last)) {
      kernels.back().append(" ").append(registers[last]);
    }
  }
  std::ranges::sort(kernels);
  return detail::join(kernels, "; ");
}

std::string stored_by(const Image& image) {
  return stored_in_ptx({reinterpret_cast<const char*>(image.data().data()), image.data().size()});
}

Image ptx_of(const Input& input, CompileOptions options) {
  if (options.targets.empty()) options.targets = {"compute_90"};
  return Compiler({.cache = false}).compile(input, options);
}

Source text(std::string_view code) { return Source::text("k.cu", code); }

}  // namespace cukload::test
