#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/outputs.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/inspect/diff.hpp"
#include "verbs/inspect/extract.hpp"
#include "verbs/inspect/gate.hpp"
#include "verbs/inspect/overview_text.hpp"
#include "verbs/inspect/page/page.hpp"
#include "verbs/inspect/report_json.hpp"
#include "verbs/verbs.hpp"

#include <csignal>

namespace cukload::cli {
namespace {

using detail::fail;

void check_page(const InspectedFile& subject, const Survey& survey) {
  if (survey.is_small()) return;
  fail(ErrorCode::bad_option, "--html takes at most {} kernels, counted for each target; narrow {} with -k and --arch",
       Survey::most_analysed, subject.input().name());
}

void begin_json(const InspectedFile& subject, const Survey& survey, Json& document) {
  document.set("file", subject.input().name()).set("kind", subject.input().kind()).set_origin(subject.origin());
  document.set("targets", subject.targets()).set("templates", subject.templates()).set("warnings", subject.warnings());
  document.begin_array("members");
  for (const std::size_t member : subject.chosen())
    document.print_item(member_json(subject, member), !survey.is_small());
  document.begin_array("kernels");
}

/// Everything that is made of the kernels, as they go by.
class Outputs {
public:
  Outputs(InspectedFile& subject, const Survey& survey, Json& document)
      : subject_(subject),
        survey_(survey),
        document_(document),
        asked_(subject.options().inspect),
        sources_(subject.input(), subject.options().settings.build, subject.compile_options()) {
    if (subject.options().json) {
      begin_json(subject, survey, document);
    } else {
      print_compiler_warnings(subject.warnings());
      if (!asked_.diff) overview_.emplace(subject, survey, sources_);
    }
  }

  void add(const KernelFinding& finding) {
    has_ptx_ = has_ptx_ || !finding.ptx.empty();
    has_sass_ = has_sass_ || !finding.sass.instructions.empty();
    has_kernels_ = true;
    if (overview_ || asked_.html) sources_.read_for(finding);
    if (overview_) overview_->add(finding);
    if (subject_.options().json) document_.print_item(finding_json(finding, subject_), !survey_.is_small());
    if (asked_.html) paged_.push_back(static_cast<const KernelReport&>(finding));
    if (asked_.diff) measures_.emplace_back(finding);
  }

  void finish() {
    if (overview_) overview_->finish();
    if (subject_.options().json) {
      document_.begin_array("globals");
      for (const GlobalInfo& global : survey_.globals()) document_.print_item(global, !survey_.is_small());
    }
    if (asked_.diff) compare(subject_, measures_, document_);
    if (asked_.html) {
      write_output(*asked_.html, html_page(subject_.input().name(), paged_, sources_.texts()));
      document_.set("html", asked_.html->string());
      if (!subject_.options().json) print(fmt::format("\nWrote {}\n", detail::one_line(asked_.html->string())));
    }
    if (has_kernels_ && ((asked_.ptx && !has_ptx_) || (asked_.sass && !has_sass_))) {
      const bool lacks_ptx = asked_.ptx && !has_ptx_;
      fail(ErrorCode::not_found, "{} has no {} for {}; {}", subject_.input().name(), lacks_ptx ? "PTX" : "machine code",
           detail::join(subject_.targets(), ", "),
           lacks_ptx ? "--sass lists its machine code"
                     : "inspect its source or its --extract'ed PTX with an sm_ target");
    }
  }

private:
  InspectedFile& subject_;
  const Survey& survey_;
  Json& document_;
  const InspectOptions& asked_;
  SourceFiles sources_;
  std::optional<Overview> overview_;
  std::vector<KernelReport> paged_;
  std::vector<Measures> measures_;
  bool has_kernels_ = false;
  bool has_ptx_ = false;
  bool has_sass_ = false;
};

void extract(const InspectedFile& subject, const std::filesystem::path& folder, Json& document) {
  const std::vector<std::string> files = extract_members(subject, folder);
  document.set("extracted", files);
  if (subject.options().json) return;
  for (const std::string& file : files) print_line(file);
}

}  // namespace

void inspect(const Options& options, Json& document) {
  // A reader that has seen enough ends a long listing, even if the caller ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  const InspectOptions& asked = options.inspect;
  InspectedFile subject(options.files.front(), options);
  explain_origin(subject.input().name(), subject.origin(), options);
  if (asked.extract) {
    extract(subject, *asked.extract, document);
    if (!options.json && !asked.html && !asked.diff && !asked.max_registers && asked.fail_on.empty() && !asked.ptx &&
        !asked.sass)
      return;
  }

  Survey survey(subject);
  if (asked.html) check_page(subject, survey);
  Outputs outputs(subject, survey, document);
  Gate gate(asked);
  survey.run([&](const KernelFinding& finding) {
    outputs.add(finding);
    gate.check(finding);
  });
  outputs.finish();
  document.set("left_out", subject.left_out());
  for (const std::string& what : subject.left_out()) {
    if (!options.json) print_diagnostic("note", "left out " + what);
  }
  gate.conclude(subject.input().name(), document);
}

}  // namespace cukload::cli
