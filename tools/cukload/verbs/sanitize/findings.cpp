#include "verbs/sanitize/findings.hpp"

#include "compile/signatures/name_uses.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace cukload::cli {
namespace {

using detail::contains;

/// An address further than this from every buffer is a stray pointer, not a bad index.
constexpr std::int64_t farthest_overrun = std::int64_t{1} << 20U;

struct NearestBuffer {
  const job::PlannedBuffer* buffer = nullptr;
  std::int64_t offset = 0;
};

NearestBuffer nearest_buffer(std::uint64_t address, const job::Job& job, std::span<const std::uint64_t> addresses) {
  NearestBuffer nearest;
  std::int64_t least = farthest_overrun;
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const auto offset = static_cast<std::int64_t>(address - addresses[i]);
    const std::int64_t distance =
        std::max({-offset, offset - std::ssize(job.buffers[i].data.bytes()) + 1, std::int64_t{0}});
    if (distance >= least) continue;
    least = distance;
    nearest = {.buffer = &job.buffers[i], .offset = offset};
  }
  return nearest;
}

std::string element_text(const NearestBuffer& near) {
  const job::PlannedBuffer& buffer = *near.buffer;
  const auto size = static_cast<std::int64_t>(std::max<std::size_t>(buffer.element_size, 1));
  const std::int64_t index = (near.offset < 0 ? near.offset - size + 1 : near.offset) / size;
  return fmt::format("{0}[{1}], and {0} has {2}", buffer.name, index,
                     detail::counted(static_cast<std::uint64_t>(std::ssize(buffer.data.bytes()) / size), "element"));
}

std::string kind_of(const LoggedError& error, const job::PlannedBuffer* buffer) {
  const std::string& heading = error.heading;
  if (error.is_race) return "a race in shared memory; a barrier may be missing";
  if (heading.starts_with("Uninitialized")) {
    if (buffer == nullptr) return "a read of memory that nothing has written";
    return fmt::format("a read of {0}, which nothing has written; if the caller clears it, give {0}={1}", buffer->name,
                       buffer->origin);
  }
  const std::vector<std::string_view> words = detail::split(heading, ' ');
  if (words.size() < 3 || words[0] != "Invalid" || !words[1].starts_with("__")) return heading;
  const std::string memory = fmt::format("{} memory", words[1].substr(2, words[1].size() - 4));
  const std::string_view access = words[2] == "atomic" ? "atomic access" : words[2];
  if (error.is_misaligned)
    return fmt::format("a misaligned {} in {}", access, buffer != nullptr ? buffer->name : memory);
  const char* const article = access.starts_with('a') ? "an" : "a";
  return buffer != nullptr ? fmt::format("{} {} outside {}", article, access, buffer->name)
                           : fmt::format("{} {} out of bounds in {}", article, access, memory);
}

/// Gives a place in one of the user's files the name that the user knows it by.
class UserFiles {
public:
  explicit UserFiles(const job::Job& job) {
    for (const job::Launch& launch : job.launches) {
      for (const std::filesystem::path& file : launch.build->image.origin().files)
        names_.emplace(detail::resolved(file), file.string());
    }
  }

  [[nodiscard]] bool rename(LoggedPlace& place) {
    const auto [known, is_new] = resolved_.try_emplace(place.file);
    if (is_new && !place.file.empty()) known->second = detail::resolved(place.file);
    const auto found = names_.find(known->second);
    if (found != names_.end()) place.file = found->second;
    return found != names_.end();
  }

private:
  std::map<std::filesystem::path, std::string> names_;
  std::map<std::string, std::filesystem::path> resolved_;
};

std::vector<LoggedPlace> places_of(const LoggedError& error, UserFiles& files) {
  std::vector<LoggedPlace> places;
  for (LoggedPlace place : error.places) {
    // An intrinsic's line is in the toolkit's header, and its caller's is the one to mend.
    if (files.rename(place) && !error.is_race) return {place};
    if (std::ranges::count(places, place) == 0) places.push_back(std::move(place));
  }
  if (!error.is_race) places.resize(1);
  std::ranges::sort(places, {}, [](const LoggedPlace& each) { return std::tie(each.file, each.line, each.access); });
  return places;
}

std::string kernel_of(const LoggedError& error, const job::Job& job) {
  if (job.launches.size() == 1) return job.name();
  std::vector<std::string> steps;
  const std::string& function = (error.is_race ? error.places.front() : error.places.back()).function;
  for (std::size_t step = 0; step < job.launches.size(); ++step) {
    const std::string& name = job.launches[step].kernel->name;
    if (detail::mentions(function.substr(0, function.find_first_of("<(")), name.substr(0, name.find('<'))))
      steps.push_back(job.step_name(step));
  }
  return steps.empty() ? function : detail::join(steps, " or ");
}

}  // namespace

std::vector<SanitizerFinding> findings_in(std::span<const LoggedError> errors, const std::string& tool,
                                          const job::Job& job, std::span<const std::uint64_t> addresses) {
  UserFiles files(job);
  std::vector<SanitizerFinding> findings;
  for (const LoggedError& error : errors) {
    const bool is_global = error.address && contains(error.heading, "__global__");
    const NearestBuffer near = is_global ? nearest_buffer(error.address.value_or(0), job, addresses) : NearestBuffer{};
    SanitizerFinding found{.tool = tool,
                           .what = kind_of(error, near.buffer),
                           .places = places_of(error, files),
                           .kernel = kernel_of(error, job),
                           .example = error.thread};
    if (near.buffer != nullptr) {
      found.buffer = near.buffer->name;
      found.example += " reached " + element_text(near);
    }
    const auto same = std::ranges::find_if(findings, [&](const SanitizerFinding& other) {
      return other.what == found.what && other.places == found.places && other.kernel == found.kernel;
    });
    ++(same != findings.end() ? *same : findings.emplace_back(std::move(found))).reports;
  }
  return findings;
}

}  // namespace cukload::cli
