#include "models/program/sample_sharing.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "models/base/arithmetic.hpp"
#include "models/queueing/sample_quality.hpp"

namespace warpbound {
namespace {

std::ifstream recording(const std::string& name) {
  std::ifstream file(WARPBOUND_TEST_DATA "/samples/" + name);
  std::string heading;
  std::getline(file, heading);
  return file;
}

// With every `joined` samples made one, as at a longer interval.
std::vector<SampledWork> share_out_recording(int joined) {
  std::vector<Sample> samples;
  std::ifstream sample_file = recording("graph_samples.txt");
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double cycles = 0;
  double read = 0;
  double written = 0;
  double tensor = 0;
  for (int line = 0; sample_file >> start_ns >> end_ns >> cycles >> read >> written >> tensor; ++line) {
    Sample& sample = line % joined == 0 ? samples.emplace_back(Sample{.start_ns = start_ns}) : samples.back();
    sample.end_ns = end_ns;
    const auto add = [&](Counter counter, double value) {
      sample.counters[counter] = sample.counters.or_zero(counter) + value;
    };
    add(Counter::cycles, cycles);
    add(Counter::dram_bytes_read, read);
    add(Counter::dram_bytes_written, written);
    add(Counter::tensor_busy, tensor / 4 / cycles / joined);
  }
  std::vector<RunningWork> work;
  std::ifstream kernel_file = recording("graph_kernels.txt");
  for (std::size_t kernel = 0; kernel_file >> start_ns >> end_ns >> kernel;) work.push_back({start_ns, end_ns, kernel});
  return share_out(samples, work, 5);
}

Counters of_one_launch(const SampledWork& work) {
  return work.counters_for(work.time_us / static_cast<double>(work.launches));
}

TEST(SampleSharing, GivesARecordedGraphsKernelsTheirOwnTraffic) {
  for (const int joined : {1, 3, 10}) {
    const std::vector<SampledWork> shares = share_out_recording(joined);
    ASSERT_EQ(shares[0].launches, 3);
    const Counters add = of_one_launch(shares[0]);
    const Counters sum = of_one_launch(shares[2]);
    EXPECT_NEAR(add.or_zero(Counter::dram_bytes_read) / kMiB, 512, 10) << joined;
    EXPECT_NEAR(add.or_zero(Counter::dram_bytes_written) / kMiB, 256, 15) << joined;
    EXPECT_NEAR(sum.or_zero(Counter::dram_bytes_read) / kMiB, 256, 10) << joined;
    EXPECT_NEAR(of_one_launch(shares[1]).or_zero(Counter::tensor_busy), 0.9, 0.04) << joined;
    EXPECT_LT(sum.or_zero(Counter::tensor_busy), 0.02) << joined;
    EXPECT_EQ(add.source, CounterSource::sampled);
  }
}

TEST(SampleSharing, AKernelOfFewSamplesIsNotClean) {
  const double sine_us = 12;
  EXPECT_TRUE(are_clean(share_out_recording(1)[4].summary(), sine_us));
  EXPECT_FALSE(are_clean(share_out_recording(3)[4].summary(), sine_us));
}

// Ten microseconds each, with these bytes read.
std::vector<Sample> samples_reading(const std::vector<double>& bytes) {
  std::vector<Sample> samples;
  for (const double amount : bytes) {
    const std::int64_t start_ns = 10'000 * std::ssize(samples);
    samples.push_back({start_ns, start_ns + 10'000});
    samples.back().counters[Counter::dram_bytes_read] = amount;
  }
  return samples;
}

TEST(SampleSharing, AnIdleKernelDoesNotInheritItsNeighboursTraffic) {
  const auto shares = share_out(samples_reading({100, 100, 50, 0}), {{0, 25'000, 0}, {25'000, 40'000, 1}}, 2);
  EXPECT_NEAR(shares[0].counters_for(25).or_zero(Counter::dram_bytes_read), 250, 1);
  EXPECT_NEAR(shares[1].counters_for(15).or_zero(Counter::dram_bytes_read), 0, 1);
}

TEST(SampleSharing, ConcurrentKernelsAndThoseBesideACopyGetNothing) {
  const auto shares =
      share_out(samples_reading({9, 9, 9, 9, 9, 9}),
                {{0, 30'000, 0}, {10'000, 30'000, 1}, {40'000, 60'000, 2}, {40'000, 55'000, std::nullopt}}, 3);
  for (const SampledWork& share : shares) {
    EXPECT_EQ(share.time_us, 0);
    EXPECT_EQ(share.concurrent_launches, 1);
  }
}

TEST(SampleSharing, APartOfALaunchIsScaledToTheWholeButIsNotClean) {
  const SampledWork share = share_out(samples_reading({10, 10}), {{-80'000, 20'000, 0}}, 1)[0];
  EXPECT_DOUBLE_EQ(share.counters_for(100).or_zero(Counter::dram_bytes_read), 100);
  EXPECT_FALSE(are_clean(share.summary(), 100));
}

TEST(SampleSharing, DropsTheSampleThatCoversAGapBetweenWindows) {
  std::vector<Sample> samples = samples_reading({1, 2, 3, 4, 5});
  samples[0].start_ns = -3'000'000;
  samples[4].end_ns -= 8000;
  EXPECT_EQ(regular_samples(samples).size(), 3U);
  EXPECT_TRUE(regular_samples({}).empty());
}

}  // namespace
}  // namespace warpbound
