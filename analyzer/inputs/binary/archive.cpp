#include "analyzer/inputs/binary/archive.hpp"

#include <ar.h>

#include <charconv>

namespace warpbound {
namespace {

constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr std::string_view kBsdLongName = "#1/";
constexpr std::size_t kLongestName = 4096;

std::uint64_t number_in(std::string_view field, ByteView header) {
  field = trim(field);
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (failure != std::errc() || end != field.data() + field.size() || !header.bytes().ends_with(ARFMAG))
    throw InputError(concat("corrupt: an archive member's header should stand at byte ", header.origin()));
  return number;
}

std::string_view plain_name(std::string_view text) {
  text = text.substr(0, kLongestName);
  text = text.substr(0, text.find_first_of(std::string_view("\n\0", 2)));
  return text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

}  // namespace

bool is_archive(std::string_view bytes) { return bytes.starts_with(ARMAG) || bytes.starts_with(kThinMagic); }

std::vector<ArchiveMember> read_archive(ByteView file) {
  const bool thin = file.bytes().starts_with(kThinMagic);
  std::vector<ArchiveMember> members;
  ByteView long_names("");
  for (std::uint64_t at = SARMAG; at < file.size(); at += at % 2) {
    const ByteView header = file.slice(at, sizeof(ar_hdr), "an archive member's header");
    std::string_view name = trim(header.bytes().substr(0, sizeof ar_hdr::ar_name));
    const auto size = number_in(header.bytes().substr(offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size), header);
    const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
    ByteView contents = file.slice(at + header.size(), thin && !is_table ? 0 : size, "an archive member");
    at += header.size() + contents.size();
    if (name == "//") long_names = contents;
    if (is_table) continue;
    if (name.starts_with(kBsdLongName)) {
      name = contents.slice(0, number_in(name.substr(kBsdLongName.size()), header), "a member's name").bytes();
      contents = contents.slice(name.size(), contents.size() - name.size(), "an archive member");
    } else if (name.starts_with('/')) {
      const std::uint64_t offset = number_in(name.substr(1, name.find(' ') - 1), header);
      name = long_names.slice(offset, long_names.size() - std::min(offset, long_names.size()), "a long name").bytes();
    }
    members.push_back({plain_name(name), thin ? std::nullopt : std::optional(contents)});
  }
  return members;
}

}  // namespace warpbound
