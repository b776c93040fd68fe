// The readers of files with several arrays, of tuning results, of saved benchmarks and of captures.
#include "fuzz/checks.hpp"
#include "job/capture/captured_buffers.hpp"
#include "job/values/files/npz.hpp"
#include "job/values/files/safetensors.hpp"
#include "output/saved_result.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "tuning/format.hpp"
#include "tuning/ranking.hpp"

#include <fmt/core.h>

namespace cukload::fuzz {
namespace {

constexpr job::ArrayRequest wanted{.parameter = "x", .type = Scalar::bf16};

/// The text with each line's checksum made right, since no mutation would get past those.
std::string with_sound_checksums(std::string_view input) {
  std::string text;
  for (const std::string_view line : detail::split(input, '\n')) {
    const std::string_view fields = line.substr(0, line.rfind('\t') + 1);
    text += fields.empty() ? std::string(line) : std::string(fields) + detail::sha256(fields).substr(0, 8);
    text += '\n';
  }
  return text;
}

}  // namespace

bool check_npz(std::string_view input) {
  const detail::Descriptor file = detail::memory_file(input);
  return succeeds([&] {
    if (const auto array = job::read_npz(file, wanted)) succeeds([&] { return job::converted(*array, Scalar::f32); });
  });
}

bool check_safetensors(std::string_view input) {
  const detail::Descriptor file = detail::memory_file(input);
  static_cast<void>(job::is_safetensors(file));
  return succeeds([&] {
    const job::Array array = job::read_safetensors(file, wanted);
    require(array.bytes().size() < input.size(), "an array is no larger than its file");
    succeeds([&] { return job::converted(array, Scalar::f32); });
  });
}

bool check_tuning_file(std::string_view input) {
  static_cast<void>(detail::parse_tuning_file(input));
  const detail::TuningFile file = detail::parse_tuning_file(with_sound_checksums(input));
  std::string saved = detail::tuning_header(file.key);
  std::vector<VariantResult> results;
  for (const detail::TuningRecord& record : file.records) {
    saved += detail::tuning_line(record);
    if (record.result) results.push_back(*record.result);
  }
  require(file.records.empty() || detail::parse_tuning_file(saved).records.size() == file.records.size(),
          "tuning results read back");
  static_cast<void>(detail::winner(detail::ranked(std::move(results))));
  return !file.records.empty();
}

bool check_saved_benchmark(std::string_view input) {
  const detail::Descriptor file = detail::memory_file(input);
  const auto read = [](const detail::Descriptor& open) {
    return cli::read_result(fmt::format("/proc/self/fd/{}", open.get()));
  };
  return succeeds([&] {
    const cli::SavedResult result = read(file);
    cli::SavedResult again;
    require(succeeds([&] { again = read(detail::memory_file(cli::result_text(result))); }) &&
                again.samples_us == result.samples_us && again.options == result.options,
            "a saved benchmark reads back the same");
  });
}

bool check_capture(std::string_view input) {
  std::string file(input);
  if (job::Capture described; detail::unpack(input, described)) {
    for (job::CapturedMemory& memory : described.allocations) memory.before = "before, ";
    file = job::encode_capture(described);
  }
  return succeeds([&] {
    const job::Capture capture = job::decode_capture(file, "the input");
    std::uint64_t bytes = 0;
    for (const job::PlannedBuffer& buffer : job::captured_buffers(capture, {})) {
      require(capture.allocation_at(buffer.address) != nullptr, "each buffer lies in an allocation");
      bytes += buffer.data.bytes().size();
    }
    require(bytes <= capture.memory_bytes(), "no byte is in two buffers");
  });
}

}  // namespace cukload::fuzz
