#include "job/values/files/npz.hpp"

#include "job/values/files/npy.hpp"
#include "support/fail.hpp"

#ifdef CUKLOAD_HAS_LIBZIP
#include <fcntl.h>
#include <unistd.h>
#include <zip.h>
#endif

#include <array>
#include <memory>
#include <vector>

namespace cukload::job {

using detail::fail;

void refuse_torch_file() {
  fail(ErrorCode::bad_argument,
       "it is a pickle of PyTorch's; convert a tensor with numpy.save('x.npy', torch.load(FILE).cpu().numpy()), or a "
       "dict of them with safetensors.torch.save_file(torch.load(FILE), 'x.safetensors')");
}

#ifdef CUKLOAD_HAS_LIBZIP

namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

[[noreturn]] void fail_damaged_zip(std::string_view cause) {
  fail(ErrorCode::bad_image, "it is a damaged zip archive ({}); save the arrays again", cause);
}

Archive open_archive(const detail::Descriptor& file) {
  const int copy = ::fcntl(file.get(), F_DUPFD_CLOEXEC, 0);  // NOLINT(*-vararg): libzip closes what it opens.
  int code = 0;
  Archive archive(zip_fdopen(copy, 0, &code), zip_discard);
  if (archive) return archive;
  ::close(copy);
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail_damaged_zip(cause);
}

Array read_member(const Archive& archive, zip_uint64_t index, Scalar expected) {
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!member || zip_stat_index(archive.get(), index, 0, &status) != 0) fail_damaged_zip(zip_strerror(archive.get()));
  const auto read = [&](std::span<std::byte> into) {
    const zip_int64_t got = zip_fread(member.get(), into.data(), into.size());
    if (got < 0) fail_damaged_zip(zip_file_strerror(member.get()));
    return static_cast<std::size_t>(got);
  };
  ByteStream stream(status.size, read);
  Array array = read_npy(stream, expected);
  // The checksum is compared only at the member's end.
  if (std::array<std::byte, 1> more{}; read(more) != 0) fail_damaged_zip("an array is followed by other bytes");
  return array;
}

}  // namespace

std::optional<Array> read_npz(const detail::Descriptor& file, const ArrayRequest& request) {
  constexpr std::string_view ending = ".npy";
  const Archive archive = open_archive(file);
  std::vector<std::string> names;
  std::vector<zip_uint64_t> indices;
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t index = 0; index < count; ++index) {
    const char* const stored = zip_get_name(archive.get(), index, 0);
    const std::string_view name = stored != nullptr ? stored : "";
    if (name.ends_with("/data.pkl")) refuse_torch_file();
    if (!name.ends_with(ending)) continue;
    names.emplace_back(name.substr(0, name.size() - ending.size()));
    indices.push_back(index);
  }
  if (names.empty()) return std::nullopt;
  return read_member(archive, indices[choose_array(names, request)], request.type);
}

#else

std::optional<Array> read_npz(const detail::Descriptor& /*file*/, const ArrayRequest& /*request*/) {
  fail(ErrorCode::unavailable,
       "it is a zip archive, and this cukload was built without libzip; install that and build again, or unzip the "
       "file");
}

#endif

}  // namespace cukload::job
