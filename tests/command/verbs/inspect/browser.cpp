#include "command/verbs/inspect/browser.hpp"

#include "support/os/process.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace cukload::test {
namespace {

using nlohmann::json;

constexpr int patience_ms = 120'000;

std::string literal(const std::string& text) { return json(text).dump(); }

/// Sets `found` to the element, and `x` and `y` to a point just inside its left edge.
std::string locate(const std::string& selector) {
  return "const found = document.querySelector(" + literal(selector) +
         "), box = found.getBoundingClientRect(), x = box.left + 3, y = box.top + box.height / 2;";
}

}  // namespace

std::optional<std::string> find_chromium() {
  for (const char* name : {"chromium", "chromium-headless-shell", "google-chrome"}) {
    if (detail::run_process({.words = {"env", name, "--version"}}).status == 0) return name;
  }
  return std::nullopt;
}

Browser::Browser(const std::string& program) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("no socket pair");
  channel_ = detail::Descriptor(ends[0]);
  {
    const detail::Descriptor theirs(ends[1]);
    const detail::Descriptor log(::open((scratch_ / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    // The protocol runs on descriptors 3 and 4. Chromium's sandbox can't start as root or in most containers.
    process_ = detail::start_process(
        {.words = {"sh", "-c", R"(exec "$@" 3<&0 4>&0 0</dev/null)", "sh", program, "--headless",
                   "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                   "--no-first-run", "--disable-background-networking", "--disable-component-update",
                   "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=" + (scratch_ / "profile").string(), "about:blank"},
         .environment = {"HOME=" + scratch_.path().string(), "TMPDIR=" + scratch_.path().string()}},
        {.in = theirs.get(), .err = log.get()}, detail::ProcessGroup::own);
  }
  const json tab = call("Target.createTarget", {{"url", "about:blank"}});
  session_ = call("Target.attachToTarget", {{"targetId", tab.at("targetId")}, {"flatten", true}}).at("sessionId");
  call("Page.enable", json::object());
  call("Runtime.enable", json::object());
  call("Emulation.setDeviceMetricsOverride",
       {{"width", 1366}, {"height", 768}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

Browser::~Browser() {
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    pollfd ready{.fd = channel_.get(), .events = POLLIN, .revents = 0};
    const ssize_t count = poll(&ready, 1, patience_ms) > 0 ? recv(ready.fd, buffer.data(), buffer.size(), 0) : 0;
    if (count <= 0) throw std::runtime_error("Chromium didn't answer: " + detail::read_file(scratch_ / "log"));
    unread_.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const std::size_t end = unread_.find('\0');
  json message = json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  const std::string event = message.value("method", "");
  if (event == "Runtime.exceptionThrown") throw std::runtime_error(message.dump());
  if (event == "Page.loadEventFired") loaded_ = true;
  return message;
}

json Browser::call(const std::string& method, json params) {
  json request{{"id", ++calls_}, {"method", method}, {"params", std::move(params)}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = request.dump() + '\0';
  send(channel_.get(), text.data(), text.size(), MSG_NOSIGNAL);  // A failure shows as a missing answer.
  json answer = receive();
  while (answer.value("id", 0) != calls_) answer = receive();
  if (!answer.contains("result") || answer["result"].contains("exceptionDetails")) {
    throw std::runtime_error(request.dump() + " gave " + answer.dump());
  }
  return answer["result"];
}

void Browser::open(std::string_view html) {
  // Away from the panes, or the new page would open with a line under the pointer.
  call("Input.dispatchMouseEvent", {{"type", "mouseMoved"}, {"x", 0}, {"y", 0}});
  const std::string url = "file://" + scratch_.write(std::to_string(calls_) + ".html", html).string();
  loaded_ = false;
  call("Page.navigate", {{"url", url}});
  while (!loaded_) receive();
}

std::string Browser::evaluate(const std::string& expression) {
  // Two frames first, so that the page has caught up with input and has drawn what scrolled into view.
  const std::string script =
      "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))).then(() => String(" +
      expression + "))";
  return call("Runtime.evaluate", {{"expression", script}, {"awaitPromise", true}}).at("result").at("value");
}

std::string Browser::texts(const std::string& selector) {
  return evaluate("[...document.querySelectorAll(" + literal(selector) + ")].map((e) => e.textContent).join('|')");
}

bool Browser::shows(const std::string& selector) {
  return evaluate("(() => {" + locate(selector) + "return found.contains(document.elementFromPoint(x, y))})()") ==
         "true";
}

void Browser::mouse(const std::string& selector, std::initializer_list<const char*> events) {
  evaluate("document.querySelector(" + literal(selector) + ").scrollIntoView({block: 'center'})");
  const json point = json::parse(evaluate("(() => {" + locate(selector) + "return JSON.stringify({x, y})})()"));
  for (const std::string_view event : events) {
    json params = point;
    params["type"] = event;
    if (event != "mouseMoved") params.update({{"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", params);
  }
}

void Browser::hover(const std::string& selector) { mouse(selector, {"mouseMoved"}); }

void Browser::click(const std::string& selector) { mouse(selector, {"mouseMoved", "mousePressed", "mouseReleased"}); }

void Browser::press(const std::string& key) {
  for (const char* event : {"keyDown", "keyUp"}) call("Input.dispatchKeyEvent", {{"type", event}, {"key", key}});
}

}  // namespace cukload::test
