#include "compile/link/libdevice.hpp"

#include <cukload/error.hpp>

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

/// A table of the functions' addresses keeps each one whole, with its own signature.
constexpr std::string_view table_name = "__cukload_libdevice";

}  // namespace

bool is_libdevice_name(std::string_view symbol) noexcept {
  return symbol.starts_with("__nv_") && std::ranges::all_of(symbol, is_word);
}

NvrtcJob libdevice_job(std::span<const std::string> names, Target target, bool fast_math) {
  target.is_ptx = true;
  NvrtcJob job{.name = "libdevice",
               .options = {"--gpu-architecture=" + to_string(target), "--relocatable-device-code=true"},
               .output = NvrtcJob::Output::ptx};
  if (fast_math) job.options.emplace_back("--use_fast_math");
  for (const std::string& name : names) job.code += fmt::format("extern \"C\" __device__ void {}();\n", name);
  job.code += fmt::format("__device__ void (*{}[])() = {{{}}};\n", table_name, join(names, ", "));
  return job;
}

LinkPart libdevice_part(const NvrtcResult& compiled, std::span<const std::string> names) {
  if (!compiled.succeeded) throw CompileError("can't take " + join(names, ", ") + " from libdevice", compiled.log);
  LinkPart part{.name = "libdevice"};
  for (const std::string_view line : split(compiled.output, '\n')) {
    if (contains(line, table_name)) continue;
    const std::string_view name = line.substr(line.rfind(' ') + 1);
    const bool is_wanted = line.starts_with(".func") && std::ranges::count(names, name.substr(0, name.find('('))) > 0;
    part.bytes.append(is_wanted ? ".visible " : "").append(line).push_back('\n');
  }
  return part;
}

}  // namespace cukload::detail
