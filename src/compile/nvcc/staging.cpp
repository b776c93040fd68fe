#include "compile/nvcc/staging.hpp"

#include "source/host_headers/host_flags.hpp"
#include "source/lexer.hpp"
#include "source/live_code.hpp"
#include "source/macros.hpp"
#include "source/snapshot.hpp"
#include "source/text_patterns.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The empty header that replaces a header which the user has left out.
constexpr std::string_view empty_header = "cukload_omitted.h";

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // A question mark could begin a trigraph.
    literal += byte < ' ' || c == '"' || c == '\\' || c == '?' ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  return literal + '"';
}

/// For line information, nvcc would take a relative name in a `#line` to be in its workspace.
std::string with_absolute_line_paths(std::string_view text) {
  std::error_code ignored;
  std::string folder = label_for((fs::current_path(ignored) / "").native());
  std::ranges::replace(folder, '\\', '_');
  std::string rooted;
  const char* copied = text.data();
  for (const Token& token : lex(text)) {
    const std::vector<Token> words = token.kind == TokenKind::directive ? lex_directive(token) : std::vector<Token>();
    if (words.size() != 3 || !words[0].is("line") || !words[2].text.starts_with('"') ||
        words[2].text.starts_with("\"/"))
      continue;
    const char* const name = words[2].text.data() + 1;
    rooted.append(std::exchange(copied, name), name) += folder;
  }
  return rooted.append(copied, std::to_address(text.end()));
}

/// The source's file name, with symbols replaced by `_`. nvcc replaces the same characters when it puts the name into
/// the symbols of unnamed namespaces.
std::string plain_name(const std::string& path) {
  constexpr std::size_t longest = 100;
  std::string stem = fs::path(path).stem().string().substr(0, longest);
  std::ranges::replace_if(stem, [](char c) { return !is_word(c) || !is_plain_word({&c, 1}); }, '_');
  return (stem.empty() ? "source" : stem) + ".cu";
}

/// The tree with plain names for its headers.
SourceTree with_plain_names(const SourceTree& tree) {
  SourceTree copy;
  for (const SourceFile& file : tree.files) {
    SourceFile& twin = copy.files.emplace_back(file);
    twin.label = fmt::format("./cukload_header_{}.h", copy.files.size() - 1);
  }
  return copy;
}

bool leaves_its_folder(const NamedText& header) { return header.name.starts_with('/') || contains(header.name, ".."); }

class WorkspaceWriter {
public:
  WorkspaceWriter(const SourceRequest& request, const HostEnvironment& host, const Workspace& workspace)
      : request_(request),
        options_(request.options),
        settings_(request.settings()),
        tree_(*request.unit.tree()),
        host_(host),
        workspace_(workspace) {}

  StagedSource run() && {
    staged_.file = plain_name(tree_.files.front().path);
    const std::string name = staged_.file;
    if (request_.has_headers_on_disk() || !write_snapshot()) link_source_folder();
    link_include_folders();
    fix_local_symbols(name);
    add_switches();
    add_flags();
    add_macros();
    return std::move(staged_);
  }

private:
  void add(std::initializer_list<std::string> words) { staged_.words.insert(staged_.words.end(), words); }

  std::string write(std::string name, const std::string& text) {
    workspace_.write(name, text);
    staged_.headers += text + '\n';
    return name;
  }

  std::string with_line_directive(const std::string& label, const std::string& text) {
    if (!options_.line_info && !options_.debug) return fmt::format("#line 1 {}\n{}", string_literal(label), text);
    // A debugger needs the path from the root.
    std::error_code ignored;
    std::string seen = label_for(fs::absolute(label.substr(label.starts_with("./") ? 2 : 0), ignored).native());
    std::ranges::replace(seen, '\\', '_');
    staged_.aliases.push_back({.printed = seen, .original = label});
    return fmt::format("#line 1 {}\n{}", string_literal(seen), with_absolute_line_paths(text));
  }

  SnapshotChanges changes(bool keeps_own_includes) {
    const auto substitute = [this](const Include& include, const std::string& name) -> std::optional<std::string> {
      const bool is_named = matches_any(options_.without_headers, name);
      if (include.is_probe || !is_named || host_.role(name) != HeaderRole::missing) return std::nullopt;
      workspace_.write(fmt::format("named/{}", empty_header), "");
      return std::string(empty_header);
    };
    return {.outside = substitute, .keeps_own_includes = keeps_own_includes};
  }

