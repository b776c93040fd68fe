#include "output/files.hpp"

#include "support/fail.hpp"
#include "support/file.hpp"

#include <unistd.h>

#include <cerrno>

namespace cukload::cli {

namespace fs = std::filesystem;

void require_writable(const fs::path& file) {
  const auto folder = file.has_parent_path() ? file.parent_path() : ".";
  if (fs::is_directory(file)) detail::fail(ErrorCode::io, "can't write {}: it is a folder", file.string());
  if (::access(file.c_str(), W_OK) != 0 && ::access(folder.c_str(), W_OK) != 0) {
    detail::fail(ErrorCode::io, "can't write {}: {}", file.string(), detail::system_message(errno));
  }
}

fs::path resolved(const fs::path& file) {
  std::error_code error;
  // A relative path of which nothing exists yet would stay relative.
  const fs::path whole = fs::absolute(file, error);
  const fs::path real = fs::weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : real;
}

bool is_same_file(const fs::path& one, const fs::path& other) { return resolved(one) == resolved(other); }

}  // namespace cukload::cli
