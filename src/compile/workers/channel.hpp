#pragma once

#include "support/os/file.hpp"

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::detail {

struct ChannelMessage {
  std::string bytes{};
  std::vector<Descriptor> files{};
};

/// One end of a local socket that carries whole messages, and open files with them. It raises no SIGPIPE.
class Channel {
public:
  /// Called every `Stop::poll_ms` during a wait. Returning false ends the wait.
  using KeepWaiting = std::function<bool()>;

  static constexpr std::size_t max_files = 2;

  explicit Channel(Descriptor socket) noexcept : socket_(std::move(socket)) {}

  /// Two connected sockets. Throws `unavailable` if the system has none to give.
  [[nodiscard]] static std::pair<Descriptor, Descriptor> make_sockets();

  /// False if the other end has closed, or `keep_waiting` returned false.
  [[nodiscard]] bool send(std::string_view bytes, std::span<const int> files, const KeepWaiting& keep_waiting) const;

  /// Nothing if the other end has closed, `keep_waiting` returned false, or the message is longer than `limit`.
  [[nodiscard]] std::optional<ChannelMessage> receive(
      const KeepWaiting& keep_waiting, std::size_t limit = std::numeric_limits<std::size_t>::max()) const;

private:
  [[nodiscard]] bool wait_for(short event, const KeepWaiting& keep_waiting) const;
  [[nodiscard]] bool write(std::string_view bytes, std::span<const int> files, const KeepWaiting& keep_waiting) const;
  [[nodiscard]] bool read(std::span<char> bytes, std::vector<Descriptor>& files, const KeepWaiting& keep_waiting) const;

  Descriptor socket_;
};

}  // namespace cukload::detail
