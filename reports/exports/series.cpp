#include "reports/exports/series.hpp"

#include "models/kernels/kernel_figures.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

using Figure = std::optional<double>;
using Kernel = const KernelReport&;
using enum Better;

constexpr std::array<Series, 12> kSeries{{
    {"time_us", "us", smaller, "time_seconds", 1e-6, "Measured time of one launch",
     [](Kernel k) { return k.observation.time_us; }},
    {"predicted_time_us", "us", smaller, "predicted_time_seconds", 1e-6, "The model's time for one launch",
     [](Kernel k) { return k.assessment.predicted_time_us; }},
    {"registers", "registers", smaller, "registers", 1, "Registers per thread",
     [](Kernel k) -> Figure { return k.observation.resources.registers; }},
    {"shared_bytes", "bytes", smaller, "shared_bytes", 1, "Shared memory per block", shared_bytes_of},
    {"stack_bytes", "bytes", smaller, "stack_bytes", 1, "Stack per thread",
     [](Kernel k) -> Figure { return k.observation.resources.stack_bytes; }},
    {"spill_store_bytes", "bytes", smaller, "spill_store_bytes", 1, "Spill stores per thread", spill_bytes_of},
    {"blocks_per_sm", "blocks", bigger, "resident_blocks", 1, "Resident blocks per SM",
     [](Kernel k) -> Figure { return knows_occupancy(k) ? k.assessment.occupancy.blocks_per_sm : std::nullopt; }},
    {"occupancy", "ratio", bigger, "occupancy_ratio", 1, "Theoretical occupancy",
     [](Kernel k) { return knows_occupancy(k) ? k.assessment.occupancy.theoretical : std::nullopt; }},
    {"achieved_occupancy", "ratio", bigger, "achieved_occupancy_ratio", 1, "Measured occupancy",
     [](Kernel k) { return k.assessment.occupancy.achieved; }},
    {"share_of_peak", "ratio", bigger, "share_of_peak_ratio", 1, "The busiest unit's measured share of its ceiling",
     share_of_peak_of},
    {"dram_gb_per_s", "GB/s", bigger, "dram_bytes_per_second", 1e9, "Measured DRAM traffic",
     [](Kernel k) { return k.assessment.roofline.dram_gb_per_s; }},
    {"gflop_per_s", "GFLOP/s", bigger, "flops_per_second", 1e9, "Measured floating-point rate",
     [](Kernel k) { return k.assessment.roofline.gflop_per_s; }},
}};

}  // namespace

std::span<const Series> all_series() { return kSeries; }

double as_saved(double value) { return std::isfinite(value) ? encode_number(value).get<double>() : value; }

std::string exported_number(double value) { return encode_number(value).dump(); }

}  // namespace warpbound
