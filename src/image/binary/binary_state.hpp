#pragma once

#include <cukload/binary.hpp>

#include "image/binary/containers.hpp"
#include "image/formats/file_bytes.hpp"
#include "image/names/demangle_cache.hpp"

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace cukload::detail {

class Catalog;

/// The state of a `Binary`. The state holds views of its own members, so it must not be moved.
class BinaryState {
public:
  BinaryState(std::string name, FileBytes bytes);

  [[nodiscard]] const std::string& name() const noexcept { return files_.front().name; }
  [[nodiscard]] std::string_view bytes() const noexcept { return files_.front().bytes.view(); }
  [[nodiscard]] BinaryFormat format() const noexcept { return format_; }
  /// Bare PTX or a cubin counts as one module with one member.
  [[nodiscard]] const std::vector<EmbeddedFatbin>& modules() const noexcept { return modules_; }
  [[nodiscard]] const std::vector<MemberInfo>& members() const noexcept { return members_; }
  /// Throws `bad_argument` if there is no such member.
  [[nodiscard]] const FatbinMember& stored(std::size_t member) const;
  /// The file itself, then the files that a thin archive lists.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
  [[nodiscard]] DemangleCache& demangle_cache() const noexcept { return demangled_; }

private:
  friend const Catalog& catalog_of(const Binary& binary, std::string_view gpu);

  struct OpenedFile {
    std::string path;
    std::string name;  ///< For messages.
    FileBytes bytes;
  };

  void add_thin_archive(const ByteView& archive);
  void add_bare(const ByteView& file);
  void describe_members();

  std::deque<OpenedFile> files_;
  BinaryFormat format_ = BinaryFormat::fatbin;
  std::vector<EmbeddedFatbin> modules_;
  std::vector<MemberInfo> members_;
  std::vector<const FatbinMember*> stored_;
  mutable DemangleCache demangled_;

  mutable std::mutex mutex_;  // Guards the catalogs.
  // Keyed by the GPU's architecture, or by 0 without a GPU.
  mutable std::map<int, std::shared_ptr<const Catalog>> catalogs_;
};

[[nodiscard]] Binary make_binary(std::string name, FileBytes bytes);

/// Whether only a `Binary` can hold these bytes: a host's ELF file, an archive, or several fatbins in a row.
[[nodiscard]] bool holds_modules(std::string_view bytes);

}  // namespace cukload::detail
