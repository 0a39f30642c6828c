#pragma once

#include <filesystem>
#include <string_view>

#include "analyzer/gates/gate.hpp"
#include "support/json_text.hpp"

namespace warpbound {

Policy read_policy(const Json& document);

// Parses a rule's value as a flag or a policy file spells it: 64, 48K, 50%, 0.5, "bandwidth,compute".
Limit parse_limit(Rule rule, std::string_view text);

// Returns a warning if the text is a valid limit, but probably not the one that was meant.
std::optional<std::string> limit_warning(Rule rule, std::string_view text);

// Returns what the help calls the rule's value.
std::string_view limit_value_name(Rule rule);

Policy load_policy(const std::filesystem::path& path);

}  // namespace warpbound
