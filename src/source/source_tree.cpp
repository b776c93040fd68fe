#include "source/source_tree.hpp"

#include "source/embedding.hpp"
#include "source/host_headers/header_kinds.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// A file that `folder` and `toolkit` both have at the same place below them.
std::optional<fs::path> common_file(const fs::path& folder, const fs::path& toolkit) {
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    const fs::path twin = toolkit / entry->path().filename();
    const fs::file_status status = fs::status(twin, ignored);
    if (fs::is_regular_file(status) && !fs::equivalent(twin, entry->path(), ignored)) return entry->path();
    if (!fs::is_directory(status) || fs::equivalent(twin, entry->path(), ignored)) continue;
    if (auto file = common_file(entry->path(), twin)) return file;
  }
  return std::nullopt;
}

/// For line information, NVRTC puts the current folder before a relative label, even if that spoils the PTX.
fs::path folder_of_labels(const IncludeSearch& search) {
  std::error_code ignored;
  const fs::path current = search.has_line_info ? fs::current_path(ignored) : fs::path();
  return contains(current.native(), "\"") ? current : fs::path();
}

/// The text from one token to the end of another.
std::string_view spanning(const Token& first, const Token& last) { return {first.text.begin(), last.text.end()}; }

/// libcu++ wraps `__has_include` in its own macro.
bool is_built_in_probe(std::string_view word) {
  return word.starts_with("__has_include") || word == "_CCCL_HAS_INCLUDE";
}

class IncludeScanner {
public:
  IncludeScanner(const Source& source, const IncludeSearch& search)
      : embedding_(Access::state(source)->embedding.get()),
        folder_of_labels_(folder_of_labels(search)),
        later_dirs_(search.toolkit_dirs),
        toolkit_dirs_(std::span(search.toolkit_dirs).subspan(search.own_library_dirs)),
        files_(search.files != nullptr ? *search.files : own_files_) {
    for (const Header& header : search.headers) {
      if (header.name.empty()) fail(ErrorCode::bad_option, "a header in memory needs a name to be included by");
      in_memory_[fs::path(header.name).lexically_normal()] = {.bytes = header.text};
    }
    tree_.command_line_macros = search.defines;
    later_dirs_.insert(later_dirs_.end(), search.system_dirs.begin(), search.system_dirs.end());
    for (const fs::path& folder : search.include_dirs) add_include_dir(folder, search.toolkit_dirs);
    add_hiding_headers(search);
    for (const std::string& define : search.defines) {
      const SourceText& line =
          *command_line_.emplace_back(std::make_shared<const SourceText>(define_directive(define)));
      note_words(line);
      if (contains(line.text, "__has_include")) mark_untracked("-D" + define + " tests for a header");
    }
    if (embedding_ != nullptr) {
      add_embedded(0);
      for (const std::uint64_t index : embedding_->pre_included) add_pre_included(add_embedded(index));
    } else {
      add_file(source.name(), std::make_shared<const SourceText>(source.code()));
    }
    if (!search.pre_includes.empty()) add_pre_includes(search.pre_includes);
    // The toolkit's headers may include one of these in place of the system's.
    for (const auto& [name, header] : in_memory_) {
      if (!is_third_party_header(name)) look_in_memory(name);
    }
  }

  SourceTree run() && {
    // A header that macros name may define more macros, which may name more headers.
    while (scanned_ < tree_.files.size()) {
      while (scanned_ < tree_.files.size()) scan(tree_.files[scanned_++]);
      add_wrapped_probes();
      for (std::size_t i = 0; i < scanned_; ++i) compute_includes(tree_.files[i]);
      if (tree_.untracked_because.empty()) continue;
      // The compiler may include any header in memory, and can't find one that the tree lacks.
      for (const auto& [name, header] : in_memory_) look_in_memory(name);
    }
    return std::move(tree_);
  }

private:
  void mark_untracked(std::string reason) {
    if (tree_.untracked_because.empty()) tree_.untracked_because = std::move(reason);
  }

  void add_include_dir(const fs::path& folder, const std::vector<fs::path>& toolkit_dirs) {
    std::error_code ignored;
    if (std::ranges::any_of(toolkit_dirs, [&](const fs::path& own) { return fs::equivalent(folder, own, ignored); }))
      return;
    tree_.include_dirs.push_back(folder);
    for (const fs::path& own : toolkit_dirs) {
      // The toolkit's headers would include this file, and they aren't scanned.
      if (const auto file = common_file(folder, own))
        mark_untracked(file->string() +
                       " replaces one of the toolkit's headers, and its folder isn't a system include folder");
    }
  }

