#include "source/source_tree.hpp"

#include "source/embedding.hpp"
#include "source/host_headers/header_kinds.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <sys/stat.h>

#include <algorithm>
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

bool has_pragma_once(std::string_view text) {
  return std::ranges::any_of(lex(text), [](const Token& token) {
    if (token.kind != TokenKind::directive) return false;
    const std::vector<Token> words = lex_directive(token);
    return words.size() == 2 && words[0].is("pragma") && words[1].is("once");
  });
}

class IncludeScanner {
public:
  IncludeScanner(const Source& source, const IncludeSearch& search)
      : embedding_(Access::state(source)->embedding.get()),
        folder_of_labels_(folder_of_labels(search)),
        later_dirs_(search.toolkit_dirs) {
    tree_.command_line_macros = search.defines;
    later_dirs_.insert(later_dirs_.end(), search.system_dirs.begin(), search.system_dirs.end());
    for (const fs::path& folder : search.include_dirs) add_include_dir(folder, search.toolkit_dirs);
    add_hiding_headers(search);
    for (const std::string& define : search.defines) {
      const std::string& text = command_line_.emplace_back(define_directive(define));
      note_words(text);
      if (contains(text, "__has_include")) mark_untracked("-D" + define + " tests for a header");
      const Token directive = Lexer(text).next();
      note_definition(directive, lex_directive(directive));
    }
    if (embedding_ != nullptr) {
      add_embedded(0);
      for (const std::uint64_t index : embedding_->pre_included) add_pre_included(add_embedded(index));
    } else {
      add_file(source.name(), source.code());
    }
    if (!search.pre_includes.empty()) add_pre_includes(search.pre_includes);
  }

  SourceTree run() && {
    // A header that macros name may define more macros, which may name more headers.
    while (scanned_ < tree_.files.size()) {
      while (scanned_ < tree_.files.size()) scan(tree_.files[scanned_++]);
      for (std::size_t i = 0; i < scanned_; ++i) compute_includes(tree_.files[i]);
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
        mark_untracked(file->string() + " replaces one of the toolkit's headers");
    }
  }

