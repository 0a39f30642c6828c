#include "analyzer/inputs/binary/cubin_batch.hpp"

#include "analyzer/inputs/binary/inflater.hpp"
#include "models/base/number_text.hpp"
#include "support/parallel_for.hpp"

namespace warpbound {
namespace {

std::string place_of(const CubinImage& image) {
  return concat(image.member.empty() ? "" : concat("member ", image.member, ": "), "the ",
                image.codec == Codec::none ? "" : "compressed ", image.arch, image.arch.empty() ? "" : " ",
                "cubin at byte ", image.stored.origin());
}

void check_total_size(const std::vector<CubinImage>& images) {
  std::uint64_t total = 0;
  for (const CubinImage& image : images) {
    total += std::min(image.inflated_size, kLargestCubinBytes);
    if (total > kMostInflatedBytes) {
      throw InputError(concat("with ", place_of(image), ", the file claims to inflate to more than the limit of ",
                              bytes_text(kMostInflatedBytes)));
    }
  }
}

}  // namespace

std::vector<Cubin> read_cubins(const std::vector<CubinImage>& images, const std::function<void(ByteView)>& finished) {
  check_total_size(images);
  std::vector<Cubin> cubins(images.size());
  std::atomic<std::int64_t> kernel_count = 0;
  parallel_for(images.size(), [&, inflater = std::shared_ptr<Inflater>()](std::size_t index) mutable {
    if (!inflater) inflater = std::make_shared<Inflater>();
    const CubinImage& image = images[index];
    Cubin& cubin = cubins[index];
    const auto read = [&] { return read_cubin(inflater->inflate(image)); };
    cubin = image.stored.origin() == 0 ? read() : with_context(place_of(image), read);
    // Only the fatbin knows the suffix f.
    if (image.arch.starts_with(cubin.arch)) cubin.arch = image.arch;
    if ((kernel_count += std::ssize(cubin.kernels)) > kMostKernels)
      throw InputError(concat("it has more than the limit of ", plural(kMostKernels, "kernel")));
    finished(image.stored);
  });
  return cubins;
}

}  // namespace warpbound
