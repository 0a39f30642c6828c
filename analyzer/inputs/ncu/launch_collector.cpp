#include "analyzer/inputs/ncu/launch_collector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analyzer/inputs/ncu/ncu_counters.hpp"
#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/ncu/ncu_units.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

// Cuts off the instances that may follow a total: "12 (3; 4; 5)", or "12 {3}" in the GUI.
std::string_view total_in(std::string_view value) {
  value = trim(value.substr(0, std::min(value.find('(', 1), value.find('{', 1))));
  return value.ends_with('%') ? trim(value.substr(0, value.size() - 1)) : value;
}

bool is_missing(std::string_view value) {
  const std::string word = lowercase(value);
  return word.empty() || word.starts_with("(!)") || is_placeholder(word) || contains(word, "nan") || word == "inf" ||
         word == "no data";
}

bool tells_of_debug_build(std::string_view sentence) { return contains(sentence, "kernel was compiled in debug mode"); }

// Returns the wanted metric that the label is a respelling of, or "".
std::string wanted_spelling(std::string_view label) {
  const std::vector<std::string> names = metrics_respelled_as(label);
  const auto found = std::ranges::find_if(names, is_wanted_metric);
  return found == names.end() ? "" : *found;
}

// Such a number shows how the locale groups digits, since it has no fraction.
bool is_always_whole(const LaunchCollector::Quantity& quantity) {
  const std::string& metric = quantity.metric;
  const bool is_least_unit = quantity.unit == "ns" || quantity.unit == "nsecond" || quantity.unit == "byte" ||
                             quantity.unit == "inst" || quantity.unit == "sector" || quantity.unit == "cycle";
  return metric.starts_with("device__attribute_") || metric == "launch__grid_size" || metric == "launch__block_size" ||
         (is_least_unit && (metric.ends_with(".sum") || metric.ends_with(".max")));
}

// 49,152 bytes are printed as 49.15 Kbyte, and a size just past a limit would not fit.
double unrounded_shared_bytes(double bytes) {
  constexpr double granule = 128;
  constexpr double last_digit = 10;
  const double nearest = granule * std::round(bytes / granule);
  const bool was_rounded = std::abs(std::remainder(bytes, last_digit)) < 1e-3;
  return was_rounded && std::abs(nearest - bytes) <= last_digit / 2 ? nearest : bytes;
}

}  // namespace

const LaunchCollector::Quantity* LaunchCollector::quantity(std::string_view label, std::string_view unit) {
  const auto [entry, is_new] = quantities_.try_emplace(concat(label, "\n", unit));
  if (is_new) {
    std::string metric = metric_of_label(label, unit);
    if (!is_wanted_metric(metric)) metric = wanted_spelling(label);
    if (!metric.empty()) {
      const std::size_t number = numbers_of_metrics_->try_emplace(metric, numbers_of_metrics_->size()).first->second;
      entry->second = {std::move(metric), std::string(unit), number};
      entry->second.is_whole = is_always_whole(entry->second);
    }
  }
  return entry->second.metric.empty() ? nullptr : &entry->second;
}

std::size_t LaunchCollector::add(NcuLaunch launch) {
  launch.numbers_of_metrics = numbers_of_metrics_;
  launch.is_debug_build = std::exchange(was_warned_, false);
  launches_.push_back(std::move(launch));
  return launches_.size() - 1;
}

void LaunchCollector::note(std::size_t launch, const Quantity& quantity, std::string_view value, std::int64_t line) {
  const std::string_view total = total_in(value);
  if (is_missing(total)) return;
  if (quantity.metric == kDeviceNameMetric) {
    launches_[launch].device_name = value;
    return;
  }
  if (quantity.is_whole) numbers_.learn_from_whole(total);
  numbers_.learn_from(total);
  cells_.push_back({launch, line, &quantity, std::string(total)});
}

bool LaunchCollector::note_warning(std::string_view line) {
  const bool is_warning = tells_of_debug_build(line);
  was_warned_ = was_warned_ || is_warning;
  return is_warning;
}

void LaunchCollector::note_advice(std::size_t launch, std::string_view sentence) {
  if (tells_of_debug_build(sentence)) launches_[launch].is_debug_build = true;
  constexpr std::string_view words = " is the highest-utilized pipeline (";
  const std::size_t at = sentence.find(words);
  if (at == std::string_view::npos) return;
  // Only the tensor and FP64 pipes are taken. The others share their work, so one alone says less than the SM's total.
  const std::string_view pipe = sentence.substr(0, at), rest = sentence.substr(at + words.size());
  const bool is_tensor = pipe.ends_with("Tensor") || pipe.ends_with("Tensor (FP)");
  // The number in this sentence has a decimal point in every locale.
  const auto percent = plain_number(rest.substr(0, rest.find('%')));
  if ((!is_tensor && !pipe.ends_with("FP64")) || !(percent > 0.0) || percent > 100.0) return;
  const std::string metric = concat(is_tensor ? "sm__pipe_tensor_cycles_active" : "sm__pipe_fp64_cycles_active",
                                    contains(rest, "%) based on elapsed") ? kShareOfElapsed : kShareOfActive);
  if (const Quantity* share = quantity(metric, "%")) from_advice_.emplace_back(launch, share->number, *percent);
}

double LaunchCollector::value_of(const Cell& cell) const {
  const auto value = cell.quantity->is_whole ? LocaleNumbers::read_whole(cell.text) : numbers_.read(cell.text);
  constexpr double beyond_any_count = 1e24;  // Products of larger ones could overflow.
  if (!value || *value < 0 || *value > beyond_any_count)
    throw InputError(concat("'", cell.text, "' is not a count or a measurement"));
  if (!cell.quantity->scale) cell.quantity->scale = unit_scale(cell.quantity->metric, cell.quantity->unit);
  const double scale = *cell.quantity->scale;
  const bool is_scaled_size = scale > 1 && cell.quantity->metric.starts_with("launch__shared_mem");
  return is_scaled_size ? unrounded_shared_bytes(*value * scale) : *value * scale;
}

std::vector<NcuLaunch> LaunchCollector::finish() {
  if (was_warned_ && !launches_.empty()) launches_.back().is_debug_build = true;
  for (; !cells_.empty(); cells_.pop_front()) {
    const Cell& cell = cells_.front();
    try {
      launches_[cell.launch].metrics.emplace_back(cell.quantity->number, value_of(cell));
    } catch (Error& error) {
      error.add_context(concat("line ", cell.line, ": ", cell.quantity->metric));
      throw;
    }
  }
  for (const auto& [launch, metric, value] : from_advice_) launches_[launch].metrics.emplace_back(metric, value);
  return std::move(launches_);
}

}  // namespace warpbound
