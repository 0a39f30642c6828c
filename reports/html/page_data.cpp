#include "reports/html/page_data.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "models/base/strings.hpp"
#include "reports/html/best_changes.hpp"
#include "reports/html/chart_data.hpp"
#include "reports/html/kernel_data.hpp"
#include "reports/html/kernel_titles.hpp"
#include "reports/html/line_tree.hpp"
#include "reports/html/outcome_data.hpp"
#include "reports/html/rank_data.hpp"
#include "reports/joined_rows.hpp"
#include "reports/json/parts.hpp"
#include "reports/labels.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

void drop_nulls(Json& json) {
  if (!json.is_structured()) return;
  for (Json& item : json) drop_nulls(item);
  if (!json.is_object()) return;
  Json kept = Json::object();
  for (const auto& item : json.items()) {
    if (!item.value().is_null()) kept.emplace(item.key(), std::move(item.value()));
  }
  json = std::move(kept);
}

// Each once: the ranks of a job tend to say the same.
Json unread_inputs(const Report& report) {
  std::set<std::string_view> seen;
  Json sentences = Json::array();
  for (const Run& run : report.runs) {
    for (const std::string& sentence : run.unread) {
      if (seen.insert(sentence).second) sentences.push_back(sentence);
    }
  }
  return sentences;
}

class PageMaker {
 public:
  explicit PageMaker(const Report& full)
      : full_(full), joined_(join_ranks(full)), shown_(joined_ ? joined_->report : full) {
    for (std::size_t run = 0; run < by_run_.size(); ++run) {
      const auto& program = shown_.runs[run].program;
      if (program) {
        add_rows(titled_rows(by_run_[run], &*program));
      } else {
        outside_programs_.insert(outside_programs_.end(), by_run_[run].begin(), by_run_[run].end());
      }
    }
    add_rows(titled_rows(outside_programs_, nullptr));
    if (!full.comparison) return;
    for (const OldTime& old : full.comparison->old_times) old_times_[old.kernel] = old;
  }

