#pragma once

#include "models/summaries/joined_ranks.hpp"
#include "reports/formats.hpp"
#include "reports/text/page.hpp"

namespace warpbound {

std::string text_report(const Report& report, const WriterOptions& options);

// The text report is made of these views.
void write_kernel(Page& page, const KernelReport& kernel, const DeviceProfile* device, bool verbose);
void write_kernel_figures(Page& page, const KernelReport& kernel, bool verbose);
void write_occupancy(Page& page, const KernelReport& kernel, const DeviceProfile* device);
void write_device_list(Page& page, const std::vector<DeviceProfile>& devices);
void write_device(Page& page, const DeviceProfile& device, bool verbose);
void write_kernel_table(Page& page, const std::vector<const KernelReport*>& kernels);
void write_sweep(Page& page, const Report& report, const Run& run, const std::vector<const KernelReport*>& points);
void write_inspection(Page& page, const Report& report, const std::vector<const KernelReport*>& kernels, bool verbose);
void write_program(Page& page, const Run& run, const std::vector<const KernelReport*>& kernels, bool verbose);
void write_job(Page& page, const JoinedRanks& joined, bool verbose);
void write_gate(Page& page, const Report& report, const std::optional<JoinedRanks>& joined, bool verbose);
void write_comparison(Page& page, const Report& report, const std::optional<JoinedRanks>& joined);

// "1.28x its floor of 182 us"
std::optional<std::string> floor_label(const KernelReport& kernel);
// With its place and that line of the source, where they are known.
void write_finding(Page& page, const Finding& finding, const Span& lead);
void write_program_finding(Page& page, const Finding& finding);
// Returns a phrase such as "latency-bound: too few loads in flight", in the verdict's colour.
Span verdict_span(const KernelReport& kernel);

}  // namespace warpbound
