#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

struct SourceFrame {
  std::string_view folder;
  std::string_view file;
  int line = 0;  // 0 where the compiler names none

  [[nodiscard]] std::string path() const;
};

// Which source lines a cubin's instructions come from. It points into the cubin, which must outlive it and its frames.
class LineTable {
 public:
  explicit LineTable(ByteView cubin);

  // The instruction's own line, then each call through which it was inlined. Empty where the cubin does not say.
  [[nodiscard]] std::vector<SourceFrame> frames_at(std::string_view function, std::uint64_t offset) const;

  [[nodiscard]] std::vector<std::string_view> functions() const;

 private:
  class Reader;

  // Every section of code starts at address 0.
  struct Place {
    std::uint32_t section = 0;
    std::uint64_t address = 0;

    bool operator<(const Place& other) const {
      return section != other.section ? section < other.section : address < other.address;
    }
  };
  struct File {
    std::string_view folder;
    std::string_view name;
  };
  struct Row {
    std::size_t file;
    int line;
    int depth;           // of inlining
    std::size_t caller;  // an earlier row, unless the depth is 0
  };
  struct Range {
    Place begin;
    std::uint64_t end;
    std::size_t row;
  };

  std::unordered_map<std::string_view, Place> functions_;
  std::vector<File> files_;
  std::vector<Row> rows_;
  std::vector<Range> ranges_;  // by their beginnings
};

}  // namespace warpbound