  void add_hiding_headers(const IncludeSearch& search) {
    const auto all = std::back_inserter(tree_.hiding_headers);
    for (const fs::path& folder : search.include_dirs)
      std::ranges::move(hiding_headers(folder, search.toolkit_dirs), all);
    for (const fs::path& folder : std::span(search.toolkit_dirs).first(search.own_library_dirs))
      std::ranges::move(hiding_headers(folder, toolkit_dirs_), all);
    for (const fs::path& folder : search.system_dirs) {
      std::vector<HidingHeader> headers = hiding_headers(folder, search.toolkit_dirs);
      // nvcc searches the toolkit's main folder before this one.
      std::erase_if(headers, [&](const HidingHeader& header) {
        std::error_code ignored;
        return std::ranges::any_of(search.toolkit_dirs,
                                   [&](const fs::path& own) { return fs::exists(own / header.name, ignored); });
      });
      std::ranges::move(headers, all);
      std::ranges::move(hiding_libraries(folder, search.toolkit_dirs), all);
    }
  }

  void add_file(std::string path, SharedSourceText content) {
    const std::string_view text = content->text;
    bytes_ += text.size();
    if (tree_.files.size() == SourceTree::max_files || bytes_ > SourceTree::max_bytes) {
      fail(ErrorCode::limit_exceeded, "with {}, the source and its headers pass the limit of {} files or {}", path,
           grouped(SourceTree::max_files), byte_size(SourceTree::max_bytes));
    }
    note_words(*content);
    std::string label = label_for((folder_of_labels_ / path).native());
    tree_.files.push_back(
        {.path = std::move(path), .label = std::move(label), .content = std::move(content), .text = text});
  }

  void add_pre_included(std::size_t file) {
    tree_.pre_included.push_back(file);
    tree_.lookups.push_back({.name = "list of -include", .file = file});
  }

  /// As under nvcc, each is looked for in the current folder first.
  void add_pre_includes(const std::vector<std::string>& headers) {
    std::string text;
    for (const std::string& header : headers) {
      if (header.find_first_of("\"\n") != std::string::npos)
        fail(ErrorCode::bad_option, "no #include can spell the path {}", header);
      text += fmt::format("#include \"{}\"\n", header);
    }
    add_file("./-include", std::make_shared<const SourceText>(std::move(text)));
    add_pre_included(tree_.files.size() - 1);
  }

  /// Adds one of the embedding's files if it is new, and returns its index in the tree.
  std::size_t add_embedded(std::uint64_t index) {
    const auto [known, is_new] = by_embedded_index_.try_emplace(index, tree_.files.size());
    if (is_new) {
      const EmbeddedFile& file = embedding_->files[index];
      add_file(file.path, files_.scanned(file.path, file.text));
      embedded_as_.emplace(&tree_.files.back(), &file);
    }
    return known->second;
  }

  void note_words(const SourceText& content) {
    tree_.names_its_paths = tree_.names_its_paths || content.names_its_path;
    tree_.names_the_time = tree_.names_the_time || content.names_the_time;
    for (const auto& [macro, directive] : content.definitions) definitions_[macro].push_back(directive);
  }

  void scan(SourceFile& file) {
    if (file.content->has_digraph_include) mark_untracked(file.label + " spells #include with a digraph");
    for (const auto& [token, words] : file.content->directives) {
      if (!words[0].is("include") && std::string_view("include").starts_with(words[0].text))
        mark_untracked(fmt::format("{}:{} breaks the word include over two lines", file.label, token.line));
      if (words.size() < 2) continue;

      if (words[0].is("include")) {
        add_include(file, {.operand = spanning(words[1], words.back()), .line = token.line}, token);
      } else if (words[0].is("include_next") || words[0].is("import") || words[0].is("embed")) {
        mark_untracked(fmt::format("{}:{} has #{}", file.label, token.line, words[0].text));
        add_unusual_include(file, words, token);
      } else {
        add_probes(file, words, token, is_built_in_probe);
      }
    }
  }

  /// Handles `#include_next`, `#import` and `#embed`. The compiler resolves these itself, but the header still joins
  /// the tree, because a build system must watch it and its content must be scanned.
  void add_unusual_include(SourceFile& file, std::span<const Token> words, const Token& directive) {
    const std::string_view operand = spanning(words[1], words.back());
    const auto header = parse_header_name(operand);
    if (!header) return;
    IncludeTarget target{.header = *header};
    bool is_past_own = false;
    for (std::size_t i = 0; i < tree_.include_dirs.size(); ++i) {
      const auto found = look(tree_.include_dirs[i], i + 1, header->name);
      const bool is_own = found && &tree_.files[*found] == &file;
      if (is_own && !std::exchange(is_past_own, true)) target.file.reset();
      if (!is_own && !target.file) target.file = found;
    }
    if (words[0].is("include_next"))
      file.includes.push_back({.operand = operand, .line = directive.line, .targets = {std::move(target)}});
  }

