#include "reports/json_fields.hpp"
#include "reports/json_format.hpp"

namespace warpbound {
namespace {

Json heading(std::string_view format) { return {{"format", format}, {"version", kFormatVersion}}; }

}  // namespace

std::string report_json(const Report& report) {
  Json head = heading(kReportFormat);
  head["devices"] = encode(report.devices);
  head["runs"] = encode(report.runs);
  std::string text = json_text(head);
  // Kernels are written one at a time: a library has tens of thousands, and a tree of them all would be huge.
  text.erase(text.rfind("\n}"));
  text += ",\n  \"kernels\": [";
  for (const KernelReport& kernel : report.kernels) {
    text += &kernel == report.kernels.data() ? "\n    " : ",\n    ";
    append_json(text, encode(kernel), 2);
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
