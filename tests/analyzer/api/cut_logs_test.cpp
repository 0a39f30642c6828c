#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "analyzer/api/requests.hpp"

namespace warpbound {
namespace {

// The four figures that the policy limits. A kernel is at every limit, or a little beyond one.
constexpr std::array kLimitedRules{Rule::max_registers, Rule::max_shared_bytes, Rule::max_spill_bytes,
                                   Rule::max_stack_bytes};
constexpr std::array kLimits{96, 9000, 96, 960};

struct FailingLog {
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> records;  // from the first byte to the end of the "Used" line
  std::size_t culprit_begins = 0;
};

FailingLog failing_log(std::size_t broken, std::mt19937& random) {
  const std::string prefix = std::array{"", "1>  ", "2025-03-01T10:20:30Z "}[random() % 3];
  const std::string end = random() % 2 == 0 ? "\n" : "\r\n";
  const bool is_recent = random() % 2 == 0;
  const std::size_t culprit = random() % 2;
  FailingLog log;
  const auto add = [&](const auto&... parts) { log.text += concat(prefix, parts..., end); };
  add("ptxas info    : 0 bytes gmem");
  for (std::size_t index = 0; index < 2; ++index) {
    auto figures = kLimits;
    if (index == culprit) {
      figures[broken] += 8 * static_cast<int>(1 + random() % 19);
      log.culprit_begins = log.text.size();
    }
    const std::size_t begin = log.text.size();
    add("ptxas info    : Compiling entry function 'k", index, "' for '", is_recent ? "sm_90" : "sm_80", "'");
    add("ptxas info    : Function properties for k", index);
    add("    96 bytes stack frame, ", figures[2], " bytes spill stores, 8 bytes spill loads");
    add("ptxas info    : Used ", figures[0], " registers, ", is_recent ? "used 1 barriers, " : "", figures[3],
        " bytes cumulative stack size, ", figures[1], " bytes smem", is_recent ? "" : ", 360 bytes cmem[0]");
    log.records.emplace_back(begin, log.text.rfind("smem") + 4);
    if (is_recent) add("ptxas info    : Compile time = 1.250 ms");
  }
  return log;
}

class CutLogs : public testing::Test {
 protected:
  void SetUp() override {
    policy_.entries.emplace_back();
    for (std::size_t index = 0; index < kLimits.size(); ++index)
      policy_.entries.back().limits[kLimitedRules[index]] = Limit{1.0 * kLimits[index]};
  }
  void TearDown() override { std::filesystem::remove(path_); }

  bool passes(std::string_view log) {
    std::ofstream(path_, std::ios::binary) << log;
    try {
      const CheckRequest request{
          .inputs = {{path_, InputKind::log}}, .policy = policy_, .options = {.inspect = {.block = Dim3{128, 1, 1}}}};
      return answer(request).report.gate->passed;
    } catch (const Error&) {
      return false;
    }
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / concat("warpbound-cut-", getpid(), ".log");
  Policy policy_;
};

TEST_F(CutLogs, NoCutLetsAGatePassAKernelWhoseRecordWasBegun) {
  std::mt19937 random(16);
  int passed = 0;
  for (std::size_t round = 0; round < kLimits.size(); ++round) {
    const FailingLog log = failing_log(round, random);
    for (std::size_t size = 0; size <= log.text.size(); ++size) {
      const std::string_view cut = std::string_view(log.text).substr(0, size);
      if (!passes(cut)) continue;
      ++passed;
      ASSERT_LE(size, log.culprit_begins) << cut;
      for (const auto& [begin, end] : log.records) ASSERT_FALSE(size > begin && size < end) << cut;
    }
  }
  // Those that fall between two records cannot be told from a whole log.
  EXPECT_GT(passed, 0);
}

}  // namespace
}  // namespace warpbound