  /// Finds the uses of each macro like `#define HAS(x) __has_include(x)`, which may be in any file.
  void add_wrapped_probes() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t wrapper = 0; wrapper < wrappers_.size(); ++wrapper) {
      const std::string_view name = wrappers_[wrapper].name;
      while (wrappers_[wrapper].files_searched < scanned_) {
        SourceFile& file = tree_.files[wrappers_[wrapper].files_searched++];
        if (!contains(file.text, name)) continue;
        for_each_directive(file.text, [&](const Token& whole, const std::vector<Token>& words) {
          if (words.size() > 1) add_probes(file, words, whole, [&](std::string_view word) { return word == name; });
        });
        std::ranges::sort(file.includes, std::less(), [](const Include& include) { return include.operand.data(); });
      }
    }
  }

  void add_wrapper(std::string_view name) {
    if (!is_built_in_probe(name) && std::ranges::count(wrappers_, name, &ProbeWrapper::name) == 0)
      wrappers_.push_back({.name = name});
  }

  void add_probes(SourceFile& file, std::span<const Token> words, const Token& directive,
                  const std::function<bool(std::string_view)>& is_probe) {
    const bool is_definition = words[0].is("define");
    if (is_definition && words.size() > 2 && is_probe(words.back().text))
      mark_untracked(fmt::format("{}:{} renames __has_include", file.label, directive.line));
    for (std::size_t i = 2; i + 2 < words.size(); ++i) {
      const std::string_view before = words[i - 1].text;
      if (!words[i].is("(") || !is_probe(before)) continue;
      if (is_definition && i == 2) continue;  // This defines a fallback for compilers without `__has_include`.
      const std::size_t first = i + 1;
      for (int depth = 1; depth > 0 && ++i < words.size();) depth += int{words[i].is("(")} - int{words[i].is(")")};
      if (i == first) continue;
      const Include probe{.operand = spanning(words[first], words[i - 1]), .line = directive.line, .is_probe = true};
      const bool passes_parameter =
          is_definition && words.size() == 9 && words[2].is("(") && words[3].text == probe.operand;
      if (passes_parameter && !before.ends_with("_next")) {
        add_wrapper(words[1].text);
      } else if (before.ends_with("_next") || (is_definition && !parse_header_name(probe.operand))) {
        mark_untracked(fmt::format("{}:{} tests for a header that can't be worked out", file.label, directive.line));
      } else {
        add_include(file, probe, directive);
      }
    }
  }

  void add_include(SourceFile& file, Include include, const Token& directive) {
    // A header's name is not made of tokens: `<a//b.h>` holds no comment.
    const std::string_view rest(include.operand.begin(), directive.text.end());
    if (const auto header = parse_header_name(rest)) {
      include.operand = rest.substr(0, header->name.size() + 2);
      include.targets.push_back({.header = *header, .file = resolve(file, *header)});
    } else {
      include.is_computed = true;
    }
    file.includes.push_back(std::move(include));
  }

  void compute_includes(SourceFile& file) {
    for (Include& include : file.includes) {
      if (!include.is_computed) continue;
      const auto headers = possible_headers(include.operand, definitions_);
      if (!headers)
        mark_untracked(fmt::format("{}:{} names a header that can't be worked out", file.label, include.line));
      include.targets.clear();
      for (const HeaderName& header : headers.value_or(std::vector<HeaderName>())) {
        include.targets.push_back({.header = header, .file = resolve(file, header)});
      }
    }
  }

  std::optional<std::size_t> resolve(const SourceFile& includer, const HeaderName& header) {
    if (!in_memory_.empty()) {
      const fs::path beside = header.is_angled ? fs::path() : fs::path(includer.name_in_memory).parent_path();
      for (const fs::path& name : {beside / header.name, fs::path(header.name)}) {
        if (const auto file = look_in_memory(name.lexically_normal())) return file;
      }
    }
    // An embedded file has no folder on disk, and its own headers come before any there.
    if (const auto embedded = embedded_as_.find(&includer); embedded != embedded_as_.end()) {
      const auto index = embedded->second->find(header);
      const auto file = index ? std::optional(add_embedded(*index)) : std::nullopt;
      tree_.lookups.push_back({.name = header.name, .file = file});
      if (file) return file;
    } else if ((!header.is_angled && includer.name_in_memory.empty()) || header.name.starts_with('/')) {
      if (const auto file = look(fs::path(includer.path).parent_path(), 0, header.name)) return file;
    }
    for (std::size_t i = 0; i < tree_.include_dirs.size(); ++i) {
      if (const auto file = look(tree_.include_dirs[i], i + 1, header.name)) return file;
    }
    return look_for_third_party(header.name);
  }

  /// Records only a successful lookup, so that the cache key doesn't depend on the headers that go unused.
  std::optional<std::size_t> look_in_memory(const std::string& name) {
    const auto found = in_memory_.find(name);
    if (found == in_memory_.end()) return std::nullopt;
    MemoryHeader& header = found->second;
    if (!header.file) {
      const std::string path = std::string(memory_folder) + name;
      header.file = tree_.files.size();
      add_file(path, files_.scanned(path, header.bytes));
      tree_.files.back().name_in_memory = name;
    }
    tree_.lookups.push_back({.name = name + " in memory", .file = header.file});
    return header.file;
  }

  /// Records only a successful lookup, so that the cache key doesn't depend on which of these folders exist.
  std::optional<std::size_t> look_for_third_party(const std::string& name) {
    if (name.starts_with('/') || later_dirs_.empty() || !(is_third_party_header(name) || only_looks_like_toolkit(name)))
      return std::nullopt;
    for (const fs::path& folder : later_dirs_) {
      if (const auto file = look(folder, tree_.include_dirs.size() + 1, name)) return file;
      tree_.lookups.pop_back();
    }
    return std::nullopt;
  }

  /// Whether a header with a name like the toolkit's belongs neither to the toolkit nor to a copy of CCCL.
  [[nodiscard]] bool only_looks_like_toolkit(const std::string& name) const {
    if (later_dirs_.size() == toolkit_dirs_.size() || !has_toolkit_name(name)) return false;
    const auto any_has = [](std::span<const fs::path> folders, std::string_view file) {
      std::error_code ignored;
      return std::ranges::any_of(folders, [&](const fs::path& folder) { return fs::exists(folder / file, ignored); });
    };
    if (any_has(toolkit_dirs_, name)) return false;
    return std::ranges::none_of(later_dirs_, [&](const fs::path& folder) {
      const bool is_toolkit = std::ranges::count(toolkit_dirs_, folder) > 0;
      return !is_toolkit && any_has({&folder, 1}, name) && holds_cccl_library_of(folder, name);
    });
  }

  std::optional<std::size_t> look(const fs::path& folder, std::size_t number, const std::string& name) {
    std::string path = folder / name;
    if (!is_explicit_path(path)) path.insert(0, "./");
    // Even a repeated lookup is recorded, since two folders that are the same now may differ in a later run.
    const auto [known, is_new] = by_path_.try_emplace(path);
    if (is_new) known->second = read(path);
    tree_.lookups.push_back({.name = name, .folder = number, .file = known->second});
    return known->second;
  }

  std::optional<std::size_t> read(const std::string& path) {
    const std::optional<HeaderFiles::HeaderFile> file = files_.find(path, SourceTree::max_bytes);
    if (!file) return std::nullopt;

    // A file that is reached by two paths must stay one file, for `#pragma once`. A symlink in another folder otherwise
    // counts as a new file, because its includes are resolved in that folder.
    const auto [known, is_new] = by_identity_.try_emplace(file->identity, tree_.files.size());
    if (is_new) {
      add_file(path, file->content);
      return known->second;
    }
    const SourceFile& first = tree_.files[known->second];
    std::error_code ignored;
    if (first.content->has_pragma_once ||
        fs::equivalent(fs::path(path).parent_path(), fs::path(first.path).parent_path(), ignored))
      return known->second;
    // Later steps tell files apart by the addresses of their texts.
    add_file(path, std::make_shared<const SourceText>(file->content->text));
    return tree_.files.size() - 1;
  }

  struct MemoryHeader {
    std::string_view bytes{};
    std::optional<std::size_t> file{};
  };

  struct ProbeWrapper {
    std::string_view name{};
    std::size_t files_searched = 0;
  };

  const Embedding* embedding_;
  fs::path folder_of_labels_;
  std::vector<fs::path> later_dirs_;
  std::span<const fs::path> toolkit_dirs_;  // Without the application's own libraries.
  HeaderFiles own_files_;
  HeaderFiles& files_;
  std::map<std::string, MemoryHeader> in_memory_;
  std::map<std::uint64_t, std::size_t> by_embedded_index_;
  std::map<const SourceFile*, const EmbeddedFile*> embedded_as_;
  SourceTree tree_;
  std::size_t scanned_ = 0;
  std::size_t bytes_ = 0;
  std::vector<SharedSourceText> command_line_;
  Definitions definitions_;
  std::vector<ProbeWrapper> wrappers_;
  std::unordered_map<std::string, std::optional<std::size_t>> by_path_;
  std::map<HeaderFiles::Identity, std::size_t> by_identity_;
};

}  // namespace

std::string label_for(std::string_view path) {
  std::string label;
  for (const char c : printable(one_line(path))) label += c == '"' ? "\\x22" : std::string_view(&c, 1);
  return label;
}

SourceTree scan_includes(const Source& source, const IncludeSearch& search) {
  return IncludeScanner(source, search).run();
}

}  // namespace cukload::detail
