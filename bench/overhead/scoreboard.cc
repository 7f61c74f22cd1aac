#include "bench/overhead/scoreboard.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/overhead/experiment.h"

namespace strata::bench {
namespace {

constexpr char kLayout[] = "%-25s %-3s %8s %8s %8s %7s %7s %7s  %-11s %s\n";

// One figure over the repetitions.
class Series {
 public:
  void Add(std::optional<double> value) {
    if (value)
      values_.insert(std::ranges::lower_bound(values_, *value), *value);
  }
  std::optional<double> Median() const {
    if (values_.empty()) return std::nullopt;
    const std::size_t size = values_.size();
    return (values_[(size - 1) / 2] + values_[size / 2]) / 2;
  }
  std::optional<double> Worst() const {
    if (values_.size() < 2) return std::nullopt;
    return values_.back();
  }

 private:
  std::vector<double> values_;  // Sorted.
};

struct Columns {
  explicit Columns(const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) {
      strata.Add(sample.strata);
      tracy.Add(sample.tracy);
      floor.Add(sample.floor);
      // Beside real work, noise can leave the floor at or below zero.
      if (sample.floor > 0) ratio.Add(sample.strata / *sample.floor);
    }
  }

  Series strata;
  Series tracy;
  Series floor;
  Series ratio;
};

std::string Cell(std::optional<double> value, const char* suffix = "") {
  return value ? absl::StrFormat("%.2f%s", *value, suffix) : "-";
}

std::string Describe(const std::optional<Target>& target) {
  if (!target) return "";
  return absl::StrFormat("%.3g%s", target->limit,
                         target->scale == Target::Scale::kFloor   ? "x floor"
                         : target->scale == Target::Scale::kTracy ? "x Tracy"
                                                                  : "");
}

const char* Verdict(const std::optional<Target>& target,
                    const Columns& columns) {
  if (!target) return "";
  const std::optional<double> value = target->scale == Target::Scale::kFloor
                                          ? columns.ratio.Median()
                                          : columns.strata.Median();
  const std::optional<double> scale =
      target->scale == Target::Scale::kTracy ? columns.tracy.Median() : 1.0;
  if (!value || !(scale > 0)) return "unknown";
  return *value <= target->limit * *scale ? "met" : "MISSED";
}

}  // namespace

Scoreboard::Scoreboard(const std::vector<Experiment>& experiments) {
  for (const Experiment& experiment : experiments) {
    for (const Row& row : experiment.rows) lines_.push_back({row});
  }
}

void Scoreboard::Add(const Experiment& experiment,
                     const absl::StatusOr<Outcome>& result) {
  const bool failed =
      Note(result.ok() ? result->tracy_status : result.status());
  auto line = std::ranges::find_if(lines_, [&](const Line& candidate) {
    return candidate.row.name == experiment.rows.front().name;
  });
  for (std::size_t i = 0; i < experiment.rows.size(); ++i, ++line) {
    line->ran = true;
    line->failed = line->failed || failed;
    if (result.ok()) line->samples.push_back(result->samples[i]);
  }
}

bool Scoreboard::Note(const absl::Status& status) {
  if (status.ok()) return false;
  notes_.emplace(status.message());
  if (absl::IsUnavailable(status)) return false;
  failed_ = true;
  return true;
}

std::string Scoreboard::Table() const {
  std::string body;
  for (const Line& line : lines_) {
    if (!line.ran) continue;
    const Columns columns(line.samples);
    absl::StrAppendFormat(
        &body, kLayout, line.row.name, line.row.unit,
        Cell(columns.strata.Median()), Cell(columns.strata.Worst()),
        Cell(columns.tracy.Median()), Cell(columns.floor.Median()),
        Cell(columns.ratio.Median(), "x"), Cell(columns.ratio.Worst(), "x"),
        Describe(line.row.target),
        line.failed ? "FAILED" : Verdict(line.row.target, columns));
  }
  if (body.empty()) return body;
  std::string table = absl::StrCat(
      "\nMedians, and Strata's worst repetition. Times and instructions are "
      "added per scope; - is unknown.\n",
      absl::StrFormat(kLayout, "row", "", "Strata", "worst", "Tracy", "floor",
                      "ratio", "worst", "at most", ""),
      body);
  for (const std::string& note : notes_) absl::StrAppend(&table, note, "\n");
  return table;
}

}  // namespace strata::bench
