#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/exports/series.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostBencherName = 1024;  // Bencher refuses a report with a longer name.

std::string action_benchmark_report(const Report& report, Better better) {
  Json entries = Json::array();
  for (const KernelReport& kernel : report.kernels) {
    for (const Series& series : all_series()) {
      const auto value = series.of(kernel);
      if (!value || series.better != better) continue;
      Json entry{{"name", concat(clean_text(kernel.key), " ", series.name)},
                 {"unit", series.unit},
                 {"value", encode_number(*value)}};
      const auto spread = kernel.observation.timing.spread;
      if (series.name == "time_us" && spread)
        entry["range"] = "± " + exported_number(as_saved(*value) * as_saved(*spread) / 2);
      entries.push_back(std::move(entry));
    }
  }
  return json_text(entries);
}

}  // namespace

std::string smaller_is_better_report(const Report& report, const WriterOptions& /*options*/) {
  return action_benchmark_report(report, Better::smaller);
}

std::string bigger_is_better_report(const Report& report, const WriterOptions& /*options*/) {
  return action_benchmark_report(report, Better::bigger);
}

std::string bencher_report(const Report& report, const WriterOptions& /*options*/) {
  // An ordered object looks for each new key among all the others, so the benchmarks are joined as text.
  std::vector<std::string> benchmarks;
  for (const KernelReport& kernel : report.kernels) {
    Json measures = Json::object();
    for (const Series& series : all_series()) {
      const auto value = series.of(kernel);
      if (!value) continue;
      if (series.name != "time_us") {
        measures[replace_all(std::string(series.name), "_", "-")]["value"] = encode_number(*value);
        continue;
      }
      const double nanoseconds = as_saved(*value) * 1000;
      Json& latency = measures["latency"];
      latency["value"] = encode_number(nanoseconds);
      if (const auto spread = kernel.observation.timing.spread) {
        latency["lower_value"] = encode_number(nanoseconds * std::max(0.0, 1 - as_saved(*spread) / 2));
        latency["upper_value"] = encode_number(nanoseconds * (1 + as_saved(*spread) / 2));
      }
    }
    if (measures.empty()) continue;
    benchmarks.push_back(concat("\n  ", Json(fitted_text(kernel.key, kMostBencherName)).dump(), ": "));
    append_json(benchmarks.back(), measures, 1);
  }
  return concat("{", join(benchmarks, ","), "\n}\n");
}

}  // namespace warpbound
