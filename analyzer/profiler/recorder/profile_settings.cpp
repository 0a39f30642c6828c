#include "analyzer/profiler/recorder/profile_settings.hpp"

#include "support/json_codec.hpp"
#include "support/kernel_filter.hpp"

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
  field("extent", value.extent);
  field("cache", value.cache);
  field("cubin_folder", value.cubin_folder);
  field("count", value.count);
  field("has_peers", value.has_peers);
  field("has_setup", value.has_setup);
}

void validate(const ProfileSettings& settings) {
  constexpr std::size_t most_metrics = 32;
  if (settings.metrics.size() > most_metrics) throw InputError("--metric may be given at most 32 times");
  if (settings.skip < 0) throw InputError("--skip must not be negative");
  if (!settings.counters && settings.asks_to_count())
    throw InputError("--timing-only leaves nothing to replay or count");
  if (!settings.counters && (settings.sample_only || settings.lines_folder))
    throw InputError("--timing-only reads no counters, which --sample-only and --lines need");
  if (settings.sample_only && settings.asks_to_count())
    throw InputError("--sample-only counts no launch, which --count, --replay and --metric need");
  if (settings.kernel) KernelFilter{*settings.kernel};  // NOLINT(bugprone-unused-raii): it throws for a bad pattern
}

std::string settings_text(const ProfileSettings& settings) { return json_text(encode(settings)); }

ProfileSettings read_settings(const std::string& text) { return decoded<ProfileSettings>(parse_json(text)); }

}  // namespace warpbound
