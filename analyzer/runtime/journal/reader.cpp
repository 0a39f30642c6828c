#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/inputs/binary/byte_view.hpp"
#include "analyzer/runtime/journal/records.hpp"
#include "models/base/lists.hpp"
#include "models/base/number_text.hpp"
#include "models/program/launch_groups.hpp"
#include "models/program/timeline.hpp"
#include "reports/json/format.hpp"

namespace warpbound::runtime {
namespace {

struct RowTotals {
  bool is_wanted = true;
  std::int64_t launches = 0;
  std::int64_t borrowed = 0;
  std::int64_t guessed = 0;
  std::int64_t time_ns = 0;
};

void add_totals(const RowTotals& totals, Observation& observation) {
  observation.timing.launch_count = totals.launches;
  if (totals.time_ns > 0) observation.timing.total_us = microseconds(totals.time_ns);
  if (!observation.simulation || totals.borrowed + totals.guessed == 0) return;
  Simulation& simulation = *observation.simulation;
  simulation.assumptions.push_back(concat(
      count_text(totals.borrowed + totals.guessed), " of its ", count_text(totals.launches),
      " launches had other arguments or data, and were given the time of an earlier one",
      totals.guessed > 0 ? ", although those decide its path." : ", since those had made no difference so far."));
  if (totals.guessed == 0) return;
  simulation.gaps.push_back(simulation.assumptions.back());
  if (simulation.trust != Trust::none) simulation.trust = Trust::weak;
}

class JournalReader {
 public:
  JournalReader(const DeviceProfile& device, const KernelFilter* filter)
      : filter_(filter),
        report_{.devices = {device}, .runs = {{.command = "profile"}}},
        program_(
            report_.runs[0].program.emplace(ProgramSummary{.complete = false, .simulated_on = device.display_name})) {}

  void read(Record kind, ByteView payload) {
    const std::string_view text = payload.bytes();
    switch (kind) {
      case Record::row: add_row(std::move(read_report(parse_json(std::string(text))).kernels.at(0).observation)); break;
      case Record::launch: add_launch(payload.read<TimedLaunch>(0, "a launch")); break;
      case Record::copy: {
        const auto [interval, copy] = payload.read<TimedCopy>(0, "a copy");
        timeline_.add_copy(0, interval.start_ns, interval.end_ns, copy);
        break;
      }
      case Record::fault:
        report_.kernels.at(payload.read<int>(0, "a fault")).observation.error = text.substr(sizeof(int));
        break;
      case Record::loss: report_.runs[0].unread.emplace_back(text); [[fallthrough]];
      case Record::note: report_.runs[0].notes.emplace_back(text); break;
      case Record::stack: add_stack(split(text, '\0')); break;
      case Record::end: program_.complete = true; break;
    }
  }

  Report finish(const NameLines& name_lines) {
    for (std::size_t row = 0; row < totals_.size(); ++row) {
      Observation& observation = report_.kernels[row].observation;
      add_totals(totals_[row], observation);
      program_.kernel_time_us += observation.timing.total_us.value_or(0);
    }
    std::erase_if(report_.kernels, [](const KernelReport& row) {
      return row.observation.timing.launch_count == 0 && !row.observation.error;
    });
    std::ranges::stable_sort(report_.kernels, std::greater(),
                             [](const KernelReport& row) { return row.observation.timing.total_us; });
    // The host's own work is not simulated, so the GPU's idle time is not known.
    ProgramSummary timed;
    timeline_.summarize(timed);
    program_.transfers = std::move(timed.transfers);
    replace_marks(name_lines);
    return std::move(report_);
  }

 private:
  void add_row(Observation observation) {
    totals_.push_back({filter_ == nullptr || filter_->accepts(observation.name, observation.demangled)});
    report_.add(std::move(observation), 0);
  }

  void add_launch(const TimedLaunch& launch) {
    timeline_.add_kernel(0, launch.interval.start_ns, launch.interval.end_ns, std::nullopt);
    RowTotals& totals = totals_.at(launch.row);
    if (!totals.is_wanted) return;
    const std::int64_t time_ns = launch.interval.end_ns - launch.interval.start_ns;
    ++totals.launches;
    totals.borrowed += launch.source == TimeSource::borrowed ? 1 : 0;
    totals.guessed += launch.source == TimeSource::guessed ? 1 : 0;
    totals.time_ns += time_ns;
    ++program_.launch_count;
    program_.tiny_launch_count += time_ns > 0 && static_cast<double>(time_ns) < 1000 * kTinyLaunchUs ? 1 : 0;
  }

  void add_stack(const std::vector<std::string_view>& words) {
    Stack& stack = stacks_.emplace_back();
    for (std::size_t at = 0; at + 1 < words.size(); at += 2)
      stack.push_back({std::string(words[at + 1]), std::stoull(std::string(words[at]))});
  }

  std::vector<std::string*> texts_with_marks() {
    std::vector<std::string*> texts;
    const auto add = [&](std::vector<std::string>& list) {
      for (std::string& text : list) texts.push_back(&text);
    };
    add(report_.runs[0].notes);
    add(report_.runs[0].unread);
    for (KernelReport& kernel : report_.kernels) {
      Observation& observation = kernel.observation;
      if (observation.error) texts.push_back(&*observation.error);
      if (!observation.simulation) continue;
      add(observation.simulation->assumptions);
      add(observation.simulation->gaps);
    }
    std::erase_if(texts, [](const std::string* text) { return !contains(*text, kMarkStart); });
    return texts;
  }

  // Looking a line up is slow, so only those that are shown are.
  void replace_marks(const NameLines& name_lines) {
    const std::vector<std::string*> texts = texts_with_marks();
    std::vector<std::string> marks;
    std::vector<Stack> shown;
    for (std::size_t index = 0; index < stacks_.size(); ++index) {
      const std::string mark = concat(kMarkStart, index, ">");
      if (std::ranges::none_of(texts, [&](const std::string* text) { return contains(*text, mark); })) continue;
      marks.push_back(mark);
      shown.push_back(stacks_[index]);
    }
    const std::vector<std::string> lines = name_lines(shown);
    for (std::string* text : texts) {
      for (std::size_t index = 0; index < marks.size(); ++index) *text = replace_all(*text, marks[index], lines[index]);
    }
    // Two stacks may have led to one line.
    for (std::vector<std::string>* list : {&report_.runs[0].notes, &report_.runs[0].unread}) {
      for (const std::string& text : std::exchange(*list, {})) add_once(*list, text);
    }
  }

  const KernelFilter* filter_;
  Report report_;
  ProgramSummary& program_;
  std::vector<RowTotals> totals_;
  Timeline timeline_;
  std::vector<Stack> stacks_;
};

}  // namespace

Report read_journal(std::string_view bytes, const DeviceProfile& device, const KernelFilter* filter,
                    const NameLines& name_lines) {
  JournalReader reader(device, filter);
  while (bytes.size() >= sizeof(RecordHeader)) {
    const auto header = ByteView(bytes).read<RecordHeader>(0, "a record");
    bytes.remove_prefix(sizeof header);
    if (header.bytes > bytes.size()) break;
    reader.read(header.kind, ByteView(bytes.substr(0, header.bytes)));
    bytes.remove_prefix(header.bytes);
  }
  return reader.finish(name_lines);
}

}  // namespace warpbound::runtime
