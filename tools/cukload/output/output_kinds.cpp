#include "output/output_kinds.hpp"

#include "image/binary/containers.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/fatbin.hpp"
#include "image/formats/readers.hpp"
#include "output/file_endings.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <fstream>

namespace cukload::cli {
namespace {

using detail::contains;

std::string_view usual_endings(OutputKind kind) {
  switch (kind) {
    case OutputKind::code:
    case OutputKind::member: return "cubin ptx fatbin ltoir";
    case OutputKind::string_literal: return "inc";
    case OutputKind::depfile: return "d dep deps";
    case OutputKind::array: return "npy";
    case OutputKind::page: return "html htm";
    case OutputKind::trace: return "json trace";
    case OutputKind::benchmark:
    case OutputKind::startup: return "json";
    case OutputKind::profile: return "ncu-rep";
  }
  return {};
}

bool is_code(std::string_view start) {
  // A Makefile's `.PHONY` also begins as PTX does. A compiler writes comments first, and `.version` on a later line.
  const bool is_compiled_ptx = detail::is_ptx(start) && contains(start, "\n.version ");
  return is_compiled_ptx || (start.starts_with(detail::elf_magic) && !detail::is_host_elf(start)) ||
         start.starts_with(detail::fatbin_magic) || start.starts_with(detail::lto_ir_magic);
}

/// A Makefile has recipes, comments or variables too.
bool is_depfile(std::string_view start) {
  const auto is_of_rule = [](std::string_view line) {
    return line.empty() || line.starts_with(' ') || (contains(line, ":") && !line.starts_with('\t'));
  };
  const std::string_view whole_lines = start.substr(0, start.rfind('\n') + 1);
  return contains(start, ": ") && !contains(start, "\n#") && !contains(start, ":=") &&
         std::ranges::all_of(detail::split(whole_lines, '\n'), is_of_rule);
}

bool begins_like(std::string_view start, OutputKind kind) {
  switch (kind) {
    case OutputKind::code:
    case OutputKind::member: return is_code(start);
    case OutputKind::string_literal: return start.starts_with("\"cukload ");
    case OutputKind::depfile: return is_depfile(start);
    case OutputKind::array: return start.starts_with("\x93NUMPY");
    case OutputKind::page: return start.starts_with("<!DOCTYPE html>");
    case OutputKind::trace: return start.starts_with("{\"traceEvents\"");
    case OutputKind::benchmark: return start.starts_with('{') && contains(start, "\"source_sha256\"");
    case OutputKind::startup: return start.starts_with('{') && contains(start, "\"wall_ms\"");
    case OutputKind::profile: return start.starts_with("NVR");
  }
  return false;
}

}  // namespace

bool is_earlier_output(const std::filesystem::path& file, OutputKind kind) {
  if (std::ranges::count(detail::split(usual_endings(kind), ' '), ending_of(file)) > 0) return true;
  std::string start(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  return stream.is_open() && (start.empty() || begins_like(start, kind));
}

}  // namespace cukload::cli
