#include "reports/json/fields.hpp"
#include "reports/json/format.hpp"
#include "reports/json/parts.hpp"

namespace warpbound {
namespace {

Json heading(std::string_view format) { return {{"format", format}, {"version", kFormatVersion}}; }

}  // namespace

Json report_head(const Report& report) {
  Json head = heading(kReportFormat);
  head["devices"] = encode(report.devices);
  head["runs"] = encode(report.runs);
  head["gate"] = encode(report.gate);
  head["comparison"] = encode(report.comparison);
  return head;
}

Json kernel_json(const KernelReport& kernel) { return encode(kernel); }

std::string report_json(const Report& report) {
  std::string text = json_text(report_head(report));
  // Kernels are written one at a time: a library has tens of thousands, and a tree of them all would be huge.
  text.erase(text.rfind("\n}"));
  text += ",\n  \"kernels\": [";
  for (const KernelReport& kernel : report.kernels) {
    text += &kernel == report.kernels.data() ? "\n    " : ",\n    ";
    append_json(text, kernel_json(kernel), 2);
  }
  text += report.kernels.empty() ? "]\n}\n" : "\n  ]\n}\n";
  return text;
}

std::string profile_json(const DeviceProfile& profile) {
  Json document = heading(kProfileFormat);
  document.update(encode(profile));
  return json_text(document);
}

}  // namespace warpbound
