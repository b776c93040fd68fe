#include "compile/flags/output_flags.hpp"

#include "compile/flags/flag_table.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

struct OutputChoice {
  std::vector<std::string> targets{};
  std::vector<std::string> codes{};
  std::optional<ImageFormat> format{};
  bool lto = false;

  /// Returns false for a flag that isn't about the kind of result.
  bool take(const Flag& flag) {
    const std::string_view name = flag.spec->short_name;
    if (flag.spec->kind != FlagKind::command || name == "optf" || name == "ltoir") return false;
    // Jitify writes `sm_.` for the device's own architecture.
    if (name == "arch" && flag.value != "native" && !flag.value.ends_with("_.")) targets.push_back(flag.value);
    if (name == "code") codes.push_back(flag.value);
    lto = lto || name == "dlto" || name == "lto";
    for (const ImageFormat each : {ImageFormat::ptx, ImageFormat::cubin, ImageFormat::fatbin}) {
      if (name == to_string(each)) format = each;
    }
    return true;
  }
};

}  // namespace

void apply_output_flags(CompileOptions& options) {
  OutputChoice choice;
  std::vector<std::string> kept;
  for (std::span<const std::string> words(options.flags); !words.empty();) {
    const auto first = words.begin();
    const std::optional<Flag> flag = take_flag(words);
    if (!flag) words = words.subspan(1);
    if (!flag || !choice.take(*flag)) kept.insert(kept.end(), first, words.begin());
    if (flag && flag->spec->short_name == "dc") kept.emplace_back("--relocatable-device-code=true");
  }
  if (!choice.codes.empty()) {
    if (choice.targets.empty()) fail(ErrorCode::bad_option, "-code needs an -arch, such as -arch=compute_90");
    kept.push_back(fmt::format("--generate-code=arch={},code={}", choice.targets.back(), join(choice.codes, ",")));
  } else if (options.targets.empty()) {
    options.targets = std::move(choice.targets);
  }
  if (!options.format) options.format = choice.format;
  options.lto = options.lto || choice.lto;
  options.flags = std::move(kept);
}

}  // namespace cukload::detail
