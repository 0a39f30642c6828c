#include "analyzer/inputs/logs/log_gaps.hpp"

#include <algorithm>
#include <initializer_list>

#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

bool has_any(std::string_view line, std::initializer_list<std::string_view> signs) {
  return std::any_of(signs.begin(), signs.end(), [&](std::string_view sign) { return contains(line, sign); });
}

// Recognises a compiler's error, such as "k.cuh(12): error" or "main.cpp:12:3: fatal error".
bool is_diagnosed_error(std::string_view line) {
  const RegexMatch error = regex_search<": (fatal |catastrophic )?error">(line);
  return error && regex_matches<R"(\.(cuh?|h|hpp|cpp|cc?|inl)[(:])">(line.substr(0, error.start()));
}

}  // namespace

bool tells_of_failure(std::string_view line) {
  if (contains(line, "== Build: ") || contains(line, "== Rebuild All: "))
    return contains(line, " failed") && !contains(line, " 0 failed");
  if (contains(line, ": *** ")) return contains(line, "make") && !contains(line, "(ignored)");
  if (is_diagnosed_error(line)) return true;
  return line.starts_with("FAILED: ") || line.starts_with("CMake Error") || line == "Killed" ||
         has_any(line, {"nvcc fatal",
                        "nvcc error",
                        "fatbinary fatal",
                        " detected in the compilation of ",
                        "error generated when compiling for",
                        "errors generated when compiling for",
                        "ompilation terminated.",
                        "ninja: build stopped",
                        "Build FAILED",
                        "error MSB",
                        "Segmentation fault",
                        "Build did NOT complete",
                        "collect2: error",
                        "error: linker command failed",
                        "error LNK",
                        "failed with exit status",
                        "failed with exit code",
                        "ERROR: Job failed",
                        "##[error]Process completed",
                        "error: subprocess-exited-with-error",
                        "Error compiling objects for extension"});
}

// GitLab, Docker, GitHub and Travis say that they cut a log. People mark what they leave out.
bool tells_of_omission(std::string_view line) {
  return has_any(line, {"log exceeded limit", "[output clipped", "has been truncated due to its large size",
                        "exceeded the maximum log length", "lines truncated", "output truncated"}) ||
         line == "..." || line == "[...]" || line == "<snip>" || line == "[snip]";
}

}  // namespace warpbound
