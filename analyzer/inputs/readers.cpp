#include "analyzer/inputs/readers.hpp"

#include <algorithm>

#include "analyzer/inputs/binary/binary.hpp"
#include "analyzer/inputs/binary/fatbin.hpp"
#include "analyzer/inputs/ncu/ncu_csv.hpp"
#include "analyzer/inputs/ncu/ncu_import.hpp"
#include "analyzer/inputs/ncu/ncu_text.hpp"
#include "analyzer/inputs/text_signs.hpp"
#include "analyzer/inputs/traces/profiler_tables.hpp"
#include "analyzer/inputs/traces/pytorch_trace.hpp"
#include "analyzer/inputs/traces/sqlite_file.hpp"
#include "analyzer/inputs/traces/table_json.hpp"
#include "analyzer/inputs/traces/table_scanner.hpp"
#include "analyzer/inputs/traces/trace_database.hpp"
#include "analyzer/inputs/traces/trace_import.hpp"
#include "reports/json/format.hpp"
#include "support/input_files.hpp"
#include "support/json_file.hpp"
#include "support/mapped_file.hpp"
#include "support/text_decoding.hpp"

namespace warpbound {
namespace {

using Path = std::filesystem::path;
using GivenDevice = const std::optional<DeviceProfile>&;

// A file whose kind is being recognised. It is read only as far as the checks need, and looks empty if it is
// unreadable.
class CandidateFile {
 public:
  explicit CandidateFile(const Path& path)
      : path_(path), source_(with_context(path, [&] { return rereadable(path); })) {}

  [[nodiscard]] const Path& path() const { return path_; }

  [[nodiscard]] bool is_folder() const {
    std::error_code ignored;
    return std::filesystem::is_directory(source_, ignored);
  }

  [[nodiscard]] bool ends_with(std::initializer_list<std::string_view> endings) const {
    const std::string name = lowercase(path_.filename().string());
    return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) { return name.ends_with(ending); });
  }

  std::string_view bytes() { return (file_ ? *file_ : file_.emplace(source_)).bytes(); }

  const std::string& text() {
    if (text_) return *text_;
    text_.emplace();
    if (std::ssize(bytes()) <= kLargestTextFile) text_ = decode_text(std::string(bytes()));
    return *text_;
  }

 private:
  Path path_;
  Path source_;
  std::optional<MappedFile> file_;
  std::optional<std::string> text_;
};

struct Reader {
  InputKind kind;
  bool (*recognises)(CandidateFile& file);
  decltype(Input::read) read = nullptr;

  bool takes(CandidateFile& file) const {
    try {
      return recognises(file);
    } catch (const Error&) {
      return false;
    }
  }
};

// Text can be cut or filtered without a sign of it.
Report from_text(Report report) {
  for (Run& run : report.runs) run.may_omit = Omissions::kernels;
  return report;
}

Report read_ncu_output(const Path& path, GivenDevice device) {
  return from_text(import_ncu_export(read_text(path), device));
}

Report read_tables(const Path& path, GivenDevice device) {
  return from_text(import_traces(read_profiler_tables(read_text(path)), device));
}

