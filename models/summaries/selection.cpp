#include "models/summaries/selection.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"
#include "models/base/kernel_names.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/kernels/keys.hpp"

namespace warpbound {
namespace {

[[noreturn]] void refuse_name(const std::string& name, const std::set<std::string>& known) {
  throw InputError(concat("nothing is named '", name, "'", suggestion(name, {known.begin(), known.end()})));
}

std::string_view readable_name(const Observation& observation) {
  return observation.demangled.empty() || !contains(observation.name, "_Z") ? observation.name : observation.demangled;
}

using Places = std::vector<std::size_t>;

template <class Test>
Places places_where(const std::vector<KernelReport>& kernels, Test test) {
  Places places;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    if (test(kernels[place])) places.push_back(place);
  }
  return places;
}

// Says whether a table prints the kernel under this name, with or without a sweep point's values.
bool is_labelled(const Observation& observation, std::string_view name) {
  constexpr std::size_t telling_start = 8;  // Every label starts with a part of the name.
  if (!contains(stable_name(observation), name.substr(0, std::min(telling_start, name.find_first_of("<( .")))))
    return false;
  std::string values;
  for (const auto& [parameter, value] : observation.parameters) values += concat(" ", parameter, "=", value);
  if (name.ends_with(values)) name.remove_suffix(values.size());
  for (std::size_t width = kNarrowestLabel; width <= kWidestLabel; ++width) {
    if (kernel_label(observation, width) == name) return true;
  }
  return false;
}

// A loose match counts only where there is no other.
Places places_by_name(const std::string& name, const std::vector<KernelReport>& kernels) {
  const WantedName wanted(name);
  Places close, loose;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    const Observation& observation = kernels[place].observation;
    if (const auto match = wanted.match(observation.name, readable_name(observation)))
      (match == NameMatch::loose ? loose : close).push_back(place);
  }
  const Places labelled =
      places_where(kernels, [&](const auto& kernel) { return is_labelled(kernel.observation, name); });
  Places both;
  std::ranges::set_union(close, labelled, std::back_inserter(both));
  return both.empty() ? loose : both;
}

// A table tells kernels of one name apart as "name #3" or "name (grid 64)". The result is unset without such an ending.
std::optional<Places> places_by_variant(const std::string& name, const std::vector<KernelReport>& kernels) {
  const bool is_numbered = name.find_last_not_of("0123456789") == name.rfind('#') && !name.ends_with('#');
  const std::size_t mark = is_numbered ? name.rfind('#') : name.ends_with(')') ? name.rfind(" (") : std::string::npos;
  if (mark == std::string::npos || mark == 0) return std::nullopt;
  const std::string stem(trim(std::string_view(name).substr(0, mark)));
  Places places = places_where(kernels, [&](const KernelReport& kernel) {
    return base_key(kernel.observation) == stem || is_labelled(kernel.observation, stem);
  });
  if (places.empty()) places = places_by_name(stem, kernels);
  std::erase_if(places, [&](std::size_t place) {
    if (is_numbered) return name.substr(mark + 1) != concat(key_number(kernels[place]));
    const std::vector<std::string> traits = telling_traits(kernels[place]);
    return std::ranges::none_of(traits,
                                [&](const auto& trait) { return name.substr(mark) == concat(" (", trait, ")"); });
  });
  return places.empty() && !is_numbered ? std::nullopt : std::optional(places);
}

Places places_of(const std::string& name, const std::vector<KernelReport>& kernels) {
  Places exact = places_where(kernels, [&](const KernelReport& kernel) {
    return (contains(name, "@") && kernel.key == name) || (name.ends_with(')') && distinct_label(kernel) == name);
  });
  if (!exact.empty()) return exact;
  const bool is_own_name =
      std::ranges::any_of(kernels, [&](const auto& kernel) { return kernel.observation.name == name; });
  const auto by_variant = is_own_name ? std::nullopt : places_by_variant(name, kernels);
  return by_variant ? *by_variant : places_by_name(name, kernels);
}

// A launch has no architecture yet: "copy@sm_90#2" and "copy (sm_90 #2)" both give "copy#2".
std::string without_architecture(const std::string& name) {
  const std::size_t at = std::min(name.rfind("@sm_"), name.rfind(" (sm_"));
  if (at == std::string::npos) return name;
  const std::size_t number = name.find('#', at);
  return name.substr(0, at) +
         (number == std::string::npos ? "#1" : name.substr(number, name.find(')', number) - number));
}

}  // namespace

std::set<std::size_t> launches_named(std::vector<Observation> launches, const std::vector<std::string>& only) {
  Report described;
  std::set<std::string> known;
  for (Observation& launch : launches) {
    launch.demangled = launch.name;
    known.insert(launch.name);
    described.kernels.push_back({.observation = std::move(launch)});
  }
  assign_keys(described);
  std::set<std::size_t> places;
  for (const std::string& name : only) {
    const auto is_its_name = [&](const KernelReport& each) { return each.observation.name == name; };
    const Places meant = known.contains(name) ? places_where(described.kernels, is_its_name)
                                              : places_of(without_architecture(name), described.kernels);
    if (meant.empty()) refuse_name(name, known);
    places.insert(meant.begin(), meant.end());
  }
  return places;
}

void select_kernels(std::vector<KernelReport>& kernels, const std::vector<std::string>& only) {
  if (only.empty()) return;
  std::set<std::size_t> places;
  for (const std::string& name : only) {
    const std::vector<std::size_t> meant = places_of(name, kernels);
    places.insert(meant.begin(), meant.end());
    if (!meant.empty()) continue;
    std::set<std::string> known;
    for (const KernelReport& kernel : kernels)
      known.emplace(without_namespaces(without_template_arguments(function_name(readable_name(kernel.observation)))));
    refuse_name(name, known);
  }
  std::vector<KernelReport> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places) chosen.push_back(std::move(kernels[place]));
  kernels = std::move(chosen);
}

}  // namespace warpbound
