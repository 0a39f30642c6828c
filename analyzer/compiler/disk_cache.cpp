#include "analyzer/compiler/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"
#include "support/input_files.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kEntryEnding = ".compiled";
// Unpacked. It also bounds the memory that a damaged entry can ask for.
constexpr std::size_t kLargestEntry = 256 << 20;
// What an entry counts as at least, so that there are never too many to list at each store.
constexpr std::int64_t kSmallestEntry = 32 << 10;

// Each field after its length.
std::string packed(const DiskCache::Fields& fields) {
  std::string bytes;
  for (const std::string& field : fields) {
    const std::size_t size = field.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
  }
  return bytes;
}

DiskCache::Fields unpacked(std::string_view bytes) {
  DiskCache::Fields fields;
  for (std::size_t size = 0; bytes.size() >= sizeof size;) {
    std::memcpy(&size, bytes.data(), sizeof size);
    bytes.remove_prefix(sizeof size + fields.emplace_back(bytes.substr(sizeof size, size)).size());
  }
  return fields;
}

// An entry is compressed with a checksum. These two return nothing where they fail.
std::string compressed(const std::string& bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) return "";
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  frame.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return frame;
}

std::string decompressed(const std::string& frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes(size <= kLargestEntry ? size : 0, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) bytes.clear();
  return bytes;
}

// Entries hold their owner's source, and code that their owner will run.
bool make_private_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0);
}

}  // namespace

DiskCache::DiskCache(std::filesystem::path folder, std::int64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes), is_usable_(most_bytes > 0 && make_private_folder(folder_)) {}

// An entry holds its whole key, so two that share a name only displace each other.
std::filesystem::path DiskCache::file_of(const std::string& packed_key) const {
  return folder_ / concat(std::hash<std::string>()(packed_key), kEntryEnding);
}

std::optional<DiskCache::Fields> DiskCache::find(const Fields& key) const {
  const std::string packed_key = packed(key);
  const std::filesystem::path file = file_of(packed_key);
  std::error_code ignored;
  if (!is_usable_ || !std::filesystem::is_regular_file(file, ignored)) return std::nullopt;
  try {
    const UntrackedReads untracked;
    Fields fields = unpacked(decompressed(read_bytes(file, kLargestEntry)));
    if (fields.empty() || fields.back() != packed_key) return std::nullopt;
    fields.pop_back();
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
    return fields;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void DiskCache::store(const Fields& key, Fields value) const {
  if (!is_usable_) return;
  const std::filesystem::path file = file_of(value.emplace_back(packed(key)));
  const std::string bytes = packed(value);
  const std::string frame = bytes.size() <= kLargestEntry ? compressed(bytes) : "";
  if (frame.empty() || std::ssize(frame) > most_bytes_) return;
  try {
    write_file(file, frame);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full or read-only disk costs only time
  }
  evict();
}

// The drafts of killed processes count too, and so go in their turn.
void DiskCache::evict() const {
  std::vector<std::tuple<std::time_t, long, std::int64_t, std::string>> files;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder_, failure), end; entry != end; entry.increment(failure)) {
    const std::string& path = entry->path().native();
    struct stat status {};
    if ((path.ends_with(kEntryEnding) || path.ends_with(kDraftEnding)) && lstat(path.c_str(), &status) == 0)
      files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, path);
  }
  std::ranges::sort(files, std::greater<>());
  std::int64_t kept_bytes = 0;
  for (const auto& [seconds, nanoseconds, bytes, path] : files) {
    kept_bytes += std::max(bytes, kSmallestEntry);
    if (kept_bytes > most_bytes_) unlink(path.c_str());
  }
}

}  // namespace warpbound
