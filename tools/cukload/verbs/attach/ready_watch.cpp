#include "verbs/attach/ready_watch.hpp"

#include "attach/journal_format.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace cukload::cli {

ReadyWatch::ReadyWatch(std::string text, int destination) : text_(std::move(text)), destination_(destination) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    detail::fail(ErrorCode::io, "can't make a pipe for the program's output: {}", detail::system_message(errno));
  own_end_ = detail::Descriptor(ends[0]);
  program_end_ = detail::Descriptor(ends[1]);
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);  // NOLINT(*-vararg)
}

attach::SearchedPipe ReadyWatch::as_seen_at(int stream) const {
  struct stat status{};
  ::fstat(own_end_.get(), &status);
  attach::SearchedPipe pipe{.inode = status.st_ino, .stream = stream, .path = {}};
  fmt::format("/proc/{}/fd/{}", ::getpid(), own_end_.get()).copy(pipe.path.data(), pipe.path.size() - 1);
  return pipe;
}

bool ReadyWatch::pass_on(std::optional<std::int64_t>& ready_ns) {
  if (!own_end_) return false;
  // The attached library waits for this read, so whatever it does next begins after this time.
  const std::int64_t now = attach::clock_ns();
  std::string part(std::size_t{1} << 16U, '\0');
  const ssize_t count = ::read(own_end_.get(), part.data(), part.size());
  if (count == 0) own_end_ = {};
  if (count <= 0) return false;
  part.resize(static_cast<std::size_t>(count));
  // If the reader has gone, the program gets its broken pipe.
  if (!detail::write_all(destination_, part)) {
    if (errno != EPIPE) write_error_ = errno;
    own_end_ = {};
  }
  if (ready_ns) return true;
  tail_ += part;
  if (detail::contains(tail_, text_)) ready_ns = now;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), text_.size()));
  return true;
}

}  // namespace cukload::cli
