#include "compile/signatures/name_uses.hpp"
#include "job/capture/take_capture.hpp"
#include "options/spelling.hpp"
#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "verbs/attach/attached_program.hpp"
#include "verbs/attach/program_keeper.hpp"
#include "verbs/verbs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <map>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;
using attach::OfferAnswer;
using detail::fail;

bool is_kernel_named(const std::string& symbol, const std::string& typed) {
  const std::string name = job::readable_kernel(symbol);
  return symbol == typed || detail::mentions(name, typed) || without_spaces(name) == without_spaces(typed);
}

/// A capture that was killed while it wrote has left such a file.
bool is_unfinished(const fs::directory_entry& entry) { return detail::is_temporary_file(entry.path()); }

bool may_take_capture(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder, ignored) && (fs::exists(folder / job::capture_file_name) ||
                                               std::ranges::all_of(fs::directory_iterator(folder), is_unfinished));
}

void require_capture_folder(const fs::path& folder) {
  std::error_code ignored;
  const bool exists = fs::exists(fs::symlink_status(folder, ignored));
  if (exists && !may_take_capture(folder)) {
    fail(ErrorCode::bad_option, "-o {} is neither an empty folder nor an earlier capture; give another name",
         folder.string());
  }
  const fs::path written = exists ? folder : (fs::absolute(folder) / "").parent_path().parent_path();
  if (::access(written.c_str(), W_OK) != 0)
    fail(ErrorCode::io, "can't write {}: {}", folder.string(), detail::system_message(errno));
}

/// Returns the size of the file.
std::size_t save_capture(const job::Capture& capture, const fs::path& folder) {
  const std::string bytes = job::encode_capture(capture);
  const bool is_new = ::mkdir(folder.c_str(), S_IRWXU) == 0;
  try {
    // A file that is replaced would hand on its permissions.
    ::chmod((folder / job::capture_file_name).c_str(), S_IRUSR | S_IWUSR);
    detail::replace_file(folder / job::capture_file_name, bytes, S_IRUSR | S_IWUSR);
  } catch (const Error&) {
    if (is_new) ::rmdir(folder.c_str());
    throw;
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (is_unfinished(entry)) fs::remove(entry.path(), ignored);
  }
  return bytes.size();
}

/// Answers the program's offers, and saves the launch that was asked for.
class Capturer {
public:
  explicit Capturer(const ProgramOptions& options) : options_(options) {}

  void answer(detail::Channel channel) {
    const auto forever = [] { return true; };
    const auto message = channel.receive(forever);
    attach::LaunchOffer offer;
    if (!message || !detail::unpack(message->bytes, offer)) return;
    const OfferAnswer answer = answer_to(offer);
    if (!channel.send(detail::pack(answer), {}, forever) || answer != OfferAnswer::take) return;
    name_ = job::readable_kernel(offer.symbol);
    // The held launch may wait for another process, whose offers must be answered meanwhile.
    taking_ = std::async(std::launch::async, [this, symbol = offer.symbol, held = std::move(channel)]() mutable {
      take(detail::Channel(std::move(held)), symbol);
    });
  }

  /// Throws unless a launch was saved.
  void conclude(const AttachedRun& run, Json& document) {
    if (taking_.valid()) taking_.get();
    const std::string kernel = options_.kernel.value_or("");
    if (name_) {
      document.set("capture", std::move(saved_));
    } else if (run.has_lost_calls) {
      fail(ErrorCode::check_failed, "can't capture {}: some launches weren't seen, because {}", kernel,
           lost_calls_cause);
    } else if (in_graphs_ > 0) {
      fail(ErrorCode::check_failed,
           "can't capture {}: it was launched {} outside a graph, and {} into one, where it "
           "can't be captured. Turn the program's graphs off",
           kernel, detail::counted(seen_, "time"), detail::counted(in_graphs_, "time"));
    } else if (run.ending != 0) {
      fail(ErrorCode::check_failed, "can't capture {}: the program {}, having launched it {}", kernel,
           ending_text(run.ending), detail::counted(seen_, "time"));
    } else if (seen_ > 0) {
      fail(ErrorCode::not_found, "{} was launched only {}; give a smaller --skip", kernel,
           detail::counted(seen_, "time"));
    } else {
      fail(ErrorCode::not_found, "no kernel '{}' was launched; without -k and -o, 'cukload capture' lists the kernels",
           kernel);
    }
  }

private:
  /// The program goes on when the channel closes.
  void take(const detail::Channel& channel, const std::string& symbol) {
    try {
      const std::scoped_lock may_run_nvdisasm(reaping_mutex());
      const job::Capture capture = job::take_capture(channel, symbol);
      describe(capture, save_capture(capture, options_.folder.value_or("")));
    } catch (const Error& error) {
      print_diagnostic("note", "the launch wasn't captured, and is no longer held");
      fail(error.code() == ErrorCode::io ? ErrorCode::io : ErrorCode::check_failed, "can't capture {}: {}",
           shortened(name_.value_or("")), error.what());
    }
  }

