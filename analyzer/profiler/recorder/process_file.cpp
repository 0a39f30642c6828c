#include "analyzer/profiler/recorder/process_file.hpp"

#include <unistd.h>
#include <algorithm>
#include <array>

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/strings.hpp"
#include "reports/json/format.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

std::optional<int> launcher_rank() {
  for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const auto rank = plain_number(environment_variable(variable).value_or(""));
    if (rank >= 0.0 && rank < 1e9) return static_cast<int>(*rank);
  }
  return std::nullopt;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

bool is_one_of_several_ranks() {
  std::optional<double> ranks;
  for (const char* variable :
       {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"})
    ranks = std::max(ranks, plain_number(environment_variable(variable).value_or("")));
  // PMIx alone does not say how many there are.
  return launcher_rank() > 0 || (ranks ? *ranks > 1 : environment_variable("PMIX_RANK").has_value());
}

ProcessFile::ProcessFile(const ProfileSettings& settings, GpuLookup attributes_of_gpu)
    : settings_(settings),
      attributes_of_gpu_(std::move(attributes_of_gpu)),
      process_(getpid()),
      rank_(launcher_rank()) {}

std::optional<int> ProcessFile::device_of(int gpu) {
  const auto [place, is_new] = device_of_gpu_.try_emplace(gpu);
  if (!is_new) return place->second;
  try {
    devices_.push_back(profile_for(attributes_of_gpu_(gpu), notes_));
    place->second = static_cast<int>(devices_.size()) - 1;
  } catch (const Error& error) {
    notes_.push_back(concat("GPU ", gpu, " has no profile: ", error.what(), "."));
  }
  return place->second;
}

void ProcessFile::write(Snapshot snapshot) {
  Report& report = snapshot.report;
  Run& run = report.runs.front();
  if (report.kernels.empty() && run.notes.empty()) return;
  run.input = settings_.command;
  run.host = host_name();
  run.rank = rank_;
  run.program->process = process_;
  for (KernelReport& kernel : report.kernels) {
    kernel.device = device_of(*kernel.device);
    if (kernel.device) kernel.observation.arch = devices_[*kernel.device].arch;
  }
  report.devices = devices_;
  run.notes.insert(run.notes.end(), notes_.begin(), notes_.end());
  const std::string name = concat("warpbound-", *run.host, rank_ ? concat("-rank", *rank_) : "", "-", process_, "-",
                                  settings_.run_tag, ".json");
  write_file(std::filesystem::path(settings_.folder) / name, report_json(report));
  if (!snapshot.stalls.empty()) write_stalls(stall_file_of(settings_.code_folder, name), snapshot.stalls);
}

}  // namespace warpbound