  // Those that are listed, and then single ranks' own, each `of` a listed one.
  void give_kernels(const std::function<void(const Json&)>& take) {
    const auto give = [&](Json json) {
      drop_nulls(json);
      take(json);
    };
    const std::vector<int> records = records_of_listed();
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      Json json = kernel(rows_[index], shown_, records[index]);
      if (joined_ && index < joined_->job.kernels.size())
        json["ranks"] = kernel_ranks_json(full_, joined_->job, joined_->job.kernels[index]);
      give(std::move(json));
    }
    for (const int member : kernels_kept_in_full(full_, joined_)) {
      const int listed = joined_->kernel_of[member];
      const KernelReport& own = full_.kernels[member];
      Json json = kernel({.kernel = &own, .name = rows_[listed].name, .variant = rows_[listed].variant}, full_, member);
      json.update({{"of", listed}, {"run", joined_->job.run}});
      give(std::move(json));
    }
  }

  // It holds the kernels' devices and curves, so it comes after them.
  [[nodiscard]] Json head() const {
    Report bare{.runs = shown_.runs};
    for (const DeviceProfile* device : devices_) bare.devices.push_back(*device);
    Json json = report_head(bare);
    for (std::size_t index = 0; index < devices_.size(); ++index) {
      json["devices"][index].update(
          {{"label", device_label(*devices_[index])}, {"modelled", modelled_curves(*devices_[index])}});
    }
    for (std::size_t run = 0; run < by_run_.size(); ++run) {
      if (const auto& program = shown_.runs[run].program)
        add_program_labels(json["runs"][run]["program"], *program, by_run_[run]);
    }
    json["gate"] = gate_json(full_, joined_);
    json["comparison"] = comparison_json(full_, joined_);
    json["job"] = joined_ ? job_json(joined_->job) : Json();
    json["unread"] = unread_inputs(full_);
    json["occupancy_curves"] = curves_.json();
    if (const auto change = change_that_saves_most(outside_programs_)) json["best_change"] = change_json(*change);
    drop_nulls(json);
    return json;
  }

 private:
  [[nodiscard]] std::ptrdiff_t index_of(const KernelReport* listed) const { return listed - shown_.kernels.data(); }

  void add_rows(std::vector<KernelRow> rows) {
    for (KernelRow& row : rows) rows_[index_of(row.kernel)] = std::move(row);
  }

  // For each listed kernel, the one of the full report whose record it holds.
  [[nodiscard]] std::vector<int> records_of_listed() const {
    std::vector<int> records(rows_.size());
    for (int index = 0; index < std::ssize(full_.kernels); ++index) {
      const int listed = joined_ ? joined_->kernel_of[index] : index;
      const bool stands_for_ranks = joined_ && is_of_job(index, *joined_);
      if (!stands_for_ranks || joined_->job.kernels[listed].typical_run == full_.kernels[index].run)
        records[listed] = index;
    }
    return records;
  }

  [[nodiscard]] std::vector<const DeviceProfile*> listed_devices() const {
    std::vector<const DeviceProfile*> devices;
    if (joined_) return devices;
    for (const DeviceProfile& device : shown_.devices) devices.push_back(&device);
    return devices;
  }

  // The ranks' GPUs of one model are drawn as one.
  std::ptrdiff_t place_of_model(const DeviceProfile& device) {
    auto found = std::find_if(devices_.begin(), devices_.end(), [&](const DeviceProfile* known) {
      return known->display_name == device.display_name && known->sm_count == device.sm_count;
    });
    if (found == devices_.end()) found = devices_.insert(found, &device);
    return found - devices_.begin();
  }

  Json kernel(const KernelRow& row, const Report& holder, int record) {
    const DeviceProfile* device = holder.device_of(*row.kernel);
    Json json = kernel_data(row);
    if (device != nullptr && joined_) json["device"] = place_of_model(*device);
    json["occupancy_curves"] = encode(curves_.index_of(*row.kernel, device));
    if (const auto old = old_times_.find(record); old != old_times_.end())
      json["before"] = {{"time_us", encode(old->second.time_us)}, {"predicted", old->second.predicted}};
    return json;
  }

  [[nodiscard]] Json change_json(const WorthwhileChange& change) const {
    return {{"speedup", encode(change.speedup)},
            {"message", change.message},
            {"kernel", change.kernel != nullptr ? Json(index_of(change.kernel)) : Json()},
            {"kernel_speedup", encode(change.kernel_speedup)},
            {"namesakes", change.namesakes},
            {"place", change.line ? Json(place_label(change.line->file, change.line->line)) : Json()},
            {"source", encode(change.line.value_or(SourceLine{}).source)}};
  }

  void add_program_labels(Json& json, const ProgramSummary& program,
                          const std::vector<const KernelReport*>& kernels) const {
    json["lines"] = line_tree(program, kernels, [&](const KernelReport* kernel) { return index_of(kernel); });
    if (program.step) {
      json["step"].erase("operations");
      json["step"]["sentence"] = step_sentence(*program.step);
    }
    json["nothing_sentence"] = encode(nothing_to_change_sentence(program));
    json["gaps_sentence"] = encode(gaps_sentence(program));
    json["overhead_sentence"] = encode(overhead_sentence(program));
    Json& changes = json["findings"] = Json::array();
    for (const WorthwhileChange& change : changes_to_program(program, kernels)) changes.push_back(change_json(change));
    auto entry = json["scopes"].begin();
    for (const ScopeRow& row : scope_rows(program, kernels, program.scopes.size())) {
      (entry++)->update(
          {{"share", encode(row.share)}, {"verdict", encode(row.verdict)}, {"verdict_text", row.verdict_text}});
    }
  }

  const Report& full_;
  std::optional<JoinedRanks> joined_;
  const Report& shown_;
  std::vector<std::vector<const KernelReport*>> by_run_ = shown_.kernels_by_run();
  std::vector<KernelRow> rows_ = std::vector<KernelRow>(shown_.kernels.size());
  std::vector<const DeviceProfile*> devices_ = listed_devices();
  std::vector<const KernelReport*> outside_programs_;
  std::map<int, OldTime> old_times_;
  OccupancyCurveSets curves_;
};

}  // namespace

Json page_data(const Report& report, const std::function<void(const Json&)>& take_kernel) {
  PageMaker maker(report);
  maker.give_kernels(take_kernel);
  return maker.head();
}

}  // namespace warpbound
