#include "reports/json/saved_reports.hpp"

#include <algorithm>
#include <map>

#include "models/base/errors.hpp"
#include "models/base/lists.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/kernels/keys.hpp"
#include "reports/json/format.hpp"
#include "support/json_file.hpp"

namespace warpbound {
namespace {

template <class Item>
void append_shifted(std::vector<Item>& all, std::vector<Item>& items, int first_kernel) {
  for (Item& item : items) {
    if (item.kernel) *item.kernel += first_kernel;
    all.push_back(std::move(item));
  }
}

template <class Item>
void add_new(std::vector<Item>& all, const std::vector<Item>& items) {
  for (const Item& item : items) add_once(all, item);
}

void add_gate(Gate& all, Gate& part, int first_kernel, int first_run) {
  for (Violation& violation : part.violations) {
    if (violation.program) violation.program->run += first_run;
  }
  all.passed = all.passed && part.passed;
  add_new(all.rules, part.rules);
  append_shifted(all.violations, part.violations, first_kernel);
  all.notes.insert(all.notes.end(), part.notes.begin(), part.notes.end());
}

void add_comparison(Comparison& all, Comparison& part, int first_kernel, int first_run) {
  for (ProgramChange& change : part.program_changes) {
    change.part.run += first_run;
    all.program_changes.push_back(std::move(change));
  }
  for (OldTime& old : part.old_times) {
    old.kernel += first_kernel;
    all.old_times.push_back(old);
  }
  add_new(all.baseline_inputs, part.baseline_inputs);
  add_new(all.baseline_gpus, part.baseline_gpus);
  add_new(all.notes, part.notes);
  all.unchanged += part.unchanged;
  append_shifted(all.changes, part.changes, first_kernel);
  sort_changes(all);
}

}  // namespace

Report load_report(const std::filesystem::path& path) { return read_json_file(path, read_report); }

Report merge_reports(std::vector<Report> parts) {
  Report all;
  std::size_t kernels = 0;
  for (const Report& part : parts) kernels += part.kernels.size();
  all.kernels.reserve(kernels);
  std::map<std::string, int> device_by_text;
  for (Report& part : parts) {
    const int first_run = static_cast<int>(all.runs.size());
    const int first_kernel = static_cast<int>(all.kernels.size());
    std::vector<int> devices;
    for (DeviceProfile& device : part.devices) {
      const auto [entry, is_new] = device_by_text.emplace(profile_json(device), all.devices.size());
      if (is_new) all.devices.push_back(std::move(device));
      devices.push_back(entry->second);
    }
    for (Run& run : part.runs) {
      if (run.sweep) {
        if (run.sweep->best) *run.sweep->best += first_kernel;
        for (int& tie : run.sweep->ties) tie += first_kernel;
      }
      all.runs.push_back(std::move(run));
    }
    for (KernelReport& kernel : part.kernels) {
      kernel.run += first_run;
      if (kernel.device) kernel.device = devices.at(*kernel.device);
      if (kernel.key.empty()) kernel.key = base_key(kernel.observation);
      all.kernels.push_back(std::move(kernel));
    }
    if (part.gate) add_gate(all.gate ? *all.gate : all.gate.emplace(), *part.gate, first_kernel, first_run);
    if (part.comparison) {
      add_comparison(all.comparison ? *all.comparison : all.comparison.emplace(), *part.comparison, first_kernel,
                     first_run);
    }
    part = {};  // This frees the part, so that a large job is not held twice.
  }
  make_keys_unique(all);
  return all;
}

}  // namespace warpbound
