#include "reports/html/html_report.hpp"

#include <nlohmann/json.hpp>

#include "models/base/strings.hpp"
#include "reports/html/page_data.hpp"
#include "support/embedded.hpp"

namespace warpbound {

EmbeddedFiles html_page_files();

namespace {

std::string files_ending(std::string_view extension) {
  std::string text;
  for (const EmbeddedFile& file : html_page_files()) {
    if (file.name.ends_with(extension)) text += file.text;
  }
  return text;
}

// With no "<" in it, no name can end the script element that holds it.
std::string inert_json(const Json& value) {
  return replace_all(value.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
}

}  // namespace

std::string html_report(const Report& report, const WriterOptions& /*options*/) {
  std::string kernels;
  const Json head = page_data(
      report, [&](const Json& kernel) { kernels += concat(kernels.empty() ? "" : ",\n", inert_json(kernel)); });

  std::string page = files_ending(".html");
  const auto fill = [&](std::string_view mark, const std::string& text) {
    page.replace(page.find(mark), mark.size(), text);
  };
  // From the end of the page to its start, so that no mark is looked for in what was filled in.
  fill("/*scripts*/", files_ending(".js"));
  fill("/*kernels*/", kernels);
  fill("/*report*/", inert_json(head));
  fill("/*styles*/", files_ending(".css"));
  return page;
}

}  // namespace warpbound
