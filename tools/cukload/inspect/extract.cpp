#include "inspect/extract.hpp"

#include "output/files.hpp"
#include "support/fail.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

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

/// What has the name is replaced and never written through, as it may be a link to somewhere else.
void write_anew(const fs::path& file, std::string_view bytes) {
  ::unlink(file.c_str());
  const detail::Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (out && detail::write_all(out.get(), bytes)) return;
  const int cause = errno;
  if (out) ::unlink(file.c_str());
  detail::fail(ErrorCode::io, "can't write {}: {}", file.string(), detail::system_message(cause));
}

}  // namespace

std::vector<std::string> extract_members(const Subject& subject, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) detail::fail(ErrorCode::io, "can't make the folder {}: {}", folder.string(), error.message());
  const std::string& input = subject.input().name();
  const std::string whole_name = fs::path(input).filename();
  const std::string stem = plain(whole_name.substr(0, whole_name.find('.', 1)));

  std::vector<std::string> files;
  for (const std::size_t index : subject.chosen()) {
    const MemberInfo& member = subject.binary().members()[index];
    const fs::path file =
        folder / fmt::format("{}.{}.{}.{}", stem, index, plain(member.target), ending_for(member.kind));
    if (!fs::is_symlink(file, error) && is_same_file(file, input)) {
      detail::fail(ErrorCode::bad_option, "--extract would overwrite {}; choose another folder", input);
    }
    write_anew(file, as_text(subject.binary().extract(index)));
    files.push_back(file);
  }
  return files;
}

}  // namespace cukload::cli
