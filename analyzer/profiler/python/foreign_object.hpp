#pragma once

#include <cstddef>
#include <cstring>

namespace warpbound {

// Reads a member of one of Python's or PyTorch's objects. Their headers would tie the library to one version of each.
template <class Member = const void*>
Member member_at(const void* object, std::size_t offset) {
  Member member;
  std::memcpy(&member, static_cast<const std::byte*>(object) + offset, sizeof(Member));
  return member;
}

}  // namespace warpbound
