#include "verbs/compile/destinations.hpp"

#include "image/target.hpp"
#include "output/file_endings.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;
using detail::fail;

constexpr auto format_names =
    std::to_array<std::string_view>({"cubin", "ptx", "fatbin", "ltoir", "embedded-source", "embedded-image"});

std::optional<OutputFormat> format_named(std::string_view name) {
  const auto* found = std::ranges::find(format_names, detail::lower_case(name));
  if (found == format_names.end()) return std::nullopt;
  return static_cast<OutputFormat>(found - format_names.begin());
}

OutputFormat choose_format(const DestinationOptions& destination) {
  const std::optional<OutputFormat> asked = format_named(destination.format.value_or(""));
  if (destination.format && !asked) {
    fail(ErrorCode::bad_option,
         "--format: write cubin, ptx, fatbin, ltoir, embedded-source or embedded-image, not '{}'", *destination.format);
  }
  if (!destination.output) return asked.value_or(OutputFormat::cubin);
  const std::optional<OutputFormat> implied = format_named(ending_of(*destination.output));
  if (asked && implied && *asked != *implied) {
    fail(ErrorCode::bad_option, "--format {} contradicts the name {}", name_of(*asked), destination.output->string());
  }
  if (asked) return *asked;
  if (implied) return *implied;
  fail(ErrorCode::bad_option,
       "can't tell what to write to '{}'; end its name in .cubin, .ptx, .fatbin or .ltoir, or give --format",
       destination.output->string());
}

void check_targets(OutputFormat format, const std::vector<std::string>& targets) {
  if (targets.size() > 1 && format != OutputFormat::fatbin && !is_embedded(format)) {
    fail(ErrorCode::bad_option, "a .{} holds one target, not {}; write a .fatbin", name_of(format),
         detail::join(targets, " and "));
  }
  if (format == OutputFormat::cubin && !targets.empty() && detail::parse_target(targets.front()).is_ptx) {
    fail(ErrorCode::bad_option, "a .cubin is for an sm_ target, and {} is PTX; write a .ptx", targets.front());
  }
}

void check_object(OutputFormat format, const job::BuildSpec& build) {
  if (is_embedded(format)) fail(ErrorCode::bad_option, "code from -dc can't be embedded; link it with --link");
  if (!build.links.empty()) {
    fail(ErrorCode::bad_option,
         "{} is left unlinked, so it can't take in {}; compile each file by itself with --out-dir",
         format == OutputFormat::ltoir ? "LTO-IR" : "code from -dc", build.links.front().string());
  }
  if (format == OutputFormat::fatbin) fail(ErrorCode::bad_option, "-dc writes a .cubin, .ptx or .ltoir, not a .fatbin");
  if (build.compile.lto && format != OutputFormat::ltoir) {
    fail(ErrorCode::bad_option, "-dc with --lto gives LTO-IR, not a .{}; write a .ltoir", name_of(format));
  }
}

std::vector<fs::path> outputs_in(const fs::path& folder, OutputFormat format, const std::vector<std::string>& files) {
  std::vector<fs::path> outputs;
  std::map<fs::path, std::string> taken;
  for (const std::string& file : files) {
    const fs::path name = file == "-" ? "stdin" : fs::path(file).filename();
    outputs.push_back(folder / fs::path(name).replace_extension(name_of(format)));
    if (const auto [earlier, is_new] = taken.emplace(outputs.back(), file); !is_new) {
      fail(ErrorCode::bad_option, "{} and {} would both be written to {}; give each a folder of its own",
           earlier->second, file, outputs.back().string());
    }
  }
  return outputs;
}

}  // namespace

std::string_view name_of(OutputFormat format) { return format_names.at(static_cast<std::size_t>(format)); }

Destinations plan_destinations(const Options& options) {
  const DestinationOptions& destination = options.destination;
  if (options.files.empty()) fail(ErrorCode::bad_option, "FILE is required; see 'cukload compile --help'");
  if (destination.output.has_value() == destination.out_dir.has_value()) {
    fail(ErrorCode::bad_option, "give either -o OUT, for one file, or --out-dir FOLDER, to compile each by itself");
  }
  Destinations plan{.format = choose_format(destination)};
  plan.is_object = destination.relocatable || plan.format == OutputFormat::ltoir;
  check_targets(plan.format, options.settings.build.compile.targets);
  if (plan.is_object) check_object(plan.format, options.settings.build);
  if (destination.output) plan.outputs = {*destination.output};
  if (destination.out_dir) {
    plan.outputs = outputs_in(*destination.out_dir, plan.format, options.files);
    std::error_code error;
    fs::create_directories(*destination.out_dir, error);
    if (error) fail(ErrorCode::io, "can't make the folder '{}': {}", destination.out_dir->string(), error.message());
  }
  const OutputKind kind = is_embedded(plan.format) ? OutputKind::string_literal : OutputKind::code;
  for (const fs::path& file : plan.outputs) declare_output(destination.output ? "-o" : "the output", file, kind);
  if (destination.depfile) declare_output("--depfile", *destination.depfile, OutputKind::depfile);
  return plan;
}

}  // namespace cukload::cli
