#include "image/binary/read_members.hpp"

#include "support/os/threads.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

constexpr std::size_t most_threads = 8;
constexpr std::size_t most_bytes = std::size_t{128} << 20U;
constexpr std::size_t most_ahead = 96;
/// Reading fewer bytes than this takes less time than starting a thread.
constexpr std::size_t bytes_per_thread = std::size_t{1} << 20U;

std::size_t budgeted_bytes(const Binary& binary, std::size_t member) {
  return member < binary.members().size() ? std::min(binary.members()[member].bytes, most_bytes) : 0;
}

class MemberReaders {
public:
  MemberReaders(const Binary& binary, std::span<const std::size_t> members, std::size_t threads)
      : binary_(binary), members_(members) {
    threads_.reserve(threads);
    while (threads_.size() < threads && start_thread()) {
    }
  }
  MemberReaders(const MemberReaders&) = delete;
  MemberReaders(MemberReaders&&) = delete;
  MemberReaders& operator=(const MemberReaders&) = delete;
  MemberReaders& operator=(MemberReaders&&) = delete;

  ~MemberReaders() {
    const std::scoped_lock lock(mutex_);
    started_ = members_.size();
    changed_.notify_all();
  }

  MemberContents next() {
    if (threads_.empty()) return binary_.contents(members_[taken_++]);
    std::unique_lock lock(mutex_);
    MemberResult& result = results_[taken_ % most_ahead];
    changed_.wait(lock, [&] { return result.is_ready; });
    MemberResult taken = std::exchange(result, {});
    ++taken_;
    changed_.notify_all();
    if (taken.failure) std::rethrow_exception(taken.failure);
    return std::move(taken.contents);
  }

private:
  struct MemberResult {
    MemberContents contents{};
    std::exception_ptr failure{};
    bool is_ready = false;
  };

  /// Returns false at the process's limit on threads. The threads that did start then do all the work.
  bool start_thread() {
    try {
      threads_.emplace_back([this] { work(); });
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  [[nodiscard]] bool has_room() const {
    return started_ < taken_ + most_ahead && bytes_ + budgeted_bytes(binary_, members_[started_]) <= most_bytes;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return started_ == members_.size() || has_room(); });
      if (started_ == members_.size()) return;
      const std::size_t turn = started_++;
      const std::size_t bytes = budgeted_bytes(binary_, members_[turn]);
      bytes_ += bytes;
      lock.unlock();
      MemberResult result{.is_ready = true};
      try {
        result.contents = binary_.contents(members_[turn]);
      } catch (...) {
        result.failure = std::current_exception();
      }
      lock.lock();
      bytes_ -= bytes;
      results_[turn % most_ahead] = std::move(result);
      changed_.notify_all();
    }
  }

  const Binary& binary_;
  std::span<const std::size_t> members_;
  std::mutex mutex_;  // Guards the counts and the results.
  std::condition_variable changed_;
  std::size_t started_ = 0;
  std::size_t taken_ = 0;
  std::size_t bytes_ = 0;
  std::vector<MemberResult> results_{most_ahead};
  // Declared last, so that the threads are joined before the other members are destroyed.
  std::vector<std::jthread> threads_;
};

}  // namespace

void read_members(const Binary& binary, std::span<const std::size_t> members,
                  const std::function<void(std::size_t member, MemberContents contents)>& take) {
  std::size_t total = 0;
  for (const std::size_t member : members) total += budgeted_bytes(binary, member);
  const std::size_t threads =
      std::min({most_threads, std::size_t{usable_cores()}, members.size(), total / bytes_per_thread});
  MemberReaders readers(binary, members, threads > 1 ? threads : 0);
  for (const std::size_t member : members) take(member, readers.next());
}

}  // namespace cukload::detail
