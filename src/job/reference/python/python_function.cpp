#include "job/reference/python/python_function.hpp"

#include "job/reference/python/function_inputs.hpp"
#include "job/reference/python/python_process.hpp"
#include "measure/sampling.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>

namespace cukload::job {
namespace {

namespace fs = std::filesystem;
using Message = nlohmann::json;

/// A request, and the arrays that follow it.
struct FunctionCall {
  Message request{};
  std::vector<std::string_view> arrays{};
  std::deque<Array> widened{};
};

std::string text_of_message(const Message& message) {
  return message.dump(-1, ' ', true, Message::error_handler_t::replace);
}

/// JSON can't hold an infinity, so a number goes as text.
Message number_message(detail::Number number) {
  if (number.type == Scalar::boolean) return {{"value", number.bits != 0}};
  if (detail::is_floating(number.type)) return {{"float", fmt::format("{}", to_double(number))}};
  return {{"int", to_string(number)}};
}

Message add_array(InputArray array, bool is_tensor, FunctionCall& call) {
  const bool numpy_lacks_type =
      array.type == Scalar::bf16 || array.type == Scalar::f8e4m3 || array.type == Scalar::f8e5m2;
  if (numpy_lacks_type && !is_tensor) {
    array.bytes = call.widened.emplace_back(converted(Array::from_bytes(array.type, array.bytes), Scalar::f32)).bytes();
    array.type = Scalar::f32;
  }
  call.arrays.push_back(detail::as_text(array.bytes));
  return {{"type", to_string(array.type)}, {"shape", array.shape}, {"is_tensor", is_tensor}};
}

Message add_input(const FunctionInput& input, bool is_tensor, FunctionCall& call) {
  if (const auto* array = std::get_if<InputArray>(&input)) return add_array(*array, is_tensor, call);
  if (const auto* number = std::get_if<detail::Number>(&input)) return number_message(*number);
  if (const auto* text = std::get_if<std::string>(&input)) return {{"value", *text}};
  return {{"value", nullptr}};
}

[[noreturn]] void fail_no_input(const Job& job, const std::string& name) {
  const std::vector<std::string> names = input_names(job);
  detail::fail(ErrorCode::bad_argument, "the function takes {}, but {} has no such input; it has {}", name, job.name(),
               names.empty() ? "none" : detail::join(names, ", "));
}

}  // namespace

struct PythonFunction::State {
  struct KeptResult {
    std::string name{};
    Scalar type = Scalar::none;
    Shape shape{};
    std::string bytes{};

    static auto fields(auto& self) { return std::tie(self.name, self.type, self.shape, self.bytes); }
  };

  struct KeptResults {
    std::string inputs_digest{};
    std::vector<KeptResult> results{};

    static auto fields(auto& self) { return std::tie(self.inputs_digest, self.results); }
  };

  fs::path file;
  std::string name;
  int device;
  fs::path kept_in;
  std::optional<PythonProcess> process{};
  std::optional<Message> parameters{};
  std::map<fs::path, std::string> statuses{};  // Of the files that the process has read.
  KeptResults kept{};

  /// As reference_server.py writes it.
  static std::string status_of(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {}", status.st_ino, status.st_size,
                       std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec);
  }

  void start() {
    parameters.reset();
    kept = {};
    statuses = {{file, status_of(file)}};
    process.emplace(file, name, device);
  }

  PythonProcess& running() {
    const auto has_changed = [](const auto& loaded) { return status_of(loaded.first) != loaded.second; };
    if (!process || !process->is_running() || std::ranges::any_of(statuses, has_changed)) start();
    return *process;  // NOLINT(bugprone-unchecked-optional-access): `start` sets it.
  }

  Message receive(const PythonProcess& from) {
    Message reply = Message::parse(from.receive());
    std::erase_if(statuses, [&](const auto& known) { return known.first != file; });
    for (const Message& read : reply.at("files")) {
      // A name that isn't UTF-8 comes as bytes.
      const auto bytes = read.at(0).get<std::vector<unsigned char>>();
      const fs::path path = std::string(bytes.begin(), bytes.end());
      std::error_code ignored;
      if (!fs::equivalent(path, file, ignored) && !fs::is_directory(path, ignored)) statuses.emplace(path, read.at(1));
    }
    if (!reply.contains("error")) return reply;
    process.reset();  // After a CUDA error, the process is of no more use.
    throw Error(reply.at("is_missing") ? ErrorCode::not_found : ErrorCode::io, reply.at("error"));
  }

