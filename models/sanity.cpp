#include "models/sanity.hpp"

#include <algorithm>

#include "models/roofline.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

using Findings = std::vector<Finding>;

constexpr double kClockSlack = 1.02;
constexpr double kFarFrom = 1.5;
// Launching costs a few microseconds, and varies by about one.
constexpr double kTooShortUs = 10;
constexpr double kThrottled = 0.93;

bool served_by_l2(const Subject& subject) {
  const Observation& observation = subject.observation;
  const double bytes = buffer_bytes(observation);
  const bool reaches_dram = observation.counters.or_zero(Counter::dram_bytes_read) > bytes / 2;
  return observation.timing.cache == CacheState::warm && bytes > 0 && !reaches_dram &&
         bytes <= static_cast<double>(subject.profile.l2.bytes.value_or(0));
}

void check_peaks(const Subject& subject, Findings& findings) {
  const Observation& observation = subject.observation;
  if (!(observation.time_us > 0.0)) return;
  const auto check = [&](std::optional<double> amount, std::optional<double> peak, std::string_view unit) {
    if (!amount || !peak || *amount / *observation.time_us / 1000 <= kClockSlack * *peak) return;
    findings.push_back({"above_peak", Severity::error,
                        concat("The declared work would be ", rate_text(*amount / *observation.time_us / 1000, unit),
                               ", above the hardware's ", rate_text(*peak, unit),
                               ". The count is wrong, a cache serves it, or the compiler dropped work.")});
  };
  if (!served_by_l2(subject)) check(observation.declared.bytes, subject.profile.dram.peak_gb_per_s, "B");
  check(observation.declared.flops, subject.profile.pipes[observation.declared.pipe.value_or(Pipe::fp32)].peak_gops,
        "FLOP");
}

void check_declarations(const Subject& subject, Findings& findings) {
  const Counters& counters = subject.observation.counters;
  const DeclaredWork& declared = subject.observation.declared;
  const auto far_apart = [](std::optional<double> said, std::optional<double> seen) {
    return said > 0.0 && seen && (*seen > kFarFrom * *said || *said > kFarFrom * *seen);
  };
  const auto flops = executed_flops(counters);
  const bool counted_pipe =
      declared.pipe.value_or(Pipe::fp32) <= Pipe::fp64 && counters.or_zero(Counter::tensor_busy) < 0.1;
  if (counted_pipe && far_apart(declared.flops, flops)) {
    findings.push_back(
        {"declared_flops", Severity::warning,
         concat(number_text(*declared.flops), " FLOPs were declared and ", number_text(*flops), " executed.")});
  }
  const auto bytes = counters.sum({Counter::dram_bytes_read, Counter::dram_bytes_written});
  if (!served_by_l2(subject) && far_apart(declared.bytes, bytes)) {
    findings.push_back(
        {"declared_bytes", Severity::warning,
         concat(bytes_text(*declared.bytes), " were declared and DRAM moved ", bytes_text(*bytes), ".")});
  }
}

void check_outputs(const Observation& observation, Findings& findings) {
  bool any_changed = observation.buffers.empty();
  for (const BufferCheck& buffer : observation.buffers) {
    any_changed = any_changed || buffer.changed_elements > 0;
    if (buffer.non_finite_elements > 0) {
      findings.push_back({"non_finite_output", Severity::error,
                          concat("The kernel wrote ", plural(buffer.non_finite_elements, "NaN or infinite value"),
                                 " to argument ", buffer.argument, ".")});
    }
  }
  if (!any_changed) {
    findings.push_back({"untouched_output", Severity::warning,
                        "No buffer changed. Check the arguments: the kernel may have returned early."});
  }
  if (observation.matches_reference == false) {
    findings.push_back(
        {"output_differs", Severity::error, "Its outputs differ from those of the sweep's first point."});
  }
}

void check_conditions(const Subject& subject, const Assessment& assessment, Findings& findings) {
  const Observation& observation = subject.observation;
  const std::optional<Limiter> limiter = assessment.bottleneck.limiter;
  const bool memory_matters = limiter == Limiter::l2 || limiter == Limiter::memory_latency ||
                              limiter == Limiter::dram || assessment.bottleneck.verdict == Verdict::unknown ||
                              observation.time_us < kTooShortUs;
  if (memory_matters && served_by_l2(subject)) {
    findings.push_back({"fits_in_l2", Severity::info,
                        concat("The ", bytes_text(buffer_bytes(observation)),
                               " of buffers stay in L2 between launches. --cache cold measures them from DRAM.")});
  }
  if (observation.time_us && *observation.time_us < kTooShortUs) {
    findings.push_back({"too_short", Severity::info,
                        concat("At ", time_text(*observation.time_us), ", launching is a large part of the time.")});
  }
  const auto clock_mhz = observation.counters.ratio(Counter::cycles, Counter::duration_us);
  if (clock_mhz && *clock_mhz < kThrottled * subject.device.clock_mhz && observation.time_us >= kTooShortUs) {
    findings.push_back(
        {"throttled", Severity::info,
         concat("The SMs ran at ", number_text(*clock_mhz), " of ", number_text(subject.device.clock_mhz),
                " MHz: power, heat or a profiler held the clock down.")});
  }
}

}  // namespace

void add_sanity_checks(const Subject& subject, Assessment& assessment) {
  Findings& findings = assessment.findings;
  check_peaks(subject, findings);
  check_outputs(subject.observation, findings);
  check_declarations(subject, findings);
  check_conditions(subject, assessment, findings);
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& finding) { return finding.severity == Severity::error; });
}

}  // namespace warpbound
