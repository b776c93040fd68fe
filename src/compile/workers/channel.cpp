#include "compile/workers/channel.hpp"

#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/stop.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace cukload::detail {
namespace {

/// A piece of a message, with room for the files that travel beside it.
struct SocketChunk {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(Channel::max_files * sizeof(int))> control{};
  iovec piece{};

  msghdr header(std::size_t control_bytes) {
    msghdr result{};
    result.msg_iov = &piece;
    result.msg_iovlen = 1;
    result.msg_control = control.data();
    result.msg_controllen = control_bytes;
    return result;
  }
};

bool should_wait(int error_number) { return error_number == EAGAIN || error_number == EINTR; }

/// In a program that has closed its standard output, a socket with that number would get whatever it prints.
Descriptor above_standard_streams(Descriptor socket) {
  if (socket.get() > STDERR_FILENO) return socket;
  return Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace

std::pair<Descriptor, Descriptor> Channel::make_sockets() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    std::pair sockets{above_standard_streams(Descriptor(ends[0])), above_standard_streams(Descriptor(ends[1]))};
    if (sockets.first && sockets.second) return sockets;
  }
  fail(ErrorCode::unavailable, "can't make a socket for a worker: {}", system_message(errno));
}

bool Channel::send(std::string_view bytes, std::span<const int> files, const KeepWaiting& keep_waiting) const {
  return write(pack(std::uint64_t{bytes.size()}), files, keep_waiting) && write(bytes, {}, keep_waiting);
}

std::optional<ChannelMessage> Channel::receive(const KeepWaiting& keep_waiting, std::size_t limit) const {
  ChannelMessage message;
  std::array<char, sizeof(std::uint64_t)> length{};
  std::uint64_t size = 0;
  if (!read(length, message.files, keep_waiting) || !unpack({length.data(), length.size()}, size) || size > limit) {
    return std::nullopt;
  }
  message.bytes.resize(size);
  if (!read(message.bytes, message.files, keep_waiting)) return std::nullopt;
  return message;
}

bool Channel::wait_for(short event, const KeepWaiting& keep_waiting) const {
  pollfd watched{.fd = socket_.get(), .events = event, .revents = 0};
  while (::poll(&watched, 1, Stop::poll_ms) <= 0) {
    // Poll once more, for data that the other end sent just before it died.
    if (!keep_waiting()) return ::poll(&watched, 1, 0) > 0;
  }
  return true;
}

bool Channel::write(std::string_view bytes, std::span<const int> files, const KeepWaiting& keep_waiting) const {
  while (!bytes.empty()) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): sendmsg only reads it.
    SocketChunk chunk{.piece = {.iov_base = const_cast<char*>(bytes.data()), .iov_len = bytes.size()}};
    const msghdr header = chunk.header(files.empty() ? 0 : CMSG_SPACE(files.size_bytes()));
    if (cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      rights->cmsg_len = CMSG_LEN(files.size_bytes());
      std::memcpy(CMSG_DATA(rights), files.data(), files.size_bytes());
    }
    const ssize_t sent = ::sendmsg(socket_.get(), &header, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
      files = {};
    } else if (!should_wait(errno) || !wait_for(POLLOUT, keep_waiting)) {
      return false;
    }
  }
  return true;
}

bool Channel::read(std::span<char> bytes, std::vector<Descriptor>& files, const KeepWaiting& keep_waiting) const {
  while (!bytes.empty()) {
    SocketChunk chunk{.piece = {.iov_base = bytes.data(), .iov_len = bytes.size()}};
    msghdr header = chunk.header(chunk.control.size());
    const ssize_t got = ::recvmsg(socket_.get(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (got < 0 && should_wait(errno) && wait_for(POLLIN, keep_waiting)) continue;
    if (got <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(got));
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header); rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
      std::vector<int> numbers((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
      std::memcpy(numbers.data(), CMSG_DATA(rights), numbers.size() * sizeof(int));
      for (const int number : numbers) files.emplace_back(number);
    }
  }
  return true;
}

}  // namespace cukload::detail