  FunctionCall prepare(const Job& job) {
    const PythonProcess& python = running();
    if (!parameters) parameters = receive(python).at("parameters");
    FunctionCall call{.request = {{"inputs", Message::array()}}};
    for (const Message& parameter : *parameters) {
      const std::string own_name = parameter.at("name");
      const std::optional<FunctionInput> input = find_input(job, own_name);
      if (!input && parameter.at("has_default")) continue;
      if (!input) fail_no_input(job, own_name);
      call.request["inputs"].emplace_back(add_input(*input, parameter.at("is_tensor"), call))["name"] = own_name;
    }
    return call;
  }

  /// `read` takes the reply, and the arrays that follow it.
  void ask(const FunctionCall& call, const std::function<void(const Message&, const PythonProcess&)>& read) {
    try {
      if (!process) detail::fail(ErrorCode::io, "python3 has ended");
      process->send(text_of_message(call.request));
      for (const std::string_view array : call.arrays) process->send(array);
      const PythonProcess& python = *process;
      read(receive(python), python);
    } catch (const Error& error) {
      detail::fail(error.code(), "in the reference {}:{}: {}", file.string(), name, error.what());
    }
  }
};

PythonFunction::PythonFunction(fs::path file, std::string name, int device, fs::path kept_in)
    : state_(new State{
          .file = std::move(file), .name = std::move(name), .device = device, .kept_in = std::move(kept_in)}) {
  state_->start();
}

PythonFunction::~PythonFunction() = default;

std::string PythonFunction::label() const { return state_->file.string() + ':' + state_->name; }

std::vector<fs::path> PythonFunction::files() const {
  std::vector<fs::path> paths;
  paths.reserve(state_->statuses.size());
  for (const auto& [path, status] : state_->statuses) paths.push_back(path);
  return paths;
}

void PythonFunction::require_inputs(const Job& job) { static_cast<void>(state_->prepare(job)); }

std::vector<std::pair<std::string, Array>> PythonFunction::call(const Job& job) {
  const FunctionCall call = state_->prepare(job);
  std::string digest = text_of_message(call.request);
  for (const std::string_view array : call.arrays) digest += detail::sha256(array);
  State::KeptResults& kept = state_->kept;
  const fs::path& kept_in = state_->kept_in;
  if (fs::exists(kept_in) && !detail::unpack(detail::read_file(kept_in, max_array_bytes()), kept)) kept = {};

  if (kept.inputs_digest != digest) {
    kept = {};
    state_->ask(call, [&](const Message& reply, const PythonProcess& python) {
      for (const Message& result : reply.at("results")) {
        kept.results.push_back({.name = result.at("name"),
                                .type = detail::parse_scalar(result.at("type").get<std::string>()).value_or(Scalar::u8),
                                .shape = result.at("shape"),
                                .bytes = python.receive()});
      }
    });
    kept.inputs_digest = digest;
    if (!kept_in.empty()) detail::write_file(kept_in, detail::pack(kept));
  }
  std::vector<std::pair<std::string, Array>> results;
  for (const State::KeptResult& result : kept.results) {
    Array data = Array::uninitialized(result.type, result.shape);
    std::ranges::copy(std::as_bytes(std::span(result.bytes)).first(data.bytes().size()), data.bytes().begin());
    results.emplace_back(result.name, std::move(data));
  }
  return results;
}

Timing PythonFunction::time(const Job& job, const BenchSpec& spec) {
  FunctionCall call = state_->prepare(job);
  call.request["timing"] = {{"max_seconds", spec.max_seconds}, {"cold_cache", !spec.warm_cache}};
  Timing timing;
  state_->ask(call, [&](const Message& reply, const PythonProcess& /*python*/) {
    reply.at("samples_us").get_to(timing.samples_us);
  });
  if (timing.samples_us.empty()) return timing;
  timing.us = distribution(timing.samples_us);
  timing.stable = detail::is_precise(timing.us, TimingOptions{}.precision);
  return timing;
}

}  // namespace cukload::job
