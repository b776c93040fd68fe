#include "verbs/inspect/extract.hpp"

#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

std::string plain(std::string_view text) {
  std::string name(text.substr(0, 64));
  std::ranges::replace_if(name, [](char c) { return !detail::is_word(c) || c == '$' || (c & 0x80) != 0; }, '_');
  return name;
}

std::string_view ending_for(MemberKind kind) {
  if (kind == MemberKind::lto_ir) return "ltoir";
  return kind == MemberKind::other ? "bin" : to_string(kind);
}

}  // namespace

std::vector<std::string> extract_members(const InspectedFile& inspected, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) detail::fail(ErrorCode::io, "can't make the folder {}: {}", folder.string(), error.message());
  const std::string& input = inspected.input().name();
  const std::string whole_name = fs::path(input).filename();
  const std::string stem = plain(whole_name.substr(0, whole_name.find('.', 1)));

  std::vector<std::string> files;
  for (const std::size_t index : inspected.chosen()) {
    const MemberInfo& member = inspected.binary().members()[index];
    const fs::path file =
        folder / fmt::format("{}.{}.{}.{}", stem, index, plain(member.target), ending_for(member.kind));
    declare_output("--extract", file, OutputKind::member);
    files.push_back(file);
  }
  for (std::size_t i = 0; i < files.size(); ++i)
    write_output(files[i], detail::as_text(inspected.binary().extract(inspected.chosen()[i])));
  return files;
}

}  // namespace cukload::cli
