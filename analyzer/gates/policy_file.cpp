#include "analyzer/gates/policy_file.hpp"

#include <algorithm>

#include "models/base/number_text.hpp"
#include "support/json_codec.hpp"
#include "support/json_file.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kPolicyFormat = "warpbound-policy";
constexpr int kPolicyVersion = 1;

bool takes_share(Rule rule) {
  return rule == Rule::min_occupancy || rule == Rule::min_share_of_peak || rule == Rule::max_slowdown;
}

double parse_share(std::string_view typed, bool may_pass_whole) {
  const std::string_view text = trim(typed);
  const bool in_percent = text.ends_with('%');
  const auto number = plain_number(trim(text.substr(0, text.size() - (in_percent ? 1 : 0))));
  if (!number || *number < 0) throw InputError(concat("'", text, "' is no share; write it as 50% or 0.5"));
  if (!in_percent && *number > 1)
    throw InputError(concat("'", text, "' is more than 1; for percent write ", text, "%"));
  if (*number > 100 && !may_pass_whole) throw InputError(concat("'", text, "' is more than 100%"));
  return in_percent ? *number / 100 : *number;
}

// One value stands for a list of one.
std::vector<const Json*> items_of(const Json* json) {
  if (json == nullptr) return {};
  if (!json->is_array()) return {json};
  std::vector<const Json*> items;
  for (const Json& item : *json) items.push_back(&item);
  return items;
}

// Calls `use` with the words under `key`, if it is there.
template <class Use>
void read_words(Decoder& decoder, const std::string& key, Use use) {
  const Json* json = decoder.take(key);
  if (json == nullptr) return;
  blaming(*json, key, [&] {
    std::vector<std::string> words;
    for (const Json* item : items_of(json)) words.emplace_back(trim(scalar_text(*item)));
    if (words.empty()) throw InputError("the list is empty");
    use(words);
  });
}

Selector read_selector(Decoder& decoder) {
  Selector selector;
  read_words(decoder, "kernels", [&](const std::vector<std::string>& words) { selector.kernels = words; });
  read_words(decoder, "arch", [&](const std::vector<std::string>& words) {
    selector.arch = join(words, ",");
    if (compute_capability(*selector.arch) == 0)
      throw InputError(concat("'", *selector.arch, "' is no architecture such as sm_90"));
  });
  return selector;
}

// Taken as absent, a null would drop a limit or widen an exemption without a word.
void refuse_nulls(const Json& object) {
  for (const auto& item : object.items()) {
    if (item.value().is_null())
      throw JsonValueError(InputError(concat("'", item.key(), "' is null; give a value or leave it out")),
                           item.value());
  }
}

Policy::Entry read_entry(const Json& json, std::vector<std::string>& warnings) {
  Decoder decoder(json, UnknownKeys::refuse);
  refuse_nulls(json);
  Policy::Entry entry{read_selector(decoder)};
  bool limits_anything = false;
  for (const Rule rule : all_of<Rule>()) {
    read_words(decoder, name_of(rule), [&](const std::vector<std::string>& words) {
      if (words.size() > 1 && rule != Rule::verdicts) throw InputError("expected one value, not a list");
      entry.limits[rule] = parse_limit(rule, join(words, ","));
      if (auto warning = limit_warning(rule, words.front())) warnings.push_back(std::move(*warning));
      limits_anything = true;
    });
  }
  decoder.finish();
  if (!limits_anything) throw InputError("it sets no limit");
  return entry;
}

Policy::Exemption read_exemption(const Json& json) {
  Decoder decoder(json, UnknownKeys::refuse);
  refuse_nulls(json);
  Policy::Exemption exemption{read_selector(decoder)};
  read_words(decoder, "rules", [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) exemption.rules.push_back(parse_enum<Rule>(normal_key(word), "rule"));
  });
  decoder("reason", exemption.reason);
  decoder.finish();
  if (exemption.selector.selects_all()) throw InputError(R"(it needs "kernels" or "arch")");
  if (trim(exemption.reason).empty()) throw InputError(R"(it needs a "reason")");
  return exemption;
}

}  // namespace

Limit parse_limit(Rule rule, std::string_view text) {
  constexpr std::int64_t largest = std::int64_t{1} << 40;
  if (is_switch(rule)) return {parse_switch(text) ? 1.0 : 0.0};
  if (takes_share(rule)) return {parse_share(text, rule == Rule::max_slowdown)};
  if (rule != Rule::verdicts) return {static_cast<double>(parse_count(text, 0, largest))};
  Limit limit;
  for (const std::string_view word : split(text, ','))
    limit.verdicts.push_back(parse_enum<Verdict>(replace_all(lowercase(word), "-bound", ""), "verdict"));
  return limit;
}

std::optional<std::string> limit_warning(Rule rule, std::string_view text) {
  // Few would allow this much on purpose, and many would allow this many percent.
  constexpr double least_suspect = 0.5;
  text = trim(text);
  const auto number = plain_number(text);
  if (rule != Rule::max_slowdown || !(number >= least_suspect)) return std::nullopt;
  return concat("a max_slowdown of ", text, " allows ", percent_text(*number), " more time; for ", text,
                " percent write ", text, "%");
}

std::string_view limit_value_name(Rule rule) {
  if (rule == Rule::verdicts) return "LIST";
  return takes_share(rule) ? "PERCENT" : name_of(rule).ends_with("bytes") ? "BYTES" : "N";
}

Policy read_policy(const Json& document) {
  Decoder decoder(document, UnknownKeys::refuse);
  read_heading(decoder, kPolicyFormat, kPolicyVersion);
  const auto entries = items_of(decoder.take("rules"));
  const auto exemptions = items_of(decoder.take("exemptions"));
  for (const std::string& name : names_of<Rule>()) {
    if (document.contains(name))
      throw JsonValueError(InputError(concat("'", name, R"(' belongs inside "rules": [{...}])")), document[name]);
  }
  decoder.finish();
  Policy policy;
  for (const Json* json : entries) {
    policy.entries.push_back(
        blaming(*json, concat("rule ", policy.entries.size() + 1), [&] { return read_entry(*json, policy.warnings); }));
  }
  for (const Json* json : exemptions) {
    policy.exemptions.push_back(
        blaming(*json, concat("exemption ", policy.exemptions.size() + 1), [&] { return read_exemption(*json); }));
  }
  if (entries.empty() && exemptions.empty()) throw InputError(R"(it has no "rules" and no "exemptions")");
  return policy;
}

Policy load_policy(const std::filesystem::path& path) { return read_json_file(path, read_policy); }

}  // namespace warpbound
