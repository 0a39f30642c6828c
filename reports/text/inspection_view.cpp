#include <algorithm>
#include <set>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/summaries/inspection.hpp"
#include "models/wording/labels.hpp"
#include "reports/labels.hpp"
#include "reports/text/text_report.hpp"

namespace warpbound {
namespace {

using Kernels = std::vector<const KernelReport*>;

constexpr std::size_t kListedPerConcern = 8;
constexpr std::size_t kNameWidth = 44;

template <class Test>
bool any_of(const Kernels& kernels, Test test) {
  return std::any_of(kernels.begin(), kernels.end(), [&](const KernelReport* kernel) { return test(*kernel); });
}

std::string name_cell(const KernelReport& kernel) {
  const std::string parameters = parameters_label(kernel.observation);
  return concat(kernel_label(kernel.observation, kNameWidth), parameters.empty() ? "" : " ", parameters);
}

std::string shared_cell(const Observation& observation) {
  const std::int64_t dynamic = observation.launch.dynamic_shared_bytes.value_or(0);
  return or_dash(observation.resources.static_shared_bytes, count_text) +
         (dynamic > 0 ? "+" + count_text(dynamic) : "");
}

Span stack_cell(const Resources& resources) {
  if (!resources.unbounded_stack) return or_dash(resources.stack_bytes, count_text);
  return {count_text(resources.stack_bytes.value_or(0)) + "+", Ink::yellow};
}

Span spills_cell(const Observation& observation) {
  const Resources& resources = observation.resources;
  if (spill_bytes(resources) > 0) {
    return {
        concat(or_dash(resources.spill_store_bytes, count_text), "/", or_dash(resources.spill_load_bytes, count_text),
               resources.callee_spill_bytes > 0 ? " +" + count_text(*resources.callee_spill_bytes) : ""),
        Ink::yellow};
  }
  if (spill_instructions(observation) > 0) return {count_text(spill_instructions(observation)) + " ops", Ink::yellow};
  return or_dash(resources.spill_store_bytes, count_text);
}

std::string block_cell(const KernelReport& kernel) {
  const LaunchShape& launch = kernel.observation.launch;
  const auto assumed = kernel.assessment.occupancy.assumed_block_size;
  return (assumed ? concat(*assumed, "*") : or_dash(launch.block, size_label)) +
         (launch.cluster ? concat(" in ", size_label(*launch.cluster)) : "");
}

Span cliff_cell(const KernelReport& kernel) {
  const Occupancy& occupancy = kernel.assessment.occupancy;
  if (const Cliff* gain = nearest_gain(occupancy))
    return {gain->message, has_concern(kernel, Concern::near_cliff) ? Ink::green : Ink::plain};
  return {occupancy.cliffs.empty() ? "" : occupancy.cliffs.front().message, Ink::dim};
}

std::string file_of(const KernelReport& kernel) {
  const std::string origin = kernel.observation.origin.value_or("");
  return origin.substr(origin.rfind('/') + 1);
}

// Writes each distinct sentence once, after the names of the kernels that it is about.
void write_remarks(Page& page, const Kernels& kernels) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> order;
  std::map<std::string, Kernels> subjects;
  for (const KernelReport* kernel : kernels) {
    const Occupancy& occupancy = kernel->assessment.occupancy;
    for (const auto* remarks : {&occupancy.problems, &kernel->observation.notes, &occupancy.notes}) {
      for (const std::string& remark : *remarks) {
        if (subjects[remark].empty()) order.push_back(remark);
        subjects[remark].push_back(kernel);
      }
    }
  }
  page.gap();
  for (const std::string& remark : order) {
    const Kernels& about = subjects[remark];
    std::vector<std::string> names;
    for (std::size_t index = 0; index < std::min(about.size(), most_named); ++index)
      names.push_back(kernel_label(about[index]->observation, kNameWidth));
    const std::string more = about.size() > most_named ? concat(" and ", about.size() - most_named, " more") : "";
    page.paragraph(concat(join(names, ", "), more, ": ", remark, remark.ends_with('.') ? "" : "."), {"- ", Ink::dim});
  }
}

void write_listing(Page& page, const Kernels& kernels, bool with_files) {
  const bool with_device = any_of(kernels, [](const KernelReport& kernel) { return kernel.device.has_value(); });
  std::vector<Row> rows;
  for (const KernelReport* kernel : kernels) {
    const Observation& observation = kernel->observation;
    const Occupancy& occupancy = kernel->assessment.occupancy;
    const auto in_flight = kernel->assessment.littles_law.bytes_needed_per_thread;
    rows.push_back({name_cell(*kernel),
                    {with_files ? file_of(*kernel) : "", Ink::dim},
                    observation.arch.value_or("-") + (observation.resources.debug_build ? " -G" : ""),
                    or_dash(observation.resources.registers, count_text),
                    shared_cell(observation),
                    stack_cell(observation.resources),
                    spills_cell(observation),
                    block_cell(*kernel),
                    occupancy.problems.empty() ? Span(or_dash(occupancy.theoretical, percent_text), Ink::bold)
                                               : Span("cannot launch", Ink::red),
                    with_device ? or_dash(in_flight, bytes_text) : "",
                    occupancy.problems.empty() ? limiters_label(occupancy) : "",
                    cliff_cell(*kernel)});
  }
  page.table({"kernel", with_files ? "file" : "", "arch", "regs", "shared", "stack", "spills", "block", "occupancy",
              with_device ? "in flight" : "", "limiter", "next cliff"},
             std::move(rows), "lllrrrrrrrll");
  write_remarks(page, kernels);
}

void write_legend(Page& page, const Report& report, const Kernels& kernels) {
  page.gap();
  if (any_of(kernels, [](const auto& kernel) { return kernel.assessment.occupancy.assumed_block_size.has_value(); }))
    page.paragraph("* The block size is not known, so this is the best one; --block sets it.");
  if (any_of(kernels, [](const auto& kernel) { return !kernel.observation.launch.dynamic_shared_bytes; }))
    page.paragraph("Dynamic shared memory counts as 0 where it is not known; --dynamic-shared sets it.");
  if (any_of(kernels, [](const auto& kernel) { return spill_bytes(kernel.observation.resources) > 0; }))
    page.paragraph("Spills are the bytes stored and loaded; +N is what its callees store.");
  if (any_of(kernels, [](const auto& kernel) {
        return !kernel.observation.resources.spill_store_bytes && spill_instructions(kernel.observation) > 0;
      })) {
    page.paragraph("A binary marks spill instructions (ops); their bytes are only in the compiler's log.");
  }
  const auto judged = std::find_if(kernels.begin(), kernels.end(), [](const auto* kernel) { return kernel->device; });
  if (judged != kernels.end()) {
    page.paragraph(
        concat("In flight: the reads that each thread must have outstanding, at this occupancy, to saturate "
               "the DRAM of the ",
               device_label(*report.device_of(**judged)), "."));
  }
}

std::int64_t count_kernels(const Kernels& kernels) {
  std::int64_t count = 0;
  for (const KernelReport* kernel : kernels) count += kernels_alike(kernel->observation);
  return count;
}

std::optional<double> median_occupancy(const Kernels& kernels) {
  std::map<double, std::int64_t> counts;
  std::int64_t total = 0;
  for (const KernelReport* kernel : kernels) {
    const auto occupancy = kernel->assessment.occupancy.theoretical;
    if (!occupancy) continue;
    counts[*occupancy] += kernels_alike(kernel->observation);
    total += kernels_alike(kernel->observation);
  }
  std::int64_t below = 0;
  for (const auto& [occupancy, count] : counts) {
    below += count;
    if (2 * below >= total) return occupancy;
  }
  return std::nullopt;
}

void write_architectures(Page& page, const Kernels& kernels) {
  std::map<std::string, Kernels> by_arch;
  for (const KernelReport* kernel : kernels) by_arch[kernel->observation.arch.value_or("-")].push_back(kernel);
  std::map<std::pair<int, std::string>, Row> ordered;
  for (const auto& [arch, members] : by_arch) {
    EnumMap<Concern, std::int64_t> counts;
    for (const KernelReport* kernel : members) {
      for (const Concern concern : all_of<Concern>())
        counts[concern] += has_concern(*kernel, concern) ? kernels_alike(kernel->observation) : 0;
    }
    ordered[{compute_capability(arch), arch}] = {arch,
                                                 count_text(count_kernels(members)),
                                                 or_dash(median_occupancy(members), percent_text),
                                                 count_text(counts[Concern::cannot_launch]),
                                                 count_text(counts[Concern::spills]),
                                                 count_text(counts[Concern::near_cliff])};
  }
  std::vector<Row> rows;
  for (auto& [place, row] : ordered) rows.push_back(std::move(row));
  page.table({"arch", "kernels", "median occupancy", "cannot launch", "spill", "near a cliff"}, rows, "lrrrrr");
}

// Picks the worst kernels of each concern. A name appears once, or its other architectures would crowd out the rest.
Kernels most_worth_a_look(const Kernels& kernels) {
  EnumMap<Concern, Kernels> by_concern;
  for (const KernelReport* kernel : kernels) by_concern[gravest_concern(*kernel)].push_back(kernel);
  const auto is_milder = [](const auto* a, const auto* b) { return comes_before(*b, *a, KernelOrder::concern); };
  Kernels chosen;
  for (const Concern concern : {Concern::cannot_launch, Concern::spills, Concern::near_cliff}) {
    Kernels& heap = by_concern[concern];
    std::set<std::string> names;
    std::make_heap(heap.begin(), heap.end(), is_milder);
    for (; !heap.empty() && names.size() < kListedPerConcern; heap.pop_back()) {
      std::pop_heap(heap.begin(), heap.end(), is_milder);
      if (names.insert(name_cell(*heap.back())).second) chosen.push_back(heap.back());
    }
  }
  return chosen;
}

}  // namespace

void write_inspection(Page& page, const Report& report, const Kernels& kernels, bool verbose) {
  std::set<std::string_view> origins;
  for (const KernelReport* kernel : kernels) {
    if (kernel->observation.origin) origins.insert(*kernel->observation.origin);
  }
  page.line(
      {{plural(count_kernels(kernels), "kernel"), Ink::bold},
       concat(" in ", origins.size() == 1 ? std::string(*origins.begin()) : plural(std::ssize(origins), "file"))});
  page.gap();
  const bool summarized = !verbose && count_kernels(kernels) > kMostKernelsListed;
  const Kernels listed = summarized ? most_worth_a_look(kernels) : kernels;
  if (summarized) {
    write_architectures(page, kernels);
    page.gap();
    page.line({{listed.empty() ? "No kernel stands out" : "Most worth a look", Ink::bold}});
    page.gap();
  }
  if (!listed.empty()) write_listing(page, listed, origins.size() > 1);
  write_legend(page, report, listed.empty() ? kernels : listed);
  if (summarized) page.paragraph("--kernel and --arch narrow this down; -v or --sort lists every kernel.");
}

}  // namespace warpbound