  OfferAnswer answer_to(const attach::LaunchOffer& offer) {
    if (name_ || !is_kernel_named(offer.symbol, options_.kernel.value_or(""))) return OfferAnswer::never_again;
    if (offer.is_recording_graph) {
      ++in_graphs_;
      return OfferAnswer::not_this_time;
    }
    return seen_++ < options_.skip ? OfferAnswer::not_this_time : OfferAnswer::take;
  }

  void describe(const job::Capture& capture, std::size_t file_bytes) {
    const std::string folder = options_.folder.value_or("").string();
    const std::string name = name_.value_or("");
    saved_.set("folder", folder).set("name", name).set("symbol", capture.symbol).set("module", capture.library);
    saved_.set("arch", capture.arch).set("memory_bytes", capture.memory_bytes()).set("file_bytes", file_bytes);
    saved_.set("changes_memory", capture.changes_anything()).set("notes", capture.notes);
    print_diagnostic(
        "note", fmt::format("captured {} into {}: {} in {}, stored as {}", shortened(name), folder,
                            detail::byte_size(capture.memory_bytes()),
                            detail::counted(capture.allocations.size(), "allocation"), detail::byte_size(file_bytes)));
    for (const std::string& note : capture.notes) print_diagnostic("note", note);
    if (!capture.changes_anything())
      print_diagnostic("warning",
                       "that launch changed no memory, so a replay can't be checked; choose another with --skip");
  }

  const ProgramOptions& options_;
  std::uint64_t seen_ = 0;
  std::uint64_t in_graphs_ = 0;
  std::optional<std::string> name_;
  Json saved_;
  std::future<void> taking_;
};

/// One for each symbol and module, in the order of their first launches.
std::vector<job::StartupKernel> launched_kernels(const AttachedRun& run) {
  std::vector<job::StartupKernel> kernels;
  std::map<std::string, std::size_t> places;
  for (const job::ProcessAccount& process : run.processes) {
    for (const job::StartupKernel& kernel : process.kernels) {
      const auto [place, is_new] = places.try_emplace(kernel.symbol + ' ' + kernel.module, kernels.size());
      if (is_new) kernels.push_back(kernel);
      if (!is_new) kernels[place->second].launches += kernel.launches;
    }
  }
  return kernels;
}

void list_kernels(std::span<const job::StartupKernel> kernels) {
  print_section(detail::counted(kernels.size(), "kernel"));
  TableRows rows{{"launches", "from", "name"}};
  for (const job::StartupKernel& kernel : kernels)
    rows.push_back({detail::grouped(kernel.launches), fs::path(kernel.module).filename(), shortened(kernel.name)});
  if (!kernels.empty()) print(table(rows));
}

}  // namespace

void capture(const Options& options, Json& document, int& ending) {
  const ProgramOptions& program = options.program;
  if (program.folder) require_capture_folder(*program.folder);
  if (!options.json) print_results_to_stderr();
  Capturer capturer(program);
  const AttachedRun run =
      program.kernel ? run_attached(options, [&](detail::Channel channel) { capturer.answer(std::move(channel)); })
                     : run_attached(options);
  ending = run.ending;
  const std::vector<job::StartupKernel> kernels = launched_kernels(run);
  document.set("kernels", Json::array_of(kernels, [](const job::StartupKernel& kernel) -> Json {
                 return Json()
                     .set("name", kernel.name)
                     .set("symbol", kernel.symbol)
                     .set("module", kernel.module)
                     .set("launches", kernel.launches);
               }));
  document.set("unseen", blind_spots(run));
  if (!program.kernel && !options.json) list_kernels(kernels);
  if (!program.kernel || kernels.empty()) {
    for (const std::string& sentence : blind_spots(run)) print_diagnostic("note", sentence);
  }
  if (!program.kernel) return;
  capturer.conclude(run, document);
  const auto matches = std::ranges::count_if(
      kernels, [&](const job::StartupKernel& each) { return is_kernel_named(each.symbol, *program.kernel); });
  if (matches > 1)
    print_diagnostic("warning", fmt::format("{} kernels match '{}'; to choose another, give more of its name or --skip",
                                            matches, *program.kernel));
}

}  // namespace cukload::cli
