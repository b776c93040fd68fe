#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/inspect/diff.hpp"
#include "verbs/inspect/extract.hpp"
#include "verbs/inspect/fail_on_checks.hpp"
#include "verbs/inspect/overview_text.hpp"
#include "verbs/inspect/page/page.hpp"
#include "verbs/inspect/report_json.hpp"
#include "verbs/shared/session.hpp"
#include "verbs/verbs.hpp"

#include <csignal>

namespace cukload::cli {
namespace {

using detail::fail;

void check_page(const InspectedFile& inspected, const KernelAnalyzer& analyzer) {
  if (analyzer.is_small()) return;
  fail(ErrorCode::bad_option, "--html takes at most {} kernels, counted for each target; narrow {} with -k and --arch",
       KernelAnalyzer::most_analysed, inspected.input().name());
}

void begin_json(const InspectedFile& inspected, const KernelAnalyzer& analyzer, Json& document) {
  document.set("file", inspected.input().name()).set("kind", inspected.input().kind()).set_origin(inspected.origin());
  document.set("targets", inspected.targets())
      .set("templates", inspected.templates())
      .set("warnings", inspected.warnings());
  document.begin_array("members");
  for (const std::size_t member : inspected.chosen())
    document.print_item(member_json(inspected, member), !analyzer.is_small());
  document.begin_array("kernels");
}

/// Takes the kernels one at a time, and produces the text, JSON, diff and HTML page.
class InspectPrinter {
public:
  InspectPrinter(InspectedFile& inspected, const KernelAnalyzer& analyzer, Json& document)
      : inspected_(inspected),
        analyzer_(analyzer),
        document_(document),
        inspect_options_(inspected.options().inspect),
        sources_(inspected.input(), inspected.options().settings.build, inspected.compile_options()) {
    if (inspected.options().json) {
      begin_json(inspected, analyzer, document);
    } else {
      print_compiler_warnings(inspected.warnings());
      if (!inspect_options_.diff) overview_.emplace(inspected, analyzer, sources_);
    }
  }

  void add(const KernelFinding& finding) {
    has_ptx_ = has_ptx_ || !finding.ptx.empty();
    has_sass_ = has_sass_ || !finding.sass.instructions.empty();
    has_kernels_ = true;
    if (overview_ || inspect_options_.html) sources_.read_for(finding);
    if (overview_) overview_->add(finding);
    if (inspected_.options().json) document_.print_item(finding_json(finding, inspected_), !analyzer_.is_small());
    if (inspect_options_.html) paged_.push_back(static_cast<const KernelReport&>(finding));
    if (inspect_options_.diff) metrics_.emplace_back(finding);
  }

  void finish() {
    if (overview_) overview_->finish();
    if (inspected_.options().json) {
      document_.begin_array("globals");
      for (const GlobalInfo& global : analyzer_.globals()) document_.print_item(global, !analyzer_.is_small());
    }
    if (inspect_options_.diff) compare(inspected_, metrics_, document_);
    if (inspect_options_.html) {
      write_output(*inspect_options_.html, html_page(inspected_.input().name(), paged_, sources_.texts()));
      document_.set("html", inspect_options_.html->string());
      if (!inspected_.options().json)
        print(fmt::format("\nWrote {}\n", detail::one_line(inspect_options_.html->string())));
    }
    if (has_kernels_ && ((inspect_options_.ptx && !has_ptx_) || (inspect_options_.sass && !has_sass_))) {
      const bool lacks_ptx = inspect_options_.ptx && !has_ptx_;
      fail(ErrorCode::not_found, "{} has no {} for {}; {}", inspected_.input().name(),
           lacks_ptx ? "PTX" : "machine code", detail::join(inspected_.targets(), ", "),
           lacks_ptx ? "--sass lists its machine code"
                     : "inspect its source or its --extract'ed PTX with an sm_ target");
    }
  }

private:
  InspectedFile& inspected_;
  const KernelAnalyzer& analyzer_;
  Json& document_;
  const InspectOptions& inspect_options_;
  SourceFiles sources_;
  std::optional<Overview> overview_;
  std::vector<KernelReport> paged_;
  std::vector<KernelMetrics> metrics_;
  bool has_kernels_ = false;
  bool has_ptx_ = false;
  bool has_sass_ = false;
};

void extract(const InspectedFile& inspected, const std::filesystem::path& folder, Json& document) {
  const std::vector<std::string> files = extract_members(inspected, folder);
  document.set("extracted", files);
  if (inspected.options().json) return;
  for (const std::string& file : files) print_line(file);
}

}  // namespace

void inspect(const Options& options, Session& session, Json& document) {
  // A reader that has seen enough ends a long listing, even if the caller ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  const InspectOptions& inspect_options = options.inspect;
  InspectedFile inspected(options.files.front(), options);
  explain_origin(inspected.input().name(), inspected.origin(), options);
  if (inspect_options.extract) {
    extract(inspected, *inspect_options.extract, document);
    if (!options.json && !inspect_options.html && !inspect_options.diff && !inspect_options.max_registers &&
        inspect_options.fail_on.empty() && !inspect_options.ptx && !inspect_options.sass)
      return;
  }

  KernelAnalyzer analyzer(inspected);
  if (inspect_options.html) check_page(inspected, analyzer);
  InspectPrinter printer(inspected, analyzer, document);
  FailOnChecks fail_on(inspect_options);
  analyzer.run([&](const KernelFinding& finding) {
    printer.add(finding);
    fail_on.check(finding);
    if (options.watch) session.summary.add_kernel(finding.kernel);
  });
  printer.finish();
  session.summary.verdict = "compiled";
  document.set("left_out", inspected.left_out());
  for (const std::string& what : inspected.left_out()) {
    if (!options.json) print_diagnostic("note", "left out " + what);
  }
  fail_on.conclude(inspected.input().name(), document);
}

}  // namespace cukload::cli
