#include "analyzer/api/flags/input_flags.hpp"
#include "analyzer/api/flags/shared_flags.hpp"
#include "analyzer/gates/policy_file.hpp"
#include "models/base/strings.hpp"
#include "models/wording/labels.hpp"

namespace warpbound {
namespace {

std::string flag_of(Rule rule) { return "--" + replace_all(name_of(rule), "_", "-"); }

std::vector<Flag> rule_flags() {
  std::vector<Flag> flags{
      {"--policy", "FILE", "Rules by kernel, and exemptions", Arity::one, "Rules"},
      {"--baseline", "INPUT", "Fail on a lost block of occupancy, a new spill or a longer time", Arity::one, "Rules"}};
  for (const Rule rule : all_of<Rule>()) {
    flags.push_back({flag_of(rule), std::string(limit_value_name(rule)), std::string(rule_description(rule)),
                     is_switch(rule) ? Arity::none : Arity::one, "Rules"});
  }
  return flags;
}

// Takes the rules out of the arguments: elsewhere, --max-registers is a cap to compile with.
Policy take_policy(Arguments& arguments) {
  Policy policy = arguments.get("--policy", load_policy).value_or(Policy{});
  Policy::Entry& entry = policy.entries.emplace_back();
  for (const Rule rule : all_of<Rule>()) {
    entry.limits[rule] = arguments.get(flag_of(rule), [&](const std::string& text) {
      Limit limit = parse_limit(rule, text);
      if (auto warning = limit_warning(rule, text)) policy.warnings.push_back(std::move(*warning));
      return limit;
    });
    arguments.values.erase(flag_of(rule));
  }
  return policy;
}

Answer answer_check(const Arguments& given, const Client& client) {
  if (given.operands.empty()) throw InputError("check needs a build, a run or a saved report; see check --help");
  Arguments arguments = given;
  CheckRequest request{.policy = take_policy(arguments)};
  for (const std::string& warning : request.policy.warnings) client.warn(warning);
  request.inputs = recognise_all(arguments.operands);
  request.baseline = arguments.get("--baseline", recognise);
  std::vector<Input> all = request.inputs;
  if (request.baseline) all.push_back(*request.baseline);
  request.options = input_options_from(arguments, client, all);
  return answer(request);
}

}  // namespace

Command check_command() {
  return {{.name = "check",
           .summary = "Fail a build whose kernels break a policy or fall behind a baseline",
           .examples = "  warpbound check build/ --block 256 --min-occupancy 50% --max-spill-bytes 0\n"
                       "  warpbound check libkernels.so --baseline baseline.json -o gate.xml -o gate.md\n"
                       "  warpbound check launches.json --policy policy.json",
           .operands = Flag{"input", "", "What inspect or analyze takes, or saved reports", Arity::many},
           .flags = joined({rule_flags(), input_flags()})},
          answer_check};
}

}  // namespace warpbound
