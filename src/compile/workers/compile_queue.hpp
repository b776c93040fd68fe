#pragma once

#include <cukload/pending_image.hpp>

#include "support/stop.hpp"

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace cukload::detail {

class QueuedCompile;

/// Runs compiles in order, a few at a time, on threads that exist only while there is work.
class CompileQueue : public std::enable_shared_from_this<CompileQueue> {
public:
  using Work = std::function<Image(Stop& stop)>;

  /// 0 allows a thread for each core.
  explicit CompileQueue(int most_threads);

  /// `name` identifies the work in messages.
  [[nodiscard]] PendingImage submit(std::string name, Work work);

private:
  void drain();

  unsigned most_threads_;
  std::mutex mutex_;
  int process_ = 0;
  unsigned threads_ = 0;
  std::deque<std::shared_ptr<QueuedCompile>> waiting_;
};

}  // namespace cukload::detail
