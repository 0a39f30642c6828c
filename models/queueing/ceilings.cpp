#include "models/queueing/ceilings.hpp"

#include <algorithm>
#include <cmath>
#include "models/data/chip_traits.hpp"

namespace warpbound {
namespace {

// Assumptions for an uncalibrated GPU, rounded from the two measured profiles.
constexpr double kReadShareOfPins = 0.93;
constexpr double kCopyShareOfRead = 0.97;
constexpr double kReadQueueing = 0.10;
constexpr double kCopyQueueing = 0.5;
// Our probes' latencies include the arithmetic that makes the next address, which the published ones leave out.
constexpr double kAddressCycles = 12;
constexpr double kBlockStartsPerCycle = 0.83;

// Siblings share the design of L2, and have more or less of it and of the SMs that draw on it.
double estimated_l2_gb_per_s(const DeviceProfile& profile, const ChipTraits& traits) {
  const double sm_ratio = profile.sm_count / traits.l2.sms;
  const double size_ratio = profile.l2.bytes ? static_cast<double>(*profile.l2.bytes) / kMiB / traits.l2.mib : sm_ratio;
  return std::min(traits.l2.gb_per_s * profile.sm_clock_mhz / traits.l2.clock_mhz * std::sqrt(sm_ratio * size_ratio),
                  kFillBytesPerCycle * profile.sm_count * profile.sm_clock_mhz / 1000);
}

// The rate is that with sums in FP32, which the probes and nearly all libraries use.
std::optional<double> tensor_gops(const DeviceProfile& profile, const ChipTraits& traits) {
  const PipeRates& rates = profile.pipes[Pipe::tensor];
  // The probes cannot use tensor memory, without which they reach a quarter of the peak.
  if (traits.has_tensor_memory)
    return rates.peak_gops.value_or(traits.tensor_operations * (profile.sm_count * profile.sm_clock_mhz / 1000));
  if (rates.measured_gops || !rates.peak_gops) return rates.measured_gops;
  return *rates.peak_gops / (sums_at_half_rate(profile) ? 2 : 1);
}

}  // namespace

double Ceilings::dram_gb_per_s(double read_share) const {
  return read_share >= 0.5 ? std::lerp(dram_copy_gb_per_s, dram_read_gb_per_s, 2 * read_share - 1)
                           : std::lerp(dram_write_gb_per_s, dram_copy_gb_per_s, 2 * read_share);
}

double Ceilings::dram_latency_growth(double share, double read_share, double sectors) const {
  return read_queueing * share / (1 - share) + growth_by_bursts(read_share, sectors) * share;
}

double Ceilings::growth_by_bursts(double read_share, double sectors) const {
  // The more sectors a warp waits for, the likelier that one of them meets a burst of writes. The probe waits for 16.
  const double exposure = std::min(1.0, std::sqrt(sectors / kWidestLoadSectors));
  const double mixing = 4 * read_share * (1 - read_share);
  return copy_queueing * mixing * exposure;
}

// A profile without the figure has the PCI Express of its generation.
double pinned_gb_per_s(const DeviceProfile* device) {
  constexpr double fifth = 52, fourth = 25, third = 12;
  if (device == nullptr) return fourth;
  const int capability = compute_capability(device->arch);
  return device->host.pinned_to_device_gb_per_s.value_or(capability >= 90 ? fifth : capability >= 80 ? fourth : third);
}

double most_block_starts_per_us(int sms, double clock_mhz) {
  constexpr double cycles_per_start = 118;  // measured on 64 of an H100's SMs
  return sms * clock_mhz / cycles_per_start;
}

Ceilings ceilings_of(const DeviceProfile& profile) {
  const MemoryLevel& dram = profile.dram;
  const double read = dram.read_gb_per_s.value_or(kReadShareOfPins * dram.peak_gb_per_s.value_or(0));
  const double copy = dram.copy_gb_per_s.value_or(kCopyShareOfRead * read);
  const double sm_gigacycles = profile.sm_count * profile.sm_clock_mhz / 1000;
  const ChipTraits& traits = traits_of(compute_capability(profile.arch));
  Ceilings ceilings{
      .sms = profile.sm_count,
      .clock_mhz = profile.sm_clock_mhz,
      .calibrated = profile.source == ProfileSource::measured,
      .dram_peak_gb_per_s = dram.peak_gb_per_s.value_or(read),
      .dram_read_gb_per_s = read,
      .dram_copy_gb_per_s = copy,
      .dram_write_gb_per_s = dram.write_gb_per_s.value_or(copy),
      .read_queueing = dram.read_queueing.value_or(kReadQueueing),
      .copy_queueing = dram.copy_queueing.value_or(dram.read_queueing == 0.0 ? 0 : kCopyQueueing),
      .l2_gb_per_s = profile.l2.read_gb_per_s.value_or(std::max(read, estimated_l2_gb_per_s(profile, traits))),
      .dram_latency_cycles = dram.latency_cycles.value_or(traits.dram_latency + kAddressCycles),
      .l2_latency_cycles = profile.l2.latency_cycles.value_or(traits.l2_latency + kAddressCycles),
      .l1_latency_cycles = profile.l1.latency_cycles.value_or(traits.l1_latency + kAddressCycles),
      .block_starts_per_us = profile.block_starts_per_us.value_or(
          std::min(kBlockStartsPerCycle * profile.sm_clock_mhz,
                   most_block_starts_per_us(profile.sm_count, profile.sm_clock_mhz)))};

  const Architecture& arch = profile.limits();
  ceilings.l2_bytes = static_cast<double>(profile.l2.bytes.value_or(0));
  ceilings.l1_bytes = static_cast<double>(profile.l1.bytes.value_or(traits.l1_kib * kKiB));
  ceilings.pipe_gops[Pipe::fp32] = 2 * arch.fp32_lanes * sm_gigacycles;
  ceilings.pipe_gops[Pipe::fp64] = 2 * arch.fp64_lanes * sm_gigacycles;
  ceilings.pipe_gops[Pipe::integer] = 2 * kIntegerLanes * sm_gigacycles;
  ceilings.pipe_gops[Pipe::special] = kSpecialLanes * sm_gigacycles;
  for (const Pipe pipe : all_of<Pipe>()) {
    const PipeRates& rates = profile.pipes[pipe];
    if (rates.measured_gops || rates.peak_gops) {
      ceilings.pipe_gops[pipe] = rates.measured_gops ? rates.measured_gops : rates.peak_gops;
    }
  }
  ceilings.pipe_gops[Pipe::tensor] = tensor_gops(profile, traits);
  return ceilings;
}

Ceilings boosted_ceilings_of(const DeviceProfile& profile) {
  Ceilings ceilings = ceilings_of(profile);
  const double boost = boosted_clock_mhz(profile) / ceilings.clock_mhz;
  for (double* rate : {&ceilings.clock_mhz, &ceilings.l2_gb_per_s, &ceilings.block_starts_per_us,
                       &*ceilings.pipe_gops[Pipe::integer], &*ceilings.pipe_gops[Pipe::special]})
    *rate *= boost;
  return ceilings;
}

}  // namespace warpbound
