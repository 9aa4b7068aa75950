// The text of assessment_formats.hpp.
#include <algorithm>

#include "base/text.hpp"
#include "formats/aligned.hpp"
#include "formats/assessment_formats.hpp"

namespace trimtab::core {
namespace {

constexpr std::size_t most_rows = 15;
constexpr double least_share = 0.005;

std::string percent(double share) { return format("{:.1f}%", 100 * share); }
std::string times(double factor) {
  return factor < 1000 ? format("{:.2f}x", factor) : "over 1000x";
}

std::string hotspots_text(const Assessment& assessment) {
  std::vector<Row> rows = {{"hotspot", "share", "kind", "at most",
                            "on " + count_of(assessment.cores, "core"), "scaled", "on a GPU"}};
  for (const Hotspot& hotspot : assessment.hotspots) {
    if (hotspot.share < least_share || rows.size() > most_rows) break;
    const bool uses_cores = hotspot.kind == "serial" || hotspot.kind == "parallel";
    rows.push_back({hotspot.name, percent(hotspot.share),
                    hotspot.kind == "parallel" ? format("parallel, {:.1f} threads", hotspot.threads)
                                               : hotspot.kind,
                    times(amdahl_limit(hotspot)),
                    uses_cores ? times(amdahl_at(hotspot, assessment.cores)) : "",
                    uses_cores ? times(gustafson_at(hotspot, assessment.cores)) : "",
                    hotspot.gpu_library});
  }
  if (rows.size() == 1) return {};
  std::string text = "\n" + aligned(rows, "<><>>><") +
                     "The gains are the whole program's: by Amdahl's law, and with work scaled to "
                     "the cores, by Gustafson's.\n";
  Row names;
  for (const Hotspot* hotspot : candidates(assessment)) names.push_back(hotspot->name);
  return names.empty() ? text
                       : text + format("\nTo parallelize, in this order: {}\n", join(names, ", "));
}

std::string regions_text(const Assessment& assessment) {
  std::vector<Row> rows = {{"region", "kind", "place", "calls", "share"}};
  for (const auto& [name, kind, place, calls, share] : assessment.regions) {
    if (rows.size() <= most_rows)
      rows.push_back({name, kind, place, std::to_string(calls), percent(share)});
  }
  std::string text = rows.size() > 1 ? "\n" + aligned(rows, "<<<>>") : "";
  if (assessment.regions.size() > most_rows)
    text += format("and {} more, which --json lists\n", assessment.regions.size() - most_rows);
  if (const auto ratio = assessment.computation_to_communication)
    text += format("\nOver {}, computation is {:.3g} times communication.\n",
                   count_of(assessment.ranks, "rank"), *ratio);
  return text;
}

std::string scaling_text(const std::vector<ScalingPoint>& scaling) {
  if (scaling.empty()) return {};
  std::vector<Row> rows = {{"workers", "time", "speed-up", "efficiency"}};
  for (const auto& [workers, time] : scaling) {
    const double speedup = scaling.front().time / time;
    rows.push_back({std::to_string(workers), duration_text(time), times(speedup),
                    percent(speedup / static_cast<double>(workers))});
  }
  const auto fraction = serial_fraction(scaling);
  return "\n" + aligned(rows, ">>>>") +
         (fraction ? format("The serial fraction that fits is {}.\n", percent(*fraction)) : "");
}

std::string gain_text(const Assessment& before, const Assessment& now) {
  const auto [speedup, improved, next] = compare(before, now);
  std::string text = format("\nBefore, a run took {}: the gain is {}.\n",
                            duration_text(before.time), times(speedup));
  if (improved != nullptr) {
    text += format("The most was saved in {}, whose bound was {} on {} and {} at most.\n",
                   improved->name, times(amdahl_at(*improved, before.cores)),
                   count_of(before.cores, "core"), times(amdahl_limit(*improved)));
    if (speedup > amdahl_limit(*improved))
      text += "The gain is past that, so more has changed: other code, the input, or the load.\n";
  }
  return next == nullptr
             ? text
             : text + format("The next hotspot is {}, at {}.\n", next->name, percent(next->share));
}

}  // namespace

std::string assessment_text(const Assessment& assessment, const Assessment* before) {
  std::string text = format("The run took {}. In {} of it no thread was working.\n",
                            duration_text(assessment.time), percent(assessment.waiting)) +
                     hotspots_text(assessment) + regions_text(assessment) +
                     scaling_text(assessment.scaling);
  if (before != nullptr) text += gain_text(*before, assessment);
  for (const std::string& note : assessment.notes) text += "note: " + note + "\n";
  return printable(text);
}

}  // namespace trimtab::core
