#include "analyzer/gpu/cupti/program_metrics.hpp"

#include <functional>

#include <algorithm>
#include <utility>
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

std::vector<std::string> countable(const Chip& chip, bool replay, const std::vector<std::string>& extra,
                                   std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const std::string& name : extra) {
    try {
      const std::size_t passes = MetricSet(chip, {}, {name}).passes();
      if (passes > 1 && !replay) throw InputError(concat(name, " takes ", passes, " passes, so it needs --replay"));
      names.push_back(name);
    } catch (const InputError& error) {
      notes.push_back(concat("A metric was left out: ", error.what(), "."));
    }
  }
  return names;
}

bool fit_one_pass(const Chip& chip, const std::vector<Counter>& counters) {
  return MetricSet(chip, counters).passes() <= 1;
}

bool add_if_room(const Chip& chip, std::vector<Counter>& pass, Counter counter) {
  pass.push_back(counter);
  if (fit_one_pass(chip, pass)) return true;
  pass.pop_back();
  return false;
}

// Each pass keeps what fits of it. The rest go to the first pass with room, or to new ones.
std::vector<std::vector<Counter>> packed(const Chip& chip, std::vector<std::vector<Counter>> passes) {
  std::vector<Counter> homeless;
  for (std::vector<Counter>& pass : passes) {
    if (fit_one_pass(chip, pass)) continue;
    for (const Counter counter : std::exchange(pass, {})) {
      if (!add_if_room(chip, pass, counter)) homeless.push_back(counter);
    }
  }
  for (const Counter counter : homeless) {
    std::vector<Counter> alone{Counter::duration_us, Counter::cycles};
    if (add_if_room(chip, alone, counter) &&
        std::ranges::none_of(passes, [&](std::vector<Counter>& pass) { return add_if_room(chip, pass, counter); }))
      passes.push_back(std::move(alone));
  }
  return passes;
}

void add_note(std::vector<std::string>& notes, std::optional<std::string> note) {
  if (note) notes.push_back(std::move(*note));
}

}  // namespace

MetricSet program_metrics(const Chip& chip, bool replay, const std::vector<std::string>& extra,
                          std::vector<std::string>& notes) {
  const std::vector<std::string> names = countable(chip, replay, extra, notes);
  if (replay) {
    const std::vector<Counter> wanted = counters_of({Tier::essential, Tier::detailed, Tier::matrix});
    MetricSet all(chip, wanted, names);
    add_note(notes, missing_note(wanted, all.counters()));
    return all;
  }
  const auto with_extras = [&](const std::vector<std::vector<Counter>>& passes) {
    std::vector<MetricGroup> groups;
    groups.reserve(passes.size() + names.size());
    for (const std::vector<Counter>& pass : passes) groups.push_back({pass});
    // What the user asked for comes straight after the first pass, so that short programs get it too.
    auto place = groups.begin();
    for (const std::string& name : names) place = groups.insert(place + 1, {.extra = {name}});
    return MetricSet(chip, groups);
  };
  std::vector<Counter> wanted;
  for (const std::vector<Counter>& pass : single_passes()) wanted.insert(wanted.end(), pass.begin(), pass.end());
  MetricSet whole = with_extras(single_passes());
  add_note(notes, missing_note(wanted, whole.counters()));
  // Packing takes a good part of a second, and some chips need none.
  if (whole.passes() == single_passes().size() + names.size()) return whole;
  MetricSet fitted = with_extras(packed(chip, single_passes()));
  add_note(notes, left_out_note(whole.counters(), fitted.counters(),
                                "each takes several passes on this GPU and so needs --replay"));
  return fitted;
}

}  // namespace warpbound
