#include "support/json_codec.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

// Marks the characters that normal_key() may change.
constexpr auto kRespelledLetters = [] {
  std::array<bool, 256> letters{};
  for (const unsigned char letter : std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZ- \t\r\n")) letters[letter] = true;
  return letters;
}();

bool is_normal_key(std::string_view key) {
  return std::ranges::none_of(key, [](unsigned char letter) { return kRespelledLetters[letter]; });
}

}  // namespace

JsonMembers::JsonMembers(const Json& object, UnknownKeys unknown) : unknown_(unknown) {
  if (!object.is_object()) throw InputError(concat("expected an object, not ", object.type_name()));
  members_.reserve(object.size());
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) members_.push_back({key, &value});
  if (std::ranges::all_of(members_, is_normal_key, &Member::key)) return;
  respelled_keys_ = std::make_unique<std::set<std::string>>();
  for (Member& member : members_) {
    const auto [key, is_new] = respelled_keys_->insert(normal_key(member.key));
    if (!is_new) throw JsonValueError(InputError(concat("the key '", member.key, "' stands twice")), *member.value);
    member.key = *key;
  }
}

const Json* JsonMembers::take(std::string_view key) {
  if (unknown_ == UnknownKeys::refuse) known_.emplace_back(key);
  for (std::size_t tried = 0; tried < members_.size(); ++tried) {
    if (next_ == members_.size()) next_ = 0;
    Member& member = members_[next_++];
    if (member.key != key) continue;
    const Json* value = std::exchange(member.value, nullptr);
    return value == nullptr || value->is_null() ? nullptr : value;
  }
  return nullptr;
}

void JsonMembers::refuse_unread() const {
  if (unknown_ == UnknownKeys::ignore) return;
  const Member* first = nullptr;
  for (const Member& member : members_) {
    if (member.value != nullptr && (first == nullptr || member.key < first->key)) first = &member;
  }
  if (first == nullptr) return;
  throw JsonValueError(InputError(concat("unknown key '", first->key, "'", suggestion(first->key, known_))),
                       *first->value);
}

void read_heading(Decoder& decoder, std::string_view expected_format, int newest_version) {
  if (const Json* json = decoder.take("format")) {
    blaming(*json, [&] {
      const std::string format = scalar_text(*json);
      if (lowercase(trim(format)) != expected_format)
        throw InputError(concat("its format is '", format, "', not '", expected_format, "'"));
    });
  }
  if (const Json* json = decoder.take("version")) {
    blaming(*json, [&] {
      const int version = decoded<int>(*json);
      if (version < 1) throw InputError(concat("there is no format version ", version));
      if (version > newest_version) {
        throw InputError(concat("it has format version ", version, " and this warpbound reads up to version ",
                                newest_version, ": it needs a newer warpbound"));
      }
    });
  }
}

}  // namespace warpbound
