#include "analyzer/cli/command.hpp"
#include "reports/json/format.hpp"
#include "support/files.hpp"

namespace warpbound {

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of reports",
          .examples = "  warpbound schema > report.schema.json",
          .run = [](const Arguments&) {
            write_standard_output(report_schema());
            return 0;
          }};
}

}  // namespace warpbound
