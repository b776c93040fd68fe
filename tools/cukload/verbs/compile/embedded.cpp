#include "verbs/compile/embedded.hpp"

#include "compile/compiler_state.hpp"
#include "compile/inputs/embedded.hpp"
#include "compile/inputs/unit.hpp"
#include "source/embedded_library.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <utility>

namespace cukload::cli {
namespace {

using detail::fail;

/// Compilers take a string many times faster than a list of numbers.
std::string as_literal(std::string_view bytes) {
  constexpr std::size_t bytes_in_a_line = 1000;
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += bytes_in_a_line) {
    text += '"';
    for (const char c : bytes.substr(start, bytes_in_a_line)) {
      // A question mark could begin a trigraph.
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?') {
        text += c;
        continue;
      }
      const unsigned byte = static_cast<unsigned char>(c);
      text += '\\';
      for (const unsigned shift : {6U, 3U, 0U}) text += static_cast<char>('0' + ((byte >> shift) & 7U));
    }
    text += "\"\n";
  }
  return text;
}

}  // namespace

CompiledOutput embedded_source_output(const Compiler& compiler, const job::KernelFile& file,
                                      std::span<const std::filesystem::path> links, CompileOptions options,
                                      bool embeds_toolkit_headers) {
  if (file.source() == nullptr) {
    fail(ErrorCode::bad_option, "{} is {}, not source; embed it as an image", file.name(), file.kind());
  }
  if (!links.empty()) {
    fail(ErrorCode::bad_option,
         "can't embed {} as source with {} linked to it; embed them as an image, or each by itself", file.name(),
         links.front().string());
  }
  const detail::Unit unit(file.input(), options, *detail::Access::state(compiler));
  if (!unit.untracked_because().empty()) {
    fail(ErrorCode::compile_failed, "can't embed {} as source, since {}; embed it as an image, for some targets",
         file.name(), unit.untracked_because());
  }

  const detail::Toolkit& toolkit = detail::Access::state(compiler)->toolkit();
  const std::size_t embedded_folders =
      (embeds_toolkit_headers ? toolkit.include_dirs : toolkit.system_include_dirs).size();
  std::vector<std::filesystem::path> files = unit.files();
  auto library_headers = detail::reached_library_headers(*unit.tree(), toolkit.include_dirs, embedded_folders, files);
  CompiledOutput compiled{.bytes = as_literal(detail::pack_source(*unit.tree(), options, std::move(library_headers))),
                          .costs = unit.costs()};
  // The library doesn't turn to nvcc by itself, so the check mustn't.
  if (options.compiler == CompilerChoice::automatic) options.compiler = CompilerChoice::nvrtc;
  for (const std::string& target : std::exchange(options.targets, {})) {
    options.targets = {target};
    const Image image = compiler.compile(file.input(), options);
    compiled.origin = image.origin();
    for (const std::string& warning : image.warnings()) {
      if (std::ranges::count(compiled.warnings, warning) == 0) compiled.warnings.push_back(warning);
    }
  }
  compiled.origin.files = std::move(files);
  compiled.origin = with_input(std::move(compiled.origin), file);
  return compiled;
}

CompiledOutput embedded_image_output(const Compiler& compiler, const job::KernelFile& file,
                                     const CompileOptions& options) {
  const bool is_finished = file.image() != nullptr && options.targets.empty() && options.link.empty();
  if (!is_finished && options.targets.empty()) {
    fail(ErrorCode::bad_option, "{} has yet to be compiled or linked; say for which GPUs, as in --arch sm_90",
         file.name());
  }
  const Image image = is_finished ? *file.image() : compiler.compile(file.input(), options);
  CompiledOutput compiled = image_output(file, options, image);
  compiled.bytes = as_literal(detail::pack_image(image));
  return compiled;
}

}  // namespace cukload::cli
