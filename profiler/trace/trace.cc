#include "strata/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "profiler/base/file.h"
#include "profiler/trace/block.h"
#include "profiler/trace/block_pipeline.h"
#include "profiler/trace/block_scanner.h"
#include "profiler/trace/bytes.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/recovery.h"
#include "profiler/trace/replay.h"
#include "strata/event_tree.h"
#include "strata/status.h"

namespace strata {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

// A trace, and its rings if it still has any.
struct OpenTrace {
  Status Open(const std::string& path) {
    BlockScanner head;
    if (Status status = head.Open(path); !status.ok()) return status;
    if (Columns columns; head.Next(columns)) {
      ByteReader read(columns.entries);
      if (Entry entry;
          ReadEntry(read, entry) && std::holds_alternative<StartEntry>(entry)) {
        rings = Recovery::CopyRings(path, std::get<StartEntry>(entry));
      }
    }
    // Anew, for all that the trace has by the time the rings are copied.
    return blocks.Open(path);
  }

  BlockScanner blocks;
  std::optional<Recovery> rings;
};

std::string Count(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// Says what the tree lacks, and why.
void Explain(const OpenTrace& trace, bool recovered, uint64_t malformed_blocks,
             Replay& replay) {
  const bool live = recovered && trace.rings->writer_is_alive();
  const auto say = [&replay](DiagnosticKind kind, const std::string& message) {
    replay.AddDiagnostic(kind, 1, message);
  };
  std::string damage;
  if (const uint64_t lost =
          std::max(replay.missing_blocks(), malformed_blocks)) {
    damage = absl::StrCat(
        "The trace is damaged: the events of ", Count(lost, "block"),
        " are missing, and scopes open there are counted in part. ");
  } else if (trace.blocks.damaged_bytes() > 0 && !recovered &&
             replay.ending() != EndEntry::kDied) {
    damage = absl::StrCat(
        "The trace has ", Count(trace.blocks.damaged_bytes(), "damaged byte"),
        ", but no block of events is missing before its last. ");
  }
  if (replay.too_deep()) {
    absl::StrAppend(&damage, "Reading stopped at more than ",
                    Replay::kMaxOpenScopes, " open scopes. ");
  } else if (!replay.ending()) {
    absl::StrAppend(
        &damage, "The trace has no end",
        trace.blocks.trailing_bytes() == 0
            ? ""
            : absl::StrCat(", and its last ",
                           Count(trace.blocks.trailing_bytes(), "byte"),
                           " cannot be read"),
        ": it was cut, or its program died and its .rings file is gone. Later "
        "events are missing. ");
  }
  if (!damage.empty()) {
    damage.pop_back();
    say(DiagnosticKind::kTraceDamaged, damage);
  }

  if (live) {
    say(DiagnosticKind::kTraceInProgress,
        "The trace is still being written; this is all of it so far.");
  } else if (replay.ending() == EndEntry::kDied) {
    say(DiagnosticKind::kTraceNotClosed,
        "The program ended without closing its trace; its last events were "
        "recovered.");
  } else if (replay.ending() >= EndEntry::kDiedWithLoss) {
    say(DiagnosticKind::kTraceNotClosed,
        "The program ended without closing its trace, and some of its last "
        "events could not be recovered.");
  }
  if (replay.is_excerpt()) {
    say(DiagnosticKind::kTraceIsExcerpt,
        "This is what a flight recorder kept: earlier events are not in it.");
  }
}

Status Read(const std::string& path, const ReadOptions& options,
            EventTree& tree) {
  OpenTrace trace;
  if (Status status = trace.Open(path); !status.ok()) return status;
  Replay replay(options);
  BlockDecoder decoder;
  uint64_t malformed_blocks = 0;
  RunPipeline(
      [&](DecodedBlock& block) {
        for (; trace.blocks.Next(block.columns); ++malformed_blocks) {
          if (!decoder.Decode(block)) continue;
          block.end_offset = trace.blocks.offset();
          for (const Entry& entry : block.entries) {
            if (trace.rings) trace.rings->Note(entry);
          }
          return true;
        }
        return false;
      },
      [&, size = trace.blocks.size()](const DecodedBlock& block) {
        replay.Apply(block);
        if (options.progress) options.progress(block.end_offset, size);
        return !replay.too_deep();
      });
  if (!replay.began()) {
    return {
        Status::Code::kInvalidArgument,
        absl::StrCat(
            "cannot read ", path,
            ": the trace is cut off or damaged before its first whole block")};
  }
  const bool recovered = !replay.ending() && trace.rings.has_value();
  if (recovered) {
    DecodedBlock block;
    trace.rings->MakeBlocks([&](Columns& columns) {
      std::swap(block.columns, columns);
      if (decoder.Decode(block)) {
        replay.Apply(block);
      } else {
        ++malformed_blocks;
      }
    });
  }
  Explain(trace, recovered, malformed_blocks, replay);
  tree = replay.Finish();
  return {};
}

Status Seal(const std::string& path) {
  OpenTrace trace;
  if (Status status = trace.Open(path); !status.ok()) return status;
  if (!trace.rings || trace.rings->writer_is_alive()) return {};
  bool ended = false;
  for (Columns columns; trace.blocks.Next(columns);) {
    ByteReader read(columns.entries);
    for (Entry entry; ReadEntry(read, entry);) {
      ended = ended || std::holds_alternative<EndEntry>(entry);
      trace.rings->Note(entry);
    }
  }
  if (!ended) {
    BlockPacker packer;
    std::string blocks;
    trace.rings->MakeBlocks(
        [&](Columns& columns) { blocks += packer.Pack(columns); });
    File file;
    std::error_code error = file.Open(path, O_WRONLY);
    if (!error) error = file.Append(blocks);
    if (error) {
      return {Status::Code::kUnavailable,
              absl::StrCat("cannot add its last events to ", path, ": ",
                           error.message(), "; they remain in ",
                           trace.rings->ring_path())};
    }
  }
  unlink(trace.rings->ring_path().c_str());
  return {};
}

Status WithResources(const std::string& path,
                     absl::FunctionRef<Status()> work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return {Status::Code::kUnavailable,
            absl::StrCat("cannot read ", path, ": out of memory")};
  } catch (const std::system_error& error) {
    return {Status::Code::kUnavailable,
            absl::StrCat("cannot read ", path, ": ", error.what())};
  }
}

}  // namespace

Status ReadTrace(const std::string& path, const ReadOptions& options,
                 EventTree& tree) {
  if (std::ranges::count(options.listeners, nullptr) > 0) {
    return {Status::Code::kInvalidArgument, "cannot read to a null listener"};
  }
  return WithResources(path, [&] { return Read(path, options, tree); });
}

Status SealTrace(const std::string& path) {
  return WithResources(path, [&] { return Seal(path); });
}

}  // namespace strata