  void add_hiding_headers(const IncludeSearch& search) {
    const auto all = std::back_inserter(tree_.hiding_headers);
    for (const fs::path& folder : search.include_dirs)
      std::ranges::move(hiding_headers(folder, search.toolkit_dirs), all);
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

  void add_file(std::string path, std::string text) {
    bytes_ += text.size();
    if (tree_.files.size() == SourceTree::max_files || bytes_ > SourceTree::max_bytes) {
      fail(ErrorCode::limit_exceeded, "with {}, the source and its headers pass the limit of {} files or {}", path,
           grouped(SourceTree::max_files), byte_size(SourceTree::max_bytes));
    }
    note_words(text);
    std::string label = label_for((folder_of_labels_ / path).native());
    tree_.files.push_back({.path = std::move(path), .label = std::move(label), .text = std::move(text)});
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
    add_file("./-include", std::move(text));
    add_pre_included(tree_.files.size() - 1);
  }

  /// Adds one of the embedding's files if it is new, and returns its index in the tree.
  std::size_t add_embedded(std::uint64_t index) {
    const auto [known, is_new] = by_embedded_index_.try_emplace(index, tree_.files.size());
    if (is_new) {
      const EmbeddedFile& file = embedding_->files[index];
      add_file(file.path, file.text);
      embedded_as_.emplace(&tree_.files.back(), &file);
    }
    return known->second;
  }

  void note_words(std::string_view text) {
    for (const std::string_view word : {"__FILE__", "__BASE_FILE__", "__builtin_FILE", "source_location"}) {
      tree_.names_its_paths = tree_.names_its_paths || contains(text, word);
    }
    for (const std::string_view word : {"__TIME__", "__DATE__", "__TIMESTAMP__"}) {
      tree_.names_the_time = tree_.names_the_time || contains(text, word);
    }
  }

  void note_definition(const Token& directive, std::span<const Token> words) {
    if (words.size() >= 2 && words[0].is("define")) definitions_[words[1].text].push_back(directive);
  }

  void scan(SourceFile& file) {
    if (contains(file.text, "%:include")) mark_untracked(file.label + " spells #include with a digraph");
    for_each_directive(file.text, [&](const Token& token, std::span<const Token> words) {
      if (!words[0].is("include") && std::string_view("include").starts_with(words[0].text))
        mark_untracked(fmt::format("{}:{} breaks the word include over two lines", file.label, token.line));
      if (words.size() < 2) return;
      note_definition(token, words);
      if (words[0].is("include")) {
        add_include(file, {.operand = spanning(words[1], words.back()), .line = token.line}, token);
      } else if (words[0].is("include_next") || words[0].is("import") || words[0].is("embed")) {
        mark_untracked(fmt::format("{}:{} has #{}", file.label, token.line, words[0].text));
        add_unusual_include(file, words, token);
      } else if (contains(token.text, "__has_include") || contains(token.text, "HAS_INCLUDE")) {
        add_probes(file, words, token);
      }
    });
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

  void add_probes(SourceFile& file, std::span<const Token> words, const Token& directive) {
    const bool is_definition = words[0].is("define");
    if (is_definition && words.back().is("__has_include"))
      mark_untracked(fmt::format("{}:{} renames __has_include", file.label, directive.line));
    for (std::size_t i = 2; i + 2 < words.size(); ++i) {
      // libcu++ wraps `__has_include` in its own macro.
      const std::string_view before = words[i - 1].text;
      if (!words[i].is("(") || !(before.starts_with("__has_include") || before == "_CCCL_HAS_INCLUDE")) continue;
      if (is_definition && i == 2) continue;  // This defines a fallback for compilers without `__has_include`.
      const std::size_t first = i + 1;
      for (int depth = 1; depth > 0 && ++i < words.size();) depth += int{words[i].is("(")} - int{words[i].is(")")};
      if (i == first) continue;
      const Include probe{.operand = spanning(words[first], words[i - 1]), .line = directive.line, .is_probe = true};
      if (before.ends_with("_next") || (is_definition && !parse_header_name(probe.operand))) {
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
    // An embedded file has no folder on disk, and its own headers come before any there.
    if (const auto embedded = embedded_as_.find(&includer); embedded != embedded_as_.end()) {
      const auto index = embedded->second->find(header);
      const auto file = index ? std::optional(add_embedded(*index)) : std::nullopt;
      tree_.lookups.push_back({.name = header.name, .file = file});
      if (file) return file;
    } else if (!header.is_angled || header.name.starts_with('/')) {
      if (const auto file = look(fs::path(includer.path).parent_path(), 0, header.name)) return file;
    }
    for (std::size_t i = 0; i < tree_.include_dirs.size(); ++i) {
      if (const auto file = look(tree_.include_dirs[i], i + 1, header.name)) return file;
    }
    return look_for_third_party(header.name);
  }

  /// Records only a successful lookup, so that the cache key doesn't depend on which of these folders exist.
  std::optional<std::size_t> look_for_third_party(const std::string& name) {
    if (name.starts_with('/') || later_dirs_.empty() || !is_third_party_header(name)) return std::nullopt;
    for (const fs::path& folder : later_dirs_) {
      if (const auto file = look(folder, tree_.include_dirs.size() + 1, name)) return file;
      tree_.lookups.pop_back();
    }
    return std::nullopt;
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
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    // A file that is reached by two paths must stay one file, for `#pragma once`. A symlink in another folder otherwise
    // counts as a new file, because its includes are resolved in that folder.
    struct stat folder{};
    ::stat(fs::path(path).parent_path().c_str(), &folder);
    const auto [known, is_new] =
        by_identity_.try_emplace({status.st_dev, status.st_ino}, Known{tree_.files.size(), folder.st_ino});
    if (!is_new && (known->second.folder == folder.st_ino || has_pragma_once(tree_.files[known->second.file].text))) {
      return known->second.file;
    }
    add_file(path, header_text(path));
    return tree_.files.size() - 1;
  }

  /// A header that can't be used is an error only if the preprocessor gets to it.
  static std::string header_text(const std::string& path) {
    try {
      const std::string bytes = read_file(path, SourceTree::max_bytes);
      return is_text(bytes) ? decode_text(bytes) : "#error this header is not text\n";
    } catch (const Error& error) {
      if (error.code() != ErrorCode::io) throw;
      const std::string_view message = error.what();
      return fmt::format("#error this header is unreadable{}\n", message.substr(message.rfind(':')));
    }
  }

  const Embedding* embedding_;
  fs::path folder_of_labels_;
  std::vector<fs::path> later_dirs_;
  std::map<std::uint64_t, std::size_t> by_embedded_index_;
  std::map<const SourceFile*, const EmbeddedFile*> embedded_as_;
  SourceTree tree_;
  std::size_t scanned_ = 0;
  std::size_t bytes_ = 0;
  std::deque<std::string> command_line_;
  Definitions definitions_;
  std::unordered_map<std::string, std::optional<std::size_t>> by_path_;
  struct Known {
    std::size_t file;
    ino_t folder;
  };
  std::map<std::pair<dev_t, ino_t>, Known> by_identity_;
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
