#pragma once

// Thin wrappers for nvJitLink and ptxas. `Linker` interprets their results.

#include "compile/link/units.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

struct ToolRun {
  bool succeeded = false;  ///< The tool's own status, which its log may contradict.
  std::string output{};
  std::string log{};
  std::string refused{};  ///< The name of the unit that the tool rejected, if any.
};

class JitLink {
public:
  explicit JitLink(const std::filesystem::path& file);

  /// The output is PTX if the options hold `-ptx`. Throws `wrong_target` for an unknown architecture.
  [[nodiscard]] ToolRun run(std::span<const LinkUnit* const> units, const std::string& target,
                            std::vector<std::string> options) const;

  /// 13000 for 13.0.
  [[nodiscard]] int version() const noexcept;

private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

/// Assembles a whole program. Gives nothing if `ptxas` can't be run here, and throws `compiler_crashed` if it dies.
[[nodiscard]] std::optional<ToolRun> run_ptxas(const std::filesystem::path& ptxas, const LinkUnit& unit,
                                               const LinkJob& job);

}  // namespace cukload::detail
