#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

struct SourceFrame {
  std::string_view folder;
  std::string_view file;
  int line = 0;  // 0 where the compiler names no line.

  [[nodiscard]] std::string path() const;
};

// Maps a cubin's instructions to source lines. It points into the cubin, which must outlive it and its frames.
class LineTable {
 public:
  explicit LineTable(ByteView cubin);

  // Returns the instruction's own line, then each call through which it was inlined; nothing if the cubin does not say.
  [[nodiscard]] std::vector<SourceFrame> frames_at(std::string_view function, std::uint64_t offset) const;

  [[nodiscard]] std::vector<std::string_view> functions() const;

 private:
  class Reader;

  // An address needs its section, because every section of code starts at 0.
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
    int depth;           // The depth of inlining.
    std::size_t caller;  // The index of an earlier row, unless the depth is 0.
  };
  struct Range {
    Place begin;
    std::uint64_t end;
    std::size_t row;
  };

  std::unordered_map<std::string_view, Place> functions_;
  std::vector<File> files_;
  std::vector<Row> rows_;
  std::vector<Range> ranges_;  // Sorted by `begin`.
};

}  // namespace warpbound
