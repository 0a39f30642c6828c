#include "analyzer/simulator/sampling/sampler.hpp"

#include <numeric>
#include <set>

#include "analyzer/simulator/machine/executor.hpp"
#include "analyzer/simulator/machine/stops.hpp"
#include "analyzer/simulator/operations/binding.hpp"

namespace warpbound::sim {
namespace {

// A step takes about 50 ns. Each attempt cuts loops shorter than the one before; the last is for loops that cannot be.
constexpr Limits kAttempts[]{{1'000'000, 4096}, {1'000'000, 64}, {12'000'000, 4}};
// For the blocks that are counted, where they agree and where they do not; and for each row of neighbours.
constexpr std::int64_t kAgreeingSteps = 400'000;
constexpr std::int64_t kDifferingSteps = 4'000'000;
constexpr std::int64_t kRowSteps = 300'000;
// Blocks that are dearer than this get no neighbours and no partner.
constexpr std::int64_t kDearBlockSteps = 2'000'000;
constexpr std::size_t kAgreeingBlocks = 16;
constexpr std::size_t kDifferingBlocks = 512;
constexpr double kAgreement = 0.01;  // the standard error of the mean steps, as a share of it
constexpr double kNoisy = 0.1;
constexpr std::int64_t kLongestRow = 16;  // so many floats share a granule
// The plastic sequence spreads points evenly in three dimensions, and falls in step with no period of a grid.
constexpr std::array kStrides{0.8191725134, 0.6710436067, 0.5497004779};

class Sampler {
 public:
  Sampler(const Program& program, const Lowering& lowering, const Geometry& geometry,
          const std::vector<Argument>& arguments, Values values, Limits limits)
      : program_(program),
        lowering_(lowering),
        grid_(geometry.grid),
        operations_(bind_operations(program, values)),
        memory_(program, arguments),
        executor_(program, operations_, geometry, memory_, limits),
        sample_{Tally(program.blocks.size(), program.instructions.size())},
        between_(sample_.tally) {}

  Sample sample() {
    const std::int64_t blocks = volume(grid_);
    count(0, sample_.tally);
    // A small grid runs whole and in order, so that a block finds what earlier ones left for it.
    const bool runs_all = blocks <= std::ssize(done_) + static_cast<std::int64_t>(kAgreeingBlocks) &&
                          blocks * steps_[0] <= kAgreeingSteps;
    for (std::int64_t index = runs_all ? 1 : std::max<std::int64_t>(1, blocks - 1); index < blocks; ++index)
      count(index, sample_.tally);
    const std::size_t ends = steps_.size();
    for (int pair = 0; std::ssize(done_) < blocks && wants_more(ends); ++pair) count_pair(pair);
    if (steps_.size() > ends) {
      const double weight = static_cast<double>(blocks - ends) / static_cast<double>(steps_.size() - ends);
      sample_.tally.add(between_, weight);
      for (std::size_t at = ends; at < steps_.size(); ++at) sample_.blocks[at].weight = weight;
      sample_.is_noisy = weight > 1 && standard_error(ends) > kNoisy;
    }
    sample_.knows_sharing = blocks == 1 || anchor_steps_ <= kDearBlockSteps;
    for (int axis = 0; axis < 3 && sample_.knows_sharing; ++axis) run_row(axis);
    finish();
    return std::move(sample_);
  }

 private:
  [[nodiscard]] std::int64_t index_of(const Dim3& at) const { return at[0] + grid_[0] * (at[1] + grid_[1] * at[2]); }

  BlockRecord run(std::int64_t index, Tally* tally, std::int64_t& steps) {
    BlockRecorder recorder(program_, lowering_, tally);
    steps = executor_.run(index, recorder);
    ++sample_.blocks_run;
    sharing_.add_block(static_cast<double>(index) / static_cast<double>(volume(grid_)), recorder.record.lines);
    return std::move(recorder.record);
  }

  void count(std::int64_t index, Tally& tally) {
    while (!done_.insert(index).second) index = (index + 1) % volume(grid_);
    BlockRecord record = run(index, &tally, steps_.emplace_back());
    sample_.blocks.push_back({std::move(record.trace)});
    atomics_.push_back(std::move(record.atomic_passes));
    // Rows start from a block that has work to do, and if possible not from a corner.
    const bool is_inner = &tally == &between_ && !is_anchor_inner_;
    if (steps_.back() > 2 * anchor_steps_ || (is_inner && 2 * steps_.back() > anchor_steps_)) {
      anchor_ = index, anchor_steps_ = steps_.back(), is_anchor_inner_ = &tally == &between_;
      anchor_lines_ = std::move(record.lines);
    }
  }

  // A block and its mirror image, whose mean is exact where work grows evenly across the grid.
  void count_pair(int pair) {
    Dim3 at{};
    for (int axis = 0; axis < 3; ++axis) {
      const double share = std::fmod(0.5 + (pair + 1) * kStrides[axis], 1);
      at[axis] = static_cast<std::int64_t>(share * static_cast<double>(grid_[axis]));
    }
    count(index_of(at), between_);
    if (std::ssize(done_) < volume(grid_) && steps_.back() <= kDearBlockSteps)
      count(volume(grid_) - 1 - index_of(at), between_);
  }

