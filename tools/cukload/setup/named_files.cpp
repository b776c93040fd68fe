#include "setup/named_files.hpp"

#include "output/files.hpp"
#include "output/outputs.hpp"
#include "plan/match.hpp"
#include "support/fail.hpp"
#include "values/data_file.hpp"

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view save_result = "--save-result";

void declare_save(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
    detail::fail(ErrorCode::bad_option, "can't read '{}'; write --save NAME=FILE.npy", text);
  const fs::path file = text.substr(equals + 1);
  std::error_code ignored;
  const bool is_stream =
      fs::is_other(file, ignored) || file.native().starts_with("/dev/") || file.native().starts_with("/proc/");
  if (ending_of(file) != "npy" && !is_stream)
    detail::fail(ErrorCode::bad_option, "--save writes NumPy files, so '{}' must end in .npy", file.string());
  declare_output("--save", file, OutputKind::array);
}

}  // namespace

void declare_outputs(const Options& options) {
  if (const auto& file = options.inspect.html) declare_output("--html", *file, OutputKind::page);
  if (const auto& file = options.trace) declare_output("--trace", *file, OutputKind::trace);
  if (const auto& file = options.bench.save_result) declare_output(save_result, *file, OutputKind::benchmark);
  if (const auto& file = options.profile.report) declare_output("--report", *file, OutputKind::profile);
  for (const std::string& text : options.saves) declare_save(text);
}

void protect_inputs(const Options& options) {
  const fs::path& folder = options.request.folder;
  for (const std::string& file : options.files) protect_input(file);
  for (const fs::path& file : options.links) protect_input(folder / file);
  for (const fs::path& file : options.options_files) protect_input(file);
  if (options.inspect.diff) protect_input(*options.inspect.diff);
  // A new result may become the baseline of the next.
  if (options.bench.baseline) protect_input(*options.bench.baseline, save_result);
  for (const auto* texts : {&options.request.arguments, &options.request.buffers, &options.sets, &options.expects}) {
    for (const std::string& text : *texts) {
      const std::string_view value = split_type(split_name(text).rest).value;
      if (is_data_file(value)) protect_input((texts == &options.sets ? "" : folder) / split_data_file(value).path);
    }
  }
}

}  // namespace cukload::cli
