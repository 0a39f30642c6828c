#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "reports/formats.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(Formats, AreFoundByNameAndByTheLongestEnding) {
  for (const Format& format : formats()) {
    EXPECT_EQ(&format_named(format.name), &format);
    EXPECT_EQ(&format_of_file(concat("out/Report", format.extension)), &format);
  }
  EXPECT_THROW(format_of_file("report.pdf"), InputError);
}

TEST(Formats, NoneLetsANameDriveATerminal) {
  const Report report = sample::report_of({sample::built("red\x1b[31m")});
  for (const Format& format : formats()) EXPECT_FALSE(contains(format.write(report, {}), "\x1b")) << format.name;
}

TEST(Formats, APeakOfZeroHasNoShare) {
  Report report{.devices = {sample::gpu()}, .runs = {{.command = "devices"}}};
  report.devices[0].shared = {.peak_gb_per_s = 0, .read_gb_per_s = 1};
  EXPECT_FALSE(contains(format_named("text").write(report, {}), "inf%"));
}

}  // namespace
}  // namespace warpbound