  // Of the mean steps of the blocks from `first`. The corners show whether a few alike were luck.
  [[nodiscard]] double standard_error(std::size_t first) const {
    const auto count = static_cast<double>(steps_.size() - first);
    const double mean = std::accumulate(steps_.begin() + static_cast<std::ptrdiff_t>(first), steps_.end(), 0.0) / count;
    double squares = 0;
    for (std::size_t at = first; at < steps_.size(); ++at)
      squares += std::pow(static_cast<double>(steps_[at]) / mean - 1, 2);
    return std::sqrt(squares) / count;
  }

  [[nodiscard]] bool wants_more(std::size_t ends) const {
    const std::int64_t spent = std::accumulate(steps_.begin(), steps_.end(), std::int64_t{0});
    if (steps_.size() == ends || (spent < kAgreeingSteps && steps_.size() < ends + kAgreeingBlocks)) return true;
    return spent < kDifferingSteps && steps_.size() < kDifferingBlocks && standard_error(0) > kAgreement;
  }

  void run_row(int axis) {
    const std::int64_t size = grid_[axis];
    if (size == 1) return;
    Dim3 at = coordinates_of(anchor_, grid_);
    const std::int64_t start = at[axis], way = 2 * start < size ? 1 : -1;
    const std::int64_t room = way > 0 ? size - 1 - start : start;
    const std::int64_t length = std::min(room, std::clamp<std::int64_t>(kRowSteps / anchor_steps_, 1, kLongestRow));
    std::int64_t steps = 0;
    sharing_.start_row(axis, anchor_lines_);
    for (std::int64_t distance = 1; distance <= length; ++distance) {
      at[axis] = start + way * distance;
      sharing_.extend_row(run(index_of(at), nullptr, steps).lines);
    }
    if (length == room) return sharing_.end_row(nullptr);
    at[axis] = start + way * room;
    const BlockRecord distant = run(index_of(at), nullptr, steps);
    sharing_.end_row(&distant.lines);
  }

  // A page that only one sampled block hits is taken to be that block's own.
  [[nodiscard]] double hottest_page_passes() const {
    struct Heat {
      double total = 0, most = 0;
    };
    std::map<Bits, Heat> pages;
    for (std::size_t at = 0; at < atomics_.size(); ++at) {
      for (const auto& [page, passes] : atomics_[at]) {
        Heat& heat = pages[page];
        const double weight = sample_.blocks[at].weight;
        heat = {heat.total + weight * passes, std::max(heat.most, (weight - 1) * passes)};
      }
    }
    const auto inner = static_cast<double>(std::count_if(sample_.blocks.begin(), sample_.blocks.end(),
                                                         [](const SampledBlock& block) { return block.weight > 1; }));
    double hottest = 0;
    for (const auto& [page, heat] : pages)
      hottest = std::max(hottest, inner > 1 ? (heat.total - heat.most) * inner / (inner - 1) : heat.total);
    return hottest;
  }

  void finish() {
    sample_.streams = sharing_.streams();
    for (const Buffer& buffer : memory_.buffers()) sample_.buffer_bytes.push_back(buffer.bytes);
    sample_.hottest_page_passes = hottest_page_passes();
    sample_.remarks = executor_.remarks();
    for (const Site& site : sample_.tally.sites) {
      // A block that reads only what it has written shares nothing.
      if (site.space == Space::global) sample_.streams.try_emplace(stream_of(site));
      const Instruction& in = program_.instructions[site.instruction];
      const bool is_in_loop = program_.blocks[program_.block_of[site.instruction]].loop >= 0;
      if (site.space == Space::global && in.has("cas") && is_in_loop && volume(grid_) > 1)
        sample_.retried_atomic = site.instruction;
      sample_.claims_work |= site.space == Space::global && in.name == "atom" &&
                             operations_[site.instruction].is_needed && !in.has("cas") &&
                             std::ssize(done_) < volume(grid_) && standard_error(0) > kNoisy;
    }
  }

  const Program& program_;
  const Lowering& lowering_;
  Dim3 grid_;
  std::vector<Operation> operations_;
  GlobalMemory memory_;
  Executor executor_;
  Sample sample_;
  Tally between_;  // the blocks that stand for others
  std::set<std::int64_t> done_;
  std::vector<std::int64_t> steps_;  // these two are by counted block
  std::vector<std::map<Bits, double>> atomics_;
  SharingFinder sharing_;
  std::int64_t anchor_ = 0;
  std::int64_t anchor_steps_ = 0;
  bool is_anchor_inner_ = false;
  LineUses anchor_lines_;
};

}  // namespace

Sample sample_launch(const Program& program, const Lowering& lowering, const Geometry& geometry,
                     const std::vector<Argument>& arguments) {
  Values values = Values::steering;
  for (const Limits* limits = std::begin(kAttempts);;) {
    try {
      return Sampler(program, lowering, geometry, arguments, values, *limits).sample();
    } catch (const NeedsStoredValues&) {
      values = Values::steering_through_global;
    } catch (const OverBudget&) {
      if (++limits == std::end(kAttempts)) throw;
    }
  }
}

}  // namespace warpbound::sim
