#include "analyzer/simulator/code/control_flow.hpp"

#include <limits>
#include <map>
#include <set>

#include "models/base/errors.hpp"

namespace warpbound::sim {
namespace {

// Each basic block is listed in every loop around it.
constexpr std::size_t kDeepestLoop = 64;

void cut_into_basic_blocks(Program& program) {
  const int count = static_cast<int>(program.instructions.size());
  std::vector<bool> starts(count + 1);
  for (int at = 0; at < count; ++at) {
    if (program.instructions[at].is_terminator()) starts[at + 1] = true;
    for (const int target : program.instructions[at].targets) starts[target] = true;
  }
  for (int at = 0; at < count; ++at) {
    if (at == 0 || starts[at]) program.basic_blocks.push_back({.first = at, .rank = -1});
    program.basic_blocks.back().end = at + 1;
    program.basic_block_of.push_back(static_cast<int>(program.basic_blocks.size()) - 1);
  }
  for (BasicBlock& bb : program.basic_blocks) {
    const Instruction& last = program.instructions[bb.end - 1];
    for (const int target : last.targets) bb.successors.push_back(program.basic_block_of[target]);
    const bool jumps = last.role == Role::branch || last.role == Role::leave || last.role == Role::exit;
    if (!jumps || last.guard.exists()) bb.successors.push_back(program.basic_block_of[bb.end]);
  }
}

// One depth-first search of every routine.
struct Search {
  std::vector<int> entered, left;  // when, or -1
  std::vector<int> post_order;
  std::vector<std::vector<int>> predecessors;

  explicit Search(const Program& program)
      : entered(program.basic_blocks.size(), -1), left(entered), predecessors(entered.size()) {
    int time = 0;
    for (const Routine& routine : program.routines) {
      std::vector<std::pair<int, std::size_t>> path{{program.basic_block_of[routine.first], 0}};
      entered[path[0].first] = time++;
      while (!path.empty()) {
        const int bb = path.back().first;
        const std::vector<int>& successors = program.basic_blocks[bb].successors;
        if (path.back().second == successors.size()) {
          left[bb] = time++;
          post_order.push_back(bb);
          path.pop_back();
          continue;
        }
        const int next = successors[path.back().second++];
        predecessors[next].push_back(bb);
        if (entered[next] >= 0) continue;
        entered[next] = time++;
        path.emplace_back(next, 0);
      }
    }
  }

  [[nodiscard]] bool descends(int bb, int from) const { return entered[from] <= entered[bb] && left[bb] <= left[from]; }
};

// Outer loops first, so that inner ones take their basic blocks over.
void find_loops(const Search& search, Program& program) {
  for (auto header = search.post_order.rbegin(); header != search.post_order.rend(); ++header) {
    const int index = static_cast<int>(program.loops.size());
    std::vector<int> pending;
    const auto add_predecessors = [&](int bb) {
      for (const int before : search.predecessors[bb]) {
        if (search.descends(before, *header)) pending.push_back(before);
      }
    };
    add_predecessors(*header);
    if (pending.empty()) continue;
    Loop loop{.header = *header, .parent = program.basic_blocks[*header].loop, .basic_blocks = {*header}};
    std::size_t depth = 0;
    for (int outer = loop.parent; outer >= 0; outer = program.loops[outer].parent) ++depth;
    if (depth > kDeepestLoop) throw InputError("its loops are nested too deeply");
    program.basic_blocks[*header].loop = index;
    while (!pending.empty()) {
      const int bb = pending.back();
      pending.pop_back();
      if (program.basic_blocks[bb].loop == index) continue;
      program.basic_blocks[bb].loop = index;
      loop.basic_blocks.push_back(bb);
      add_predecessors(bb);
    }
    program.loops.push_back(std::move(loop));
  }
}

// Reverse post-order, but with each loop in one piece and its latch at its end.
void rank_basic_blocks(const Search& search, Program& program) {
  std::vector<std::pair<std::vector<int>, int*>> order;
  const auto add = [&](int loop, int own, int& rank) {
    std::vector<int> key{own};
    for (; loop >= 0; loop = program.loops[loop].parent)
      key.insert(key.begin(), -search.left[program.loops[loop].header]);
    order.emplace_back(std::move(key), &rank);
  };
  for (const int bb : search.post_order)
    add(program.basic_blocks[bb].loop, -search.left[bb], program.basic_blocks[bb].rank);
  for (std::size_t loop = 0; loop < program.loops.size(); ++loop)
    add(static_cast<int>(loop), std::numeric_limits<int>::max(), program.loops[loop].latch_rank);
  std::sort(order.begin(), order.end());
  for (std::size_t rank = 0; rank < order.size(); ++rank) *order[rank].second = static_cast<int>(rank);
}

}  // namespace

void find_control_flow(Program& program) {
  cut_into_basic_blocks(program);
  const Search search(program);
  find_loops(search, program);
  rank_basic_blocks(search, program);
}

std::vector<int> control_dependents(const Program& program, int bb) {
  constexpr int the_end = std::numeric_limits<int>::max();
  std::set<int> under;
  std::map<int, int> ahead;  // by rank: a basic block, or the complement of a loop for its latch
  const auto go_on_from = [&](int from) {
    const Role role = program.last_of(from).role;
    if (role == Role::leave || role == Role::exit) ahead[the_end] = 0;
    for (const int next : program.basic_blocks[from].successors) {
      const int loop = program.basic_blocks[next].loop;
      if (loop >= 0 && program.loops[loop].header == next && program.is_in(from, program.loops[loop])) {
        if (!under.contains(next)) ahead[program.loops[loop].latch_rank] = ~loop;
      } else if (!under.contains(next)) {
        ahead[program.basic_blocks[next].rank] = next;
      }
    }
  };
  go_on_from(bb);
  while (ahead.size() > 1) {
    const int first = ahead.extract(ahead.begin()).mapped();
    const std::vector<int> passed = first >= 0 ? std::vector{first} : program.loops[~first].basic_blocks;
    under.insert(passed.begin(), passed.end());
    for (const int each : passed) go_on_from(each);
  }
  return {under.begin(), under.end()};
}

}  // namespace warpbound::sim
