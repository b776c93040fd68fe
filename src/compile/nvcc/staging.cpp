#include "compile/nvcc/staging.hpp"

#include "source/snapshot.hpp"
#include "support/fail.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

// NVRTC's options by name, with no dashes or value. Anything else could make nvcc run a program or write a file.
constexpr auto shared_flags = std::to_array<std::string_view>({"std",
                                                               "fmad",
                                                               "ftz",
                                                               "prec-div",
                                                               "prec-sqrt",
                                                               "use_fast_math",
                                                               "extra-device-vectorization",
                                                               "maxrregcount",
                                                               "G",
                                                               "device-debug",
                                                               "lineinfo",
                                                               "generate-line-info",
                                                               "dopt",
                                                               "restrict",
                                                               "Ofc",
                                                               "Ofast-compile",
                                                               "split-compile",
                                                               "w",
                                                               "disable-warnings",
                                                               "diag-error",
                                                               "diag-suppress",
                                                               "diag-warn",
                                                               "err-no",
                                                               "display-error-number",
                                                               "no-err-no",
                                                               "no-display-error-number",
                                                               "Werror",
                                                               "Wreorder",
                                                               "optimization-info",
                                                               "opt-info",
                                                               "rdc",
                                                               "relocatable-device-code",
                                                               "ewp",
                                                               "extensible-whole-program",
                                                               "jtd",
                                                               "jump-table-density",
                                                               "frandom-seed",
                                                               "device-stack-protector",
                                                               "Xptxas",
                                                               "ptxas-options"});
constexpr auto needless_flags = std::to_array<std::string_view>(
    {"default-device", "device-as-default-execution-space", "device-int128", "device-float128", "minimal", "pch",
     "builtin-move-forward", "builtin-initializer-list", "no-source-include", "no-cache", "modify-stack-limit",
     "expt-relaxed-constexpr", "extended-lambda"});

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // A question mark could begin a trigraph.
    literal += byte < ' ' || c == '"' || c == '\\' || c == '?' ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  return literal + '"';
}

/// The name goes into the symbols of unnamed namespaces, where nvcc replaces the same characters.
std::string plain_name(const std::string& path) {
  constexpr std::size_t longest = 100;
  std::string stem = fs::path(path).stem().string().substr(0, longest);
  std::ranges::replace_if(stem, [](char c) { return !is_word(c) || !is_plain_word({&c, 1}); }, '_');
  return (stem.empty() ? "source" : stem) + ".cu";
}

/// The tree with plain names for its headers.
SourceTree renamed(const SourceTree& tree) {
  SourceTree copy;
  for (const SourceFile& file : tree.files) {
    SourceFile& twin = copy.files.emplace_back(file);
    twin.label = fmt::format("./cukload_header_{}.h", copy.files.size() - 1);
    for (Include& include : twin.includes) {
      const auto offset = static_cast<std::size_t>(include.operand.data() - file.text.data());
      include.operand = std::string_view(twin.text).substr(offset, include.operand.size());
    }
  }
  return copy;
}

bool leaves_its_folder(const NamedText& header) { return header.name.starts_with('/') || contains(header.name, ".."); }

class Stager {
public:
  Stager(const SourceRequest& request, const Workspace& workspace)
      : request_(request), options_(request.options), tree_(*request.unit.tree()), workspace_(workspace) {}

  Staged run() && {
    staged_.file = plain_name(tree_.files.front().path);
    const std::string name = staged_.file;
    if (!request_.unit.untracked_because().empty() || !write_snapshot()) link_folders();
    fix_local_symbols(name);
    add_switches();
    for (const std::string& define : options_.defines) add_macro(define, true);
    for (std::span rest(options_.flags); !rest.empty();) add_flag(rest);
    if (!early_.empty()) add({"-Xcompiler", "-imacros," + write("cukload_early.h", early_)});
    if (!prelude_.empty()) add({"-include", write("cukload_prelude.h", prelude_)});
    return std::move(staged_);
  }

private:
  void add(std::initializer_list<std::string> words) { staged_.words.insert(staged_.words.end(), words); }

  std::string write(std::string name, const std::string& text) {
    workspace_.write(name, text);
    staged_.headers += text + '\n';
    return name;
  }

  std::string with_place(const std::string& label, const std::string& text) {
    std::string seen = label;
    if (options_.line_info || options_.debug) {
      // A debugger needs the path from the root.
      std::error_code ignored;
      seen = label_for(fs::absolute(label.substr(label.starts_with("./") ? 2 : 0), ignored).native());
      std::ranges::replace(seen, '\\', '_');
      staged_.aliases.push_back({.seen = seen, .meant = label});
    }
    return fmt::format("#line 1 {}\n{}", string_literal(seen), text);
  }

  bool write_snapshot() {
    const std::vector<NamedText> texts = snapshot(renamed(tree_));
    const auto named_by_macros = std::span(texts).subspan(tree_.files.size());
    if (std::ranges::any_of(named_by_macros, leaves_its_folder)) return false;
    staged_.code = with_place(tree_.files.front().label, texts.front().text);
    for (std::size_t i = 1; i < tree_.files.size(); ++i) {
      write("source/" + texts[i].name, with_place(tree_.files[i].label, texts[i].text));
    }
    for (const NamedText& header : named_by_macros) workspace_.write("named/" + header.name, header.text);
    if (!named_by_macros.empty()) add({"-Inamed", "-Xcompiler", "-iquote,source"});
    staged_.file.insert(0, "source/");
    return true;
  }