// The first row that recognises a file decides. The surest signs come first, because a log may quote source code, a
// source or a launch file may quote a log, and a program's output before a table may be anything.
const std::vector<Reader>& readers() {
  using enum InputKind;
  static const std::vector<Reader> table{
      {folder, [](CandidateFile& file) { return file.is_folder(); }},
      {binary,
       [](CandidateFile& file) {
         return file.ends_with({".cubin", ".fatbin"}) || is_binary(file.bytes());
       }},
      {recording, [](CandidateFile& file) { return file.ends_with({".ncu-rep"}) && !file.bytes().empty(); },
       import_ncu_report},
      {recording, [](CandidateFile& file) { return is_sqlite_file(file.bytes()); },
       [](const Path& path, GivenDevice device) {
         return import_traces(read_trace_database(MappedFile(rereadable(path)).bytes()), device);
       }},
      {recording,
       [](CandidateFile& file) {
         return is_nsys_report(file.bytes()) || (file.ends_with({".nsys-rep", ".qdrep"}) && !file.bytes().empty());
       },
       [](const Path& path, GivenDevice device) { return import_traces(read_nsys_report(path), device); }},
      {ptx, [](CandidateFile& file) { return file.ends_with({".ptx"}); }},
      {ptx, [](CandidateFile& file) { return file.ends_with({".cu"}) && is_ptx(file.text()); }},
      {source,
       [](CandidateFile& file) {
         return file.ends_with({".cu", ".cuh"});
       }},
      {recording, [](CandidateFile& file) { return is_pytorch_trace(file.path()); },
       [](const Path& path, GivenDevice device) { return import_traces({read_pytorch_trace(path)}, device); }},
      {container,
       [](CandidateFile& file) {
         return !file.ends_with({".json", ".csv"}) && holds_fatbin(file.bytes());
       }},
      {ptx, [](CandidateFile& file) { return is_ptx(file.text()); }},
      {report,
       [](CandidateFile& file) {
         return begins_like_json(file.text()) && contains(file.text(), concat("\"", kReportFormat, "\""));
       },
       [](const Path& path, GivenDevice) {
         Report saved;
         read_json(read_text(path), [&](const Json& document) { saved = read_report(document); });
         return saved;
       }},
      {recording, [](CandidateFile& file) { return has_ncu_csv(file.text()) && !is_json(file.text()); },
       read_ncu_output},
      {recording, [](CandidateFile& file) { return is_json_table(file.text()); }, read_tables},
      // A notebook is JSON too, and may hold a log.
      {launches,
       [](CandidateFile& file) { return is_json(file.text()) && !contains(file.text(), "Compiling entry function"); }},
      {source, [](CandidateFile& file) { return begins_like_source(file.text()); }},
      {launches,
       [](CandidateFile& file) {
         return file.ends_with({".json", ".jsonc"});
       }},
      {recording, [](CandidateFile& file) { return has_ncu_text(file.text()); }, read_ncu_output},
      // A job's output may hold both its build and its profile, of which `analyze` reads the second.
      {InputKind::log,
       [](CandidateFile& file) { return has_log_line(file.text()) && has_profiler_output(file.text()); }, read_tables},
      {InputKind::log, [](CandidateFile& file) { return has_log_line(file.text()); }},
      {recording, [](CandidateFile& file) { return has_profiler_output(file.text()); }, read_tables},
      {recording, [](CandidateFile& file) { return has_ncu_messages(file.text()); }, read_ncu_output},
      {launches, [](CandidateFile& file) { return begins_like_json(file.text()); }},
      {recording,
       [](CandidateFile& file) {
         return file.ends_with({".csv", ".json.gz", ".ncu-rep", ".nsys-rep", ".sqlite"});
       },
       [](const Path& path, GivenDevice) -> Report { refuse_as_run(path); }},
      {source, [](CandidateFile& file) { return contains(file.text(), "__global__"); }},
  };
  return table;
}

Input input_of(CandidateFile& file) {
  for (const Reader& reader : readers()) {
    if (reader.takes(file)) return {file.path(), reader.kind, reader.read};
  }
  return {file.path()};
}

}  // namespace

Input recognise(const Path& path) {
  CandidateFile file(path);
  return input_of(file);
}

std::vector<Input> recognise_all(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) inputs.push_back(recognise(path));
  return inputs;
}

bool is_of_kind(const Path& path, InputKind kind) {
  const UntrackedReads untracked;
  CandidateFile file(path);
  const auto claims = [&](const Reader& reader) { return reader.kind == kind && reader.takes(file); };
  return std::any_of(readers().begin(), readers().end(), claims) && input_of(file).kind == kind;
}

void refuse_as_run(const Path& path) {
  throw InputError(
      trim(read_text(path)).empty()
          ? "it is empty"
          : "it is not a launch file, a report, or the output of Nsight Compute, Nsight Systems, nvprof or "
            "PyTorch's profiler");
}

}  // namespace warpbound
