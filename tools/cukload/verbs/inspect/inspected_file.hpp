#pragma once

#include <cukload/binary.hpp>
#include <cukload/compile.hpp>

#include "compile/signatures/struct_layouts.hpp"
#include "job/build/kernel_file.hpp"
#include "options/options.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

/// A file of any kind as members with kernels, narrowed by `-k` and `--arch`. Source is compiled, and PTX assembled.
class InspectedFile {
public:
  /// `options` must outlive it. Throws `not_found` if a filter leaves nothing.
  InspectedFile(const std::string& file, const Options& options);

  [[nodiscard]] const Options& options() const noexcept { return options_; }
  [[nodiscard]] const job::KernelFile& input() const noexcept { return input_; }
  /// The file itself, or what it was compiled or linked to.
  [[nodiscard]] const Binary& binary() const noexcept { return binary_; }
  /// The members that the filters leave.
  [[nodiscard]] const std::vector<std::size_t>& chosen() const noexcept { return chosen_; }
  [[nodiscard]] std::vector<std::string> targets() const;

  /// "kernels/vadd.cu, compiled for sm_90" or "libk.so, shared library".
  [[nodiscard]] std::string description() const;
  [[nodiscard]] const CompileOptions& compile_options() const noexcept { return compile_; }
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<std::string> templates() const;
  /// Whether the file is PTX whose kernels are given as they were assembled.
  [[nodiscard]] bool is_assembled() const noexcept { return built_ && is_bare_ptx(); }

  using MemberCallback = std::function<void(std::size_t member, MemberContents contents)>;
  /// Gives each member's globals, and the kernels that `-k` leaves, in order.
  void read(std::span<const std::size_t> members, const MemberCallback& take) const;
  [[nodiscard]] bool has_machine_code(std::size_t member) const;
  /// For a member that `has_machine_code`.
  [[nodiscard]] Image machine_code(std::size_t member, bool relocatable) const;
  /// The PTX that goes with a member. PTX that is itself a chosen member is returned for another member only with
  /// `even_chosen`.
  [[nodiscard]] std::optional<Image> ptx(std::size_t member, bool even_chosen) const;
  /// The struct that a parameter of a source's kernel is or points to. Null for any other.
  [[nodiscard]] const detail::Layout* struct_of(const KernelInfo& kernel, std::size_t param);
  /// Compiles source again with line information. Returns false if the code already has it, or the file isn't source.
  bool add_line_information();

  /// Records something that the output lacks, with the reason. Repeats are ignored.
  void leave_out(const std::string& what);
  [[nodiscard]] const std::vector<std::string>& left_out() const noexcept { return left_out_; }

private:
  [[nodiscard]] bool is_bare_ptx() const noexcept { return input_.is_ptx() && links_.empty(); }
  [[nodiscard]] Binary build();
  void assemble();
  void choose_targets();
  /// Narrows the members to the MODULE of `NAME@MODULE`, and returns NAME.
  [[nodiscard]] std::string choose_module(const std::string& typed);
  void choose_kernels(const std::string& typed);

  const Options& options_;
  job::KernelFile input_;
  std::vector<std::filesystem::path> links_;
  std::vector<std::string> left_out_;
  std::optional<Compiler> compiler_;
  CompileOptions compile_;
  std::optional<Image> built_;
  std::optional<Image> with_lines_;
  std::optional<detail::StructLayouts> layouts_;
  Binary binary_;
  std::vector<std::size_t> chosen_;
  std::optional<std::set<std::string>> symbols_;
};

}  // namespace cukload::cli