  std::string link(const fs::path& folder) {
    std::string name = fmt::format("cukload_folder_{}", links_++);
    workspace_.link(name, folder);
    // As the tree labels its headers.
    std::string meant = label_for((folder / "").native());
    if (!meant.starts_with('/') && !meant.starts_with("./") && !meant.starts_with("../")) meant.insert(0, "./");
    staged_.aliases.push_back({.seen = name + '/', .meant = std::move(meant)});
    return name;
  }

  void link_folders() {
    const SourceFile& source = tree_.files.front();
    const fs::path folder = fs::path(source.path).parent_path();
    staged_.code = with_place(source.label, source.text);
    // The source lies as deep as the real one, so that no "../x.h" finds a stranger's file above the workspace.
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(folder.empty() ? "." : folder, ignored);
    for (auto depth = std::distance(real.begin(), real.end()); depth >= 0; --depth) staged_.file.insert(0, "_/");
    add({"-Xcompiler", "-iquote," + link(folder)});
    for (const fs::path& include : options_.include_dirs) add({"-I" + link(include)});
  }

  /// The symbols of unnamed namespaces come from the source's path and its first external name, or with none from
  /// the process's number. Left so, each target of a fatbin would have other symbols.
  void fix_local_symbols(const std::string& name) {
    std::string digests;
    for (const SourceFile& file : tree_.files) digests += sha256(file.text);
    add({"-Xcicc", fmt::format("--orig_src_path_name=/{}/{}", sha256(digests), name)});
    staged_.code.insert(0, "void __cukload_first_name() {}\n");
  }

  void add_switches() {
    const std::string standard = language_standard(options_);
    if (!is_plain_word(standard)) {
      fail(ErrorCode::bad_option, "no C++ standard '{}'; write one like c++17", standard);
    }
    add({"-std=" + standard, "--expt-relaxed-constexpr", "--extended-lambda", "-Wno-deprecated-gpu-targets"});
    if (options_.debug) add({"-G"});
    if (options_.line_info && !options_.debug) add({"-lineinfo"});
    if (options_.fast_math) add({"--use_fast_math"});
    if (options_.max_registers != 0) add({fmt::format("-maxrregcount={}", options_.max_registers)});
  }

  /// Macros that configure the runtime's headers come before those. The rest come after, where `-DT=float` can't
  /// break them.
  void add_macro(std::string text, bool is_defined) {
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    const bool configures = text.starts_with('_') || text.starts_with("CUDA") || text.starts_with("NDEBUG");
    // The blank line ends a value that ends with a backslash.
    (configures ? early_ : prelude_) +=
        fmt::format("#line 1 \"<command line>\"\n{}\n\n", is_defined ? define_directive(text) : "#undef " + text);
  }

  void add_pre_include(const std::string& header) {
    if (header.find_first_of("\"\n") != std::string::npos) {
      fail(ErrorCode::bad_option, "no #include can spell the path {}", header);
    }
    add({"-Xcompiler", "-iquote," + link(".")});
    prelude_ += fmt::format("#include \"{}\"\n", header);
  }

  /// Takes one flag, and its value, off the front.
  void add_flag(std::span<const std::string>& rest) {
    const auto take = [&] { return std::string(trim(std::exchange(rest, rest.subspan(1)).front())); };
    const std::string flag = take();
    const bool is_letter = flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I");
    const std::size_t end = is_letter ? 2 : std::min(flag.find_first_of("= "), flag.size());
    const std::size_t start = std::min(flag.find_first_not_of('-'), end);
    const std::string name = flag.substr(start, end - start);
    std::string value(trim(std::string_view(flag).substr(is_letter ? end : std::min(end + 1, flag.size()))));
    const bool takes_any_next = name == "Xptxas" || name == "ptxas-options";
    if (value.empty() && !rest.empty() && (takes_any_next || !rest.front().starts_with('-'))) value = take();

    if (name == "D" || name == "define-macro") {
      add_macro(value, true);
    } else if (name == "U" || name == "undefine-macro") {
      add_macro(value, false);
    } else if (name == "I" || name == "include-path") {
      add({"-I" + link(value)});
    } else if (name == "include" || name == "pre-include") {
      add_pre_include(value);
    } else if (start > 0 && is_among(shared_flags, name) && std::ranges::all_of(split(value, ','), is_plain_word)) {
      add({flag.substr(0, end) + (value.empty() ? "" : '=' + value)});
    } else if (!is_among(needless_flags, name)) {
      fail(ErrorCode::bad_option, "can't give nvcc the flag '{}'; leave it out, or compile with NVRTC", flag);
    }
  }

  const SourceRequest& request_;
  const CompileOptions& options_;
  const SourceTree& tree_;
  const Workspace& workspace_;
  Staged staged_;
  std::string early_;
  std::string prelude_;
  int links_ = 0;
};

}  // namespace

Staged stage(const SourceRequest& request, const Workspace& workspace) { return Stager(request, workspace).run(); }

}  // namespace cukload::detail
