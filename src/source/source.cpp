#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/phase_timer.hpp"

namespace cukload {

Source detail::make_source(std::string name, std::string_view bytes, Costs costs) {
  if (!is_text(bytes)) fail(ErrorCode::bad_image, "{} is not CUDA source: it holds binary data", name);
  SourceState state{.name = std::move(name), .code = decode_text(bytes), .costs = std::move(costs)};
  state.digest = sha256(sha256(state.code) + state.name);
  return Access::make<Source>(std::make_shared<const SourceState>(std::move(state)));
}

Source::Source(std::shared_ptr<const detail::SourceState> state) noexcept : state_(std::move(state)) {}

Source Source::file(const std::filesystem::path& path) {
  const detail::PhaseTimer timer(Phase::read);
  const std::string bytes = detail::read_file(path);
  Costs costs;
  detail::add_cost(costs, timer.stop());
  return detail::make_source(path.string(), bytes, std::move(costs));
}

Source Source::text(std::string name, std::string_view code) { return detail::make_source(std::move(name), code, {}); }

const std::string& Source::name() const noexcept { return state_->name; }
const std::string& Source::code() const noexcept { return state_->code; }
const Costs& Source::costs() const noexcept { return state_->costs; }

}  // namespace cukload