  bool write_snapshot() {
    const std::vector<NamedText> texts = snapshot(with_plain_names(tree_), changes(false));
    const auto named_by_macros = std::span(texts).subspan(tree_.files.size());
    if (std::ranges::any_of(named_by_macros, leaves_its_folder)) return false;
    staged_.code = with_line_directive(tree_.files.front().label, texts.front().text);
    const std::vector<Reach> reach = request_.compiled_text != nullptr ? LiveCode(tree_).reach() : std::vector<Reach>();
    for (std::size_t i = 1; i < tree_.files.size(); ++i) {
      const std::string text = with_line_directive(tree_.files[i].label, texts[i].text);
      workspace_.write("source/" + texts[i].name, text);
      if (!reach.empty() && reach[i] == Reach::included) staged_.headers += text + '\n';
    }
    for (const NamedText& header : named_by_macros) workspace_.write("named/" + header.name, header.text);
    if (!named_by_macros.empty()) add({"-Xcompiler", "-iquote,source"});
    if (!named_by_macros.empty() || !options_.without_headers.empty()) add({"-Inamed"});
    for (const std::size_t file : tree_.pre_included) add({"-include", "source/" + texts[file].name});
    staged_.file.insert(0, "source/");
    return true;
  }

  std::string link(const fs::path& folder) {
    std::string name = fmt::format("cukload_folder_{}", staged_.links.size());
    staged_.links.emplace(name, folder);
    workspace_.link(name, folder);
    // As the tree labels its headers.
    std::string meant = label_for((folder / "").native());
    if (!is_explicit_path(meant)) meant.insert(0, "./");
    staged_.aliases.push_back({.printed = name + '/', .original = std::move(meant)});
    return name;
  }

  /// Lets headers that nvcc reads from disk find the headers in memory.
  void write_memory_headers(std::span<const NamedText> texts) {
    if (texts.size() == tree_.files.size()) return;
    for (std::size_t i = 1; i < tree_.files.size(); ++i) {
      if (!tree_.files[i].name_in_memory.empty())
        write("named/" + texts[i].name, with_line_directive(tree_.files[i].label, texts[i].text));
    }
    for (const NamedText& header : texts.subspan(tree_.files.size())) {
      if (!leaves_its_folder(header)) workspace_.write("named/" + header.name, header.text);
    }
    add({"-Xcompiler", "-iquote,named", "-Inamed"});
  }

  void link_source_folder() {
    const SourceFile& source = tree_.files.front();
    const fs::path folder = fs::path(source.path).parent_path();
    const std::vector<NamedText> texts = snapshot(with_plain_names(tree_), changes(true));
    staged_.code = with_line_directive(source.label, texts.front().text);
    write_memory_headers(texts);
    // Nest the copy as deep as the real source, so that no "../x.h" can find another user's file above the workspace.
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(folder.empty() ? "." : folder, ignored);
    for (auto depth = std::distance(real.begin(), real.end()); depth >= 0; --depth) staged_.file.insert(0, "_/");
    add({"-Xcompiler", "-iquote," + link(folder)});
    if (!options_.without_headers.empty()) add({"-Inamed"});
    for (const std::size_t file : tree_.pre_included) {
      add({"-Xcompiler", "-iquote," + link("."), "-include",
           write(fmt::format("cukload_include_{}.h", file), texts[file].text)});
    }
  }

  /// The include folders are linked even with a snapshot, because the toolkit's and system's headers search them too.
  void link_include_folders() {
    for (const fs::path& folder : settings_.include_dirs) add({"-I" + link(folder)});
    for (const NamedText& header : request_.unit.library_headers()) {
      if (!leaves_its_folder(header)) workspace_.write(std::string(embedded_library_folder) + header.name, header.text);
    }
    if (!request_.unit.library_headers().empty()) add({"-I" + std::string(embedded_library_folder)});
    // With -isystem, nvcc would find the toolkit's own copy of some libraries first.
    for (const fs::path& folder : request_.toolkit.system_include_dirs) add({"-I" + link(folder)});
    for (const fs::path& folder : settings_.system_dirs) add({"-isystem", link(folder)});
    for (const auto& [variable, folders] :
         {std::pair{"CPATH", &settings_.cpath}, std::pair{"CPLUS_INCLUDE_PATH", &settings_.cplus_include_path}}) {
      std::vector<std::string> names;
      for (const fs::path& folder : *folders) names.push_back(link(folder));
      staged_.environment.push_back(names.empty() ? variable : fmt::format("{}={}", variable, join(names, ":")));
    }
  }

