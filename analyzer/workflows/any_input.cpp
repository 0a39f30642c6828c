#include "analyzer/workflows/any_input.hpp"

#include <fstream>

#include "analyzer/inputs/ncu_table.hpp"
#include "analyzer/inputs/text_kind.hpp"
#include "analyzer/traces/pytorch_trace.hpp"
#include "analyzer/workflows/saved_reports.hpp"
#include "models/strings.hpp"
#include "reports/json_format.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

// Without zero bytes and byte order marks, so that the ASCII in UTF-16 reads as ASCII.
std::string start_of(const std::filesystem::path& path) {
  constexpr std::streamsize enough = 1 << 20;  // A program's own output may stand before an export's table.

  std::string start(enough, '\0');
  std::ifstream file(rereadable(path), std::ios::binary);
  start.resize(file.read(start.data(), enough).gcount());
  std::erase(start, '\0');
  start.erase(0, start.find_first_not_of("\xEF\xBB\xBF\xFE\xFF"));
  return start;
}

}  // namespace

InputKind kind_of_input(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored) || is_kernel_file(path)) return InputKind::build;
  const std::string start = with_context(path, [&] { return start_of(path); });
  if (begins_like_json(start))
    return contains(start, concat("\"", kReportFormat, "\"")) ? InputKind::report : InputKind::run;
  const std::string name = lowercase(path.filename().string());
  for (const std::string_view extension : {".json", ".jsonc", ".json.gz", ".csv", ".ncu-rep"}) {
    if (name.ends_with(extension)) return InputKind::run;
  }
  const bool is_binary = start.starts_with("\177ELF") || start.starts_with("!<arch>");
  const bool is_recording =
      with_context(path, [&] { return !is_binary && (has_ncu_table(start) || is_pytorch_trace(path)); });
  return is_recording ? InputKind::run : InputKind::build;
}

Outcome read_inputs(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  std::vector<Report> parts;
  std::optional<Error> failure;
  const auto add = [&](Outcome outcome) {
    parts.push_back(std::move(outcome.report));
    if (!failure || failure->failure() == Failure::rejected) failure = outcome.failure ? outcome.failure : failure;
  };
  std::vector<std::filesystem::path> builds;
  for (const std::filesystem::path& path : paths) {
    if (kind_of_input(path) == InputKind::build) {
      builds.push_back(path);
      continue;
    }
    add(analyze_file(path, options.analyze));
    for (Run& run : parts.back().runs) {
      if (!run.input || *run.input == path.filename()) run.input = path;
    }
  }
  if (!builds.empty()) add(inspect_files(builds, options.inspect));
  return {merge_reports(std::move(parts)), failure};
}

Report read_baseline(const std::filesystem::path& path, InputOptions options) {
  if (kind_of_input(path) == InputKind::report) options.analyze.device.reset();
  Outcome outcome = read_inputs({path}, options);
  if (outcome.failure && outcome.failure->failure() != Failure::rejected) throw Error(*outcome.failure);
  if (outcome.report.kernels.empty()) throw InputError(concat(path.string(), ": it has no kernel"));
  return std::move(outcome.report);
}

}  // namespace warpbound
