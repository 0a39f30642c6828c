#include "support/text_decoding.hpp"

#include <rapidjson/encodedstream.h>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Letters = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>;

// RapidJSON recognises nothing in fewer bytes, and reads this far ahead at most.
constexpr std::size_t kWidestUnit = 4;

// RapidJSON's own buffer computes with a null pointer, which is undefined.
struct Utf8Sink {
  void Put(char byte) { bytes += byte; }
  std::string bytes;
};

std::string transcoded(std::string bytes, std::size_t unit) {
  const std::size_t size = bytes.size();
  const auto broken = [&](std::size_t at) { return InputError(concat("broken UTF-", 8 * unit, " at byte ", at)); };
  if (size % unit != 0) throw broken(size - size % unit);
  // The stream is one unit ahead and stops at its end, so only with filler does its position tell where the text ends.
  bytes.append(kWidestUnit, ' ');
  rapidjson::MemoryStream raw(bytes.data(), bytes.size());
  Letters letters(raw);
  Utf8Sink text;
  while (raw.Tell() <= size) {
    const std::size_t at = raw.Tell() - unit;
    unsigned letter = 0;
    if (!rapidjson::AutoUTF<unsigned>::Decode(letters, &letter)) throw broken(at);
    if (letter >= 0xD800 && letter <= 0xDFFF) throw broken(at);  // Its UTF-32 lets surrogates pass.
    rapidjson::UTF8<>::Encode(text, letter);
  }
  return std::move(text.bytes);
}

}  // namespace

std::string decode_text(std::string bytes) {
  std::string head = bytes.substr(0, kWidestUnit);
  head.resize(kWidestUnit, ' ');
  rapidjson::MemoryStream raw(head.data(), head.size());
  const Letters letters(raw);
  const rapidjson::UTFType type = letters.GetType();
  if (!letters.HasBOM() && bytes.size() < kWidestUnit) return bytes;
  if (type == rapidjson::kUTF8) return std::move(bytes.erase(0, letters.HasBOM() ? 3 : 0));
  return transcoded(std::move(bytes), type == rapidjson::kUTF16LE || type == rapidjson::kUTF16BE ? 2 : 4);
}

}  // namespace warpbound