  /// Makes the symbols of unnamed namespaces reproducible. nvcc derives them from the source's path and its first
  /// external name, or else from the process ID, so each target of a fatbin would otherwise get different symbols.
  void fix_local_symbols(const std::string& name) {
    std::string digests;
    for (const SourceFile& file : tree_.files) digests += file.content->digest;
    add({"-Xcicc", fmt::format("--orig_src_path_name=/{}/{}", sha256(digests), name)});
    staged_.code.insert(0, "void __cukload_first_name() {}\n");
  }

  void add_switches() {
    const std::string standard(settings_.language_standard());
    if (!is_plain_word(standard)) {
      fail(ErrorCode::bad_option, "no C++ standard '{}'; write one like c++17", standard);
    }
    add({"-std=" + standard, "-Wno-deprecated-gpu-targets"});
    // Plain nvcc leaves GNU's extensions on, and its -std turns them off.
    if (settings_.standard.empty()) add({"-Xcompiler", "-std=gnu" + standard.substr(1)});
    if (options_.debug) add({"-G"});
    if (options_.line_info && !options_.debug) add({"-lineinfo"});
    if (options_.fast_math) add({"--use_fast_math"});
    if (options_.max_registers != 0) add({fmt::format("-maxrregcount={}", options_.max_registers)});
  }

  void add_flags() {
    const auto refuse = [](std::string_view flag) {
      fail(ErrorCode::bad_option, "can't give nvcc the flag '{}'; leave it out, or compile with NVRTC", flag);
    };
    const auto add_plain = [&](const std::string& word) {
      if (!std::ranges::all_of(split(word, ','), is_plain_word)) refuse(word);
      add({word});
    };
    if (!settings_.only_for_nvrtc.empty()) refuse(settings_.only_for_nvrtc);
    std::ranges::for_each(settings_.for_nvcc, add_plain);
    if (!settings_.ptxas_options.empty()) add_plain("-Xptxas=" + join(settings_.ptxas_options, ","));
    for (const std::string& flag : settings_.host_flags) {
      if (!flag.starts_with("-ccbin") && is_visible_to_source(flag)) add_plain("-Xcompiler=" + flag);
    }
  }

  /// A host option that the source can't notice stays ignored, since it may be meant for another machine's compiler.
  [[nodiscard]] bool is_visible_to_source(const std::string& flag) const {
    bool is_visible = false;
    const auto check = [&](std::string_view word) { is_visible = is_visible || may_change_macro(flag, word); };
    for (const SourceFile& file : tree_.files) for_each_word(file.text, check);
    for (const std::string& define : settings_.defines) for_each_word(define, check);
    return is_visible;
  }

  void add_macros() {
    // The blank line ends a value that ends with a backslash.
    const auto line_for = [](std::string directive) {
      std::ranges::replace_if(directive, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      return fmt::format("#line 1 \"<command line>\"\n{}\n\n", directive);
    };
    std::string early;
    std::string late;
    for (const std::string& name : settings_.undefines) early += line_for("#undef " + name);
    for (const std::string& define : settings_.defines)
      (configures_runtime(define) ? early : late) += line_for(define_directive(define));
    if (early.empty() && late.empty()) return;
    staged_.macro_words = {"-Xcompiler", "-imacros," + write("cukload_macros.h", early + late)};
    if (late.empty()) return;
    workspace_.write("cukload_early.h", early);
    workspace_.write("cukload_late.h", late);
    staged_.late_macro_words = {"-Xcompiler", "-imacros,cukload_early.h", "-include", "cukload_late.h"};
  }

  const SourceRequest& request_;
  const CompileOptions& options_;
  const CompileSettings& settings_;
  const SourceTree& tree_;
  const HostEnvironment& host_;
  const Workspace& workspace_;
  StagedSource staged_;
};

}  // namespace

StagedSource stage(const SourceRequest& request, const HostEnvironment& host, const Workspace& workspace) {
  return WorkspaceWriter(request, host, workspace).run();
}

}  // namespace cukload::detail
