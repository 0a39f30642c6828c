#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/kernels/keys.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(Keys, HoldNameArchitectureAndParameters) {
  EXPECT_EQ(base_key({Naming{.name = "_Z5scalePf", .demangled = "scale(float*)", .parameters = {{"TILE", "8"}}},
                      Configuration{.arch = "sm_90"}}),
            "scale(float*)@sm_90 TILE=8");
}

TEST(Keys, DoNotDependOnTheBuildFoldersHash) {
  const Observation here{Naming{.name = "_INTERNAL_c953a6aa_4_e_cu_6426d4bb::k()"}};
  EXPECT_EQ(base_key(here), base_key({Naming{.name = "_INTERNAL_0badf00d_4_e_cu_12345678::k()"}}));
  EXPECT_EQ(file_tag(here), "e_cu");
}

TEST(Keys, NamesakesAreNumberedByFileNotByOrder) {
  std::vector launches{sample::built(), sample::built()};
  launches[0].origin = "b.cu";
  launches[1].origin = "a.cu";
  const Report report = sample::report_of(launches);
  EXPECT_EQ(report.kernels[0].key, "k@sm_90#2");
  EXPECT_EQ(report.kernels[1].key, "k@sm_90");
}

TEST(Keys, JoinedReportsGiveEachRepeatOneNumber) {
  Report report = sample::report_of({sample::built(), sample::built()});
  const std::vector<KernelReport> again = report.kernels;
  report.kernels.insert(report.kernels.end(), again.begin(), again.end());
  make_keys_unique(report);
  for (int place = 0; place < 4; ++place) EXPECT_EQ(key_number(report.kernels[place]), place + 1);
  EXPECT_EQ(report.kernels[3].key, "k@sm_90#4");
}

TEST(Labels, DifferWhereNamesDo) {
  std::vector<Observation> launches;
  for (const char* name : {"k(int)", "k(float*)", "alone(int)", "gemm (fp16, large)"})
    launches.push_back(sample::built(name));
  for (const char* values : {"1, 2", "2, 1", "2, 2"})
    launches.push_back(sample::built(concat("void ", std::string(70, 'n'), "::t<", values, ">(int)")));
  std::vector<std::string> labels;
  for (const KernelReport& kernel : sample::report_of(launches).kernels)
    labels.push_back(kernel_label(kernel.observation));
  EXPECT_EQ(labels, (std::vector<std::string>{"k(int)", "k(float*)", "alone", "gemm (fp16, large)", "t<...> [1]",
                                              "t<...> [2, 1]", "t<...> [2, 2]"}));
}

}  // namespace
}  // namespace warpbound
