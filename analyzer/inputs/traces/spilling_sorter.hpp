#pragma once

#include <algorithm>
#include <fstream>
#include <memory>
#include <optional>
#include <queue>
#include <type_traits>
#include <vector>

#include "models/base/errors.hpp"
#include "support/files.hpp"

namespace warpbound {

// Sorts more records than it holds in memory: full batches go to a temporary file, and are merged from there.
template <class Record>
class SpillingSorter {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  // This is a few megabytes of records, which holds a whole trace of several training steps.
  static constexpr std::size_t kUsualCapacity = 1 << 15;

  explicit SpillingSorter(std::size_t capacity = kUsualCapacity) : capacity_(capacity) {}

  // Do not call this after next().
  void add(const Record& record) {
    if (held_.size() == capacity_) spill();
    held_.push_back(record);
  }

  // Removes and returns the smallest record.
  std::optional<Record> next() {
    if (!merging_) start_merging();
    if (heads_.empty()) return std::nullopt;
    const Head head = heads_.top();
    heads_.pop();
    push_head(head.batch);
    return head.record;
  }

 private:
  struct Batch {
    std::size_t unread = 0;  // The position is counted in records from the file's start.
    std::size_t end = 0;
    std::vector<Record> buffer;
    std::size_t taken = 0;
  };

  struct Head {
    Record record;
    std::size_t batch;
    bool operator<(const Head& other) const { return other.record < record; }
  };

  static std::streamsize bytes_of(std::size_t records) {
    return static_cast<std::streamsize>(records * sizeof(Record));
  }

  void require_file() const {
    if (!file_) throw MachineError("cannot keep a long trace's events in a temporary file: " + system_error_text());
  }

  void spill() {
    if (!folder_) {
      folder_ = std::make_unique<TemporaryFolder>();
      file_.open(folder_->path() / "records", std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    }
    std::sort(held_.begin(), held_.end());
    file_.write(reinterpret_cast<const char*>(held_.data()), bytes_of(held_.size())).flush();
    require_file();
    batches_.push_back({.unread = batches_.size() * capacity_, .end = (batches_.size() + 1) * capacity_});
    held_.clear();
  }

  void start_merging() {
    merging_ = true;
    std::sort(held_.begin(), held_.end());
    batches_.push_back({.buffer = std::move(held_)});
    for (std::size_t batch = 0; batch < batches_.size(); ++batch) push_head(batch);
  }

  void push_head(std::size_t index) {
    Batch& batch = batches_[index];
    if (batch.taken == batch.buffer.size()) {
      if (batch.unread == batch.end) return;
      // The batches share one batch's worth of memory.
      batch.buffer.resize(std::clamp<std::size_t>(capacity_ / batches_.size(), 1, batch.end - batch.unread));
      file_.seekg(bytes_of(batch.unread));
      file_.read(reinterpret_cast<char*>(batch.buffer.data()), bytes_of(batch.buffer.size()));
      require_file();
      batch.unread += batch.buffer.size();
      batch.taken = 0;
    }
    heads_.push({batch.buffer[batch.taken++], index});
  }

  std::size_t capacity_;
  std::vector<Record> held_;
  std::unique_ptr<TemporaryFolder> folder_;
  std::fstream file_;
  std::vector<Batch> batches_;
  std::priority_queue<Head> heads_;
  bool merging_ = false;
};

}  // namespace warpbound
