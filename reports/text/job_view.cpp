#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "reports/job_labels.hpp"
#include "reports/labels.hpp"
#include "reports/text/text_report.hpp"

namespace warpbound {
namespace {

// Together, these limits keep a job's summary to one screen.
constexpr std::size_t kJobNameWidth = 36;
constexpr std::size_t kJobKernels = 8;
constexpr std::size_t kJobDetails = 3;

void write_spreads(Page& page, const ParallelJob& job) {
  std::vector<Row> rows;
  for (const auto& [name, spread] : spread_rows(job)) {
    rows.push_back({name,
                    time_text(spread.least_us),
                    time_text(spread.median_us),
                    time_text(spread.most_us),
                    {spread.most_us > spread.least_us ? rank_label(job.rank_of(spread.most_run)) : "", Ink::dim}});
  }
  page.table({"per process", "least", "median", "most", "in"}, rows, "lrrrl");
}

void write_stragglers(Page& page, const ParallelJob& job, const std::vector<KernelRow>& kernels, bool verbose) {
  page.paragraph(stragglers_sentence(job));
  std::vector<Row> rows;
  for (const StragglerRow& row : straggler_rows(job, kernels, verbose ? job.stragglers.size() : kJobDetails))
    rows.push_back({{row.rank, Ink::yellow}, row.excess, row.kernel, row.kernel_excess});
  if (!rows.empty()) page.table({"straggler", "longer by", "mostly in", "by"}, rows, "lrlr");
}

void write_job_kernels(Page& page, const ParallelJob& job, const std::vector<KernelRow>& kernels, bool verbose) {
  std::vector<Row> rows;
  for (const KernelAcrossRanks& kernel : job.kernels) {
    if (!verbose && rows.size() == kJobKernels) break;
    const KernelRow& row = kernels[kernel.kernel];
    rows.push_back({percent_text(row.share),
                    {row.title(), Ink::bold},
                    time_text(kernel.total.least_us),
                    time_text(kernel.total.median_us),
                    time_text(kernel.total.most_us),
                    verdict_span(*row.kernel),
                    {row.basis, Ink::dim},
                    {disagreement_label(job, kernel), Ink::dim}});
  }
  page.table({"time", "kernel, per process", "least", "median", "most", "verdict", "basis", ""}, rows, "rlrrrlll");
  if (kernels.size() > rows.size()) page.line({{concat("  and ", kernels.size() - rows.size(), " more."), Ink::dim}});
}

void write_uneven_kernels(Page& page, const ParallelJob& job, const std::vector<KernelRow>& kernels) {
  std::vector<Row> rows;
  for (const KernelAcrossRanks* kernel : most_uneven_kernels(job, kJobDetails)) {
    rows.push_back({kernels[kernel->kernel].title(),
                    time_text(kernel->total.least_us),
                    time_text(kernel->total.most_us),
                    {rank_label(job.rank_of(kernel->total.most_run)), Ink::dim}});
  }
  if (!rows.empty()) page.table({"kernels that differ most", "least", "most", "in"}, rows, "lrrl");
}

void write_first_few(Page& page, const std::vector<std::string>& sentences, const Span& lead) {
  for (std::size_t index = 0; index < std::min(sentences.size(), kJobDetails); ++index)
    page.paragraph(sentences[index], lead);
  if (sentences.size() > kJobDetails)
    page.line({{concat("  and ", sentences.size() - kJobDetails, " more like these."), Ink::dim}});
}

}  // namespace

void write_job(Page& page, const JoinedRanks& joined, bool verbose) {
  const ParallelJob& job = joined.job;
  const Run& run = joined.report.runs[job.run];
  const std::vector<KernelRow> kernels = job_kernel_rows(joined, kJobNameWidth);
  page.line({{run.input ? *run.input + "   " : "", Ink::bold},
             {job_headline(job), Ink::bold},
             run.program ? concat("   together ", kernel_time_label(*run.program)) : ""});
  page.gap();
  write_spreads(page, job);
  page.gap();
  write_stragglers(page, job, kernels, verbose);
  page.gap();
  write_job_kernels(page, job, kernels, verbose);
  page.gap();
  write_uneven_kernels(page, job, kernels);
  page.gap();
  if (run.program && !run.program->findings.empty())
    page.line({{job.advises_on_step ? "  The changes below are for a step of the first process that has one."
                                    : "  Times and counts below are sums over the processes.",
                Ink::dim}});
  for (std::size_t index = 0; run.program && index < std::min(run.program->findings.size(), kJobDetails); ++index)
    write_program_finding(page, run.program->findings[index]);
  page.gap();
  write_first_few(page, job_warnings(job), "");
  if (verbose) return;
  write_first_few(page, run.unread, {"Not read: ", Ink::red});
  write_first_few(page, run.notes, "");
  page.line({{"  -v shows every process; warpbound report --rank N shows one from the saved JSON.", Ink::dim}});
}

}  // namespace warpbound
