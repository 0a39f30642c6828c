#include "analyzer/recorder/profile_settings.hpp"

#include "support/json_codec.hpp"

namespace warpbound {

void fields(auto& field, ProfileSettings& value) {
  field("folder", value.folder);
  field("command", value.command);
  field("run_tag", value.run_tag);
  field("counters", value.counters);
  field("replay", value.replay);
  field("kernel", value.kernel);
  field("skip", value.skip);
  field("nvtx_range", value.nvtx_range);
  field("metrics", value.metrics);
  field("sample_only", value.sample_only);
  field("prove", value.prove);
  field("lines_folder", value.lines_folder);
}

std::string settings_text(const ProfileSettings& settings) { return json_text(encode(settings)); }

ProfileSettings read_settings(const std::string& text) { return decoded<ProfileSettings>(parse_json(text)); }

}  // namespace warpbound
