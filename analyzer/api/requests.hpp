#pragma once

#include "analyzer/api/launch_settings.hpp"
#include "analyzer/api/workflows/any_input.hpp"
#include "analyzer/api/workflows/sweep.hpp"
#include "analyzer/gates/gate.hpp"
#include "analyzer/profiler/recorder/profile_settings.hpp"

// A request and a function for each command that makes a report. None prints, ends the process or remembers anything.
// A function throws an Error where it has no report to give.
namespace warpbound {

struct Answer {
  Report report;
  std::optional<Error> error;      // what left the report incomplete
  std::optional<Failure> failure;  // the error's, or what the report itself explains, such as a gate that failed

  [[nodiscard]] int exit_status() const { return failure ? static_cast<int>(*failure) : 0; }
};

struct AnalyzeRequest {
  std::optional<std::filesystem::path> input;  // unset where `launch` describes all
  LaunchSettings launch;
  AnalyzeOptions options;
};
Answer answer(const AnalyzeRequest& request);

struct SweepRequest {
  // One or the other.
  std::optional<std::filesystem::path> input;
  std::optional<std::string> probe;

  LaunchSettings launch;
  SweepAxes axes;
  AnalyzeOptions options;
};
Answer answer(SweepRequest request);

struct OccupancyRequest {
  LaunchEntry launch;
  std::optional<DeviceProfile> device;  // unset: the launch's architecture
  std::optional<int> sms;
};
Answer answer(const OccupancyRequest& request);

struct InspectRequest {
  std::vector<Input> inputs;
  InspectOptions options;
};
Answer answer(InspectRequest request);

// How `diff` and `check` take inputs of any kind.
struct Reading {
  InputOptions options;
  LaunchSettings launch;  // With any, code is launched rather than inspected.

  [[nodiscard]] bool launches(const Input& input) const {
    return !launch.empty() && (input.holds_code() || input.kind == InputKind::launches);
  }
};

struct DiffRequest {
  Input before;
  Input after;
  Reading reading;
};
Answer answer(const DiffRequest& request);

struct CheckRequest {
  std::vector<Input> inputs;
  std::optional<Input> baseline;
  Policy policy;
  Reading reading;
};
Answer answer(const CheckRequest& request);

struct ReportRequest {
  std::vector<std::string> paths;
  std::vector<int> ranks;  // empty for all
};
Answer answer(const ReportRequest& request);

struct DevicesRequest {
  std::vector<std::string> names;  // empty for all
};
Answer answer(const DevicesRequest& request);

struct CalibrateRequest {
  WorkerSetup worker;
  Progress progress;
};
Answer answer(const CalibrateRequest& request);

struct DoctorRequest {
  WorkerSetup worker;
};
Answer answer(const DoctorRequest& request);

// What the injected library has recorded in the caller's own process, with these settings.
struct JudgeRequest {
  ProfileSettings settings;
};
Answer answer(const JudgeRequest& request);

// Throws if a profile has no kernel, and says why that may be.
void refuse_empty_profile(const Report& report, const ProfileSettings& settings);

}  // namespace warpbound
