#include "analyzer/api/requests.hpp"
#include "analyzer/inputs/devices/profiles.hpp"

namespace warpbound {

Answer answer(const DevicesRequest& request) {
  Report report{.runs = {{.command = "devices"}}};
  for (const std::string& name : request.names) report.devices.push_back(load_device(name));
  if (report.devices.empty()) report.devices = catalogue_profiles();
  return {std::move(report)};
}

}  // namespace warpbound
