// Feeds the reader and the printout mutations of the fixtures. Most are made
// inside a block's columns and packed again, so that they pass its checksums.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/symbols/text_hash.h"
#include "profiler/trace/block.h"
#include "strata/listeners.h"
#include "strata/report.h"
#include "strata/trace.h"
#include "test/support/trace_files.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace strata::test {
namespace {

using internal::kBlockHeaderBytes;
using internal::kBlockMark;

void Mutate(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size,
                                bytes.size()));
}

// False if the block that was drawn is not whole.
bool MutateOneColumn(std::string& trace, std::minstd_rand& random) {
  static internal::BlockPacker packer;
  static internal::BlockUnpacker unpacker;
  const size_t at = trace.rfind(kBlockMark, random() % (trace.size() + 1));
  if (at == std::string::npos || at + kBlockHeaderBytes > trace.size())
    return false;
  const size_t frames =
      internal::LoadBytes<uint32_t>(&trace[at + kBlockMark.size()]);
  internal::Columns columns;
  if (!unpacker.Unpack(
          std::string_view(trace).substr(at + kBlockHeaderBytes, frames),
          columns)) {
    return false;
  }
  const auto all = internal::Columns::All(columns);
  Mutate(*all[random() % all.size()]);
  trace.replace(at, kBlockHeaderBytes + frames, packer.Pack(columns));
  return true;
}

// The killed fixture's rings, with a few of the bytes in use changed.
std::string DamagedRings(std::minstd_rand& random) {
  static const std::string kRings =
      ReadFile(STRATA_FIXTURES "/format1_killed.strata.rings");
  std::string rings = kRings;
  for (auto changes = random() % 4; changes > 0; --changes) {
    const size_t at = rings.find_last_not_of('\0', random() % rings.size());
    rings[at - std::min<size_t>(at, random() % 2000)] =
        static_cast<char>(random());
  }
  return rings;
}

void ReadAndPrint(std::string_view trace) {
  constexpr View kViews[] = {View::kTree, View::kFlat, View::kMemory};
  static const ScratchFolder kFolder;
  const std::string path = kFolder / "fuzz.strata";
  std::minstd_rand random(std::hash<std::string_view>()(trace));
  WriteFile(path, trace);
  WriteFile(path + ".rings", DamagedRings(random));

  ReadOptions options;
  if (random() % 4 == 0)
    options.listeners = {std::make_shared<EventSequenceListener>(),
                         std::make_shared<MemoryLogListener>()};
  if (random() % 4 == 0) options.first_step = 2;
  if (random() % 4 == 0) options.from_ns = random() % 3000;
  if (random() % 8 == 0) static_cast<void>(SealTrace(path));
  EventTree tree;
  const Status status = ReadTrace(path, options, tree);
  const std::string text =
      status.ok()
          ? FormatReport(tree, {.view = kViews[random() % std::size(kViews)],
                                .per_thread = random() % 2 == 0,
                                .detailed = random() % 2 == 0})
          : status.message();
  if (text.empty() || text.find('\x1b') != std::string::npos) std::abort();
}

}  // namespace
}  // namespace strata::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string trace(reinterpret_cast<const char*>(data), size);
  if (random() % 8 == 0 || !strata::test::MutateOneColumn(trace, random)) {
    strata::test::Mutate(trace);
  }
  return trace.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  strata::test::ReadAndPrint({reinterpret_cast<const char*>(data), size});
  return 0;
}
