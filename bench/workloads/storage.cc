#include "bench/workloads/storage.h"

#include <cstddef>
#include <new>

namespace demo {
namespace {

constexpr std::align_val_t kAlignment{64};

}  // namespace

Storage::Storage(std::size_t size)
    : data_(static_cast<float*>(
          ::operator new(size * sizeof(float), kAlignment))),
      size_(size) {}

void Storage::Release::operator()(float* data) const {
  ::operator delete(data, kAlignment);
}

}  // namespace demo
