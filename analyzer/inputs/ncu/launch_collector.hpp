#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analyzer/inputs/ncu/ncu_launch.hpp"
#include "analyzer/inputs/text/locale_numbers.hpp"

namespace warpbound {

// Gathers the values that a parser finds. They stay text until the whole file has shown its locale.
class LaunchCollector {
 public:
  // The meaning of one pair of label and unit.
  struct Quantity {
    std::string metric;
    std::string unit;
    std::size_t number = 0;  // The metric's index in MetricNumbers.
    bool is_whole = false;
    // It is found at the first value, so an unknown unit over an empty column is no error.
    mutable std::optional<double> scale;
  };

  // Returns null for a metric that the reader does not use. The result lives as long as the collector.
  const Quantity* quantity(std::string_view label, std::string_view unit);

  std::size_t add(NcuLaunch launch);
  NcuLaunch& launch(std::size_t index) { return launches_[index]; }

  // Of two values of one metric, the first counts.
  void note(std::size_t launch, const Quantity& quantity, std::string_view value, std::int64_t line);

  // The details page gives the pipes' utilization only in a sentence of advice. A table's value takes precedence.
  void note_advice(std::size_t launch, std::string_view sentence);

  // Takes the warning that precedes each launch of a debug build. Returns false for any other line.
  bool note_warning(std::string_view line);

  // Throws, naming the line, where a value is no number or its unit is unknown.
  std::vector<NcuLaunch> finish();

 private:
  struct Cell {
    std::size_t launch;
    std::int64_t line;
    const Quantity* quantity;
    std::string text;
  };

  [[nodiscard]] double value_of(const Cell& cell) const;

  std::map<std::string, Quantity, std::less<>> quantities_;  // The key is the label and the unit.
  std::shared_ptr<MetricNumbers> numbers_of_metrics_ = std::make_shared<MetricNumbers>();
  std::vector<NcuLaunch> launches_;
  std::deque<Cell> cells_;
  std::vector<std::tuple<std::size_t, std::size_t, double>> from_advice_;  // Each is a launch, a metric and a value.
  LocaleNumbers numbers_;
  bool was_warned_ = false;  // True if a warning came after the last launch was added.
};

}  // namespace warpbound
