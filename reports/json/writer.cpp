#include "reports/json/fields.hpp"
#include "reports/json/format.hpp"
#include "reports/json/parts.hpp"
#include "reports/json/streaming_encoder.hpp"

namespace warpbound {
namespace {

void write_heading(auto& field, std::string_view format) {
  field("format", std::string(format));
  field("version", kFormatVersion);
}

void write_head(auto& field, const Report& report) {
  write_heading(field, kReportFormat);
  field("devices", report.devices);
  field("runs", report.runs);
  field("gate", report.gate);
  field("comparison", report.comparison);
}

// Returns the text of the object whose members `write` gives.
std::string document_text(const std::function<void(ItemWriter&)>& write) {
  std::string text;
  ItemWriter document(text, "{}", 0);
  write(document);
  document.close();
  return std::move(text) + "\n";
}

}  // namespace

Json report_head(const Report& report) {
  Encoder head;
  write_head(head, report);
  return object_of(std::move(head.members));
}

Json kernel_json(const KernelReport& kernel) { return encode(kernel); }

std::string report_head_text(const Report& report) {
  return document_text([&](ItemWriter& field) { write_head(field, report); });
}

std::string kernel_json_text(const KernelReport& kernel) {
  std::string text;
  append_encoded(text, kernel, 0);
  return text;
}

std::string report_json(const Report& report) {
  return document_text([&](ItemWriter& field) {
    write_head(field, report);
    field("kernels", report.kernels);
  });
}

std::string profile_json(const DeviceProfile& profile) {
  return document_text([&](ItemWriter& field) {
    write_heading(field, kProfileFormat);
    fields(field, const_cast<DeviceProfile&>(profile));
  });
}

}  // namespace warpbound
