#include "reports/html/kernel_data.hpp"

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/summaries/inspection.hpp"
#include "reports/html/best_changes.hpp"
#include "reports/html/chart_data.hpp"
#include "reports/html/source_listing.hpp"
#include "reports/json/parts.hpp"
#include "reports/labels.hpp"
#include "reports/tuning_labels.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

void erase_undrawn(Json& json) {
  for (const char* undrawn : {"counters", "reported", "declared", "buffers", "lines", "extra_metrics"})
    json.erase(undrawn);
  for (const char* undrawn : {"curves", "allocation", "limits"}) json["occupancy"].erase(undrawn);
  for (Json& finding : json["findings"]) {
    if (finding.contains("location") && finding["location"].is_object()) finding["location"].erase("source");
  }
  if (json["demangled"] == json["name"]) json.erase("demangled");
  if (Json& simulation = json["simulation"]; simulation.is_object()) {
    for (const char* undrawn : {"counters", "life", "traffic", "lines"}) simulation.erase(undrawn);
  }
}

// A compiler's log has the bytes; a binary only marks the instructions.
Json spills_of(const KernelReport& kernel) {
  const Resources& resources = kernel.observation.resources;
  const std::int64_t marked = spill_instructions(kernel.observation);
  if (spill_bytes(resources) > 0) {
    const auto text = [](std::int64_t bytes) { return bytes_text(static_cast<double>(bytes)); };
    return {{"amount", spill_bytes(resources)},
            {"brief", or_dash(resources.spill_store_bytes, text)},
            {"text", concat(or_dash(resources.spill_store_bytes, text), " stored, ",
                            or_dash(resources.spill_load_bytes, text), " loaded")}};
  }
  if (marked > 0) return {{"amount", marked}, {"brief", plural(marked, "op")}, {"text", plural(marked, "instruction")}};
  return spill_bytes_of(kernel) ? Json{{"amount", 0}, {"brief", "0"}} : Json();
}

}  // namespace

Json kernel_data(const KernelRow& row) {
  const KernelReport& kernel = *row.kernel;
  Json json = kernel_json(kernel);
  erase_undrawn(json);
  json.erase("callers");  // The program's tree has them.
  json["label"] = row.name;
  json["title"] = row.title();
  if (!row.basis.empty()) json["basis_label"] = row.basis;
  if (!row.scope.empty()) json["main_scope"] = row.scope;
  json["verdict_label"] = verdict_label(kernel);
  json["replay_label"] = encode(replay_label(kernel));
  if (has_other_outputs(kernel)) json["has_other_outputs"] = true;
  json["sweep_label"] = encode(sweep_label(kernel));
  json["failure"] = encode(launch_failure_of(kernel));
  json["shared_bytes"] = encode(shared_bytes_of(kernel));
  json["spills"] = spills_of(kernel);
  json["block_size"] = encode(block_size_of(kernel));
  json["share_of_peak"] = encode(share_of_peak_of(kernel));
  json["alike"] = kernels_alike(kernel.observation);
  json["gain"] = encode(best_speedup_of(kernel));
  json["stalls"] = stall_shares(kernel.observation.known_counters());
  json["roof"] = roof_point(kernel);
  json["listing"] = source_listing(kernel);
  json["what_if"]["fitting_note"] = encode(fitting_note(kernel));
  if (kernel.assessment.littles_law.bytes_in_flight_per_sm || kernel.assessment.bottleneck.verdict != Verdict::unknown)
    json["littles_law"].update(littles_law_placing(kernel));
  return json;
}

}  // namespace warpbound
