#include "support/text_decoding.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

std::string decode_text(std::string bytes) {
  rapidjson::MemoryStream raw(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> letters(raw);
  if (letters.GetType() == rapidjson::kUTF8) return std::move(bytes.erase(0, letters.HasBOM() ? 3 : 0));

  rapidjson::StringBuffer text;
  while (letters.Peek() != 0 || raw.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(letters, text))
      throw InputError(concat("broken UTF-16 before byte ", raw.Tell()));
  }
  return {text.GetString(), text.GetSize()};
}

}  // namespace warpbound
