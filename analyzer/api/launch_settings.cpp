#include "analyzer/api/launch_settings.hpp"

#include <algorithm>

#include "analyzer/inputs/readers.hpp"
#include "analyzer/launch/files/launch_file.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

std::string long_name_of(std::string_view flags) { return std::string(flags.substr(flags.rfind(',') + 1)); }

LaunchEntry with_settings(LaunchEntry launch, const LaunchSettings& settings) {
  if (std::ranges::count(settings, "args", &LaunchSetting::key) > 0) launch.arguments.reset();
  for (const LaunchSetting& setting : settings) {
    const auto field = std::ranges::find(launch_fields(), setting.key, &LaunchField::key);
    if (field == launch_fields().end()) throw InputError(concat("a launch has no setting '", setting.key, "'"));
    with_context(long_name_of(field->flags), [&] { field->set(launch, setting.text, ""); });
  }
  finish_launch(launch);
  return launch;
}

std::vector<LaunchEntry> launches_from(const std::optional<std::filesystem::path>& file,
                                       const std::vector<std::string>& only, const LaunchSettings& settings) {
  const Input input = file ? recognise(*file) : Input{.kind = InputKind::source};
  if (input.read != nullptr) {
    throw InputError(concat(input.path.string(),
                            ": it records launches that have run, so flags that describe a launch do not apply; "
                            "analyze --only NAME picks a kernel"));
  }
  std::vector<LaunchEntry> launches =
      input.holds_code() ? std::vector{LaunchEntry{.source = input.path}} : read_launch_file(input.path);
  select_launches(launches, only);
  for (LaunchEntry& launch : launches) launch = with_settings(std::move(launch), settings);
  return launches;
}

}  // namespace warpbound
