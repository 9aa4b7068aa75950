#pragma once

#include <memory>

#include "formats/json_stream.hpp"
#include "results/results.hpp"

namespace trimtab::core {

// Reads a Kernel Tuner cache, a T4 file or KTT's JSON, told apart by their list of entries.
[[nodiscard]] Results read_json_recording(InputStream& input);

// One of those formats. `header` is an object of the file's other members: all of them in `finish`,
// and in `add` those that came before the entries.
class RecordingReader {
 public:
  RecordingReader() = default;
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;
  virtual ~RecordingReader() = default;

  virtual void add(const JsonNode& header, const JsonNode& record, std::size_t line) = 0;
  [[nodiscard]] virtual Results finish(const JsonNode& header) = 0;
};

[[nodiscard]] std::unique_ptr<RecordingReader> kernel_tuner_reader(const Path& file);
[[nodiscard]] std::unique_ptr<RecordingReader> t4_reader(const Path& file);
[[nodiscard]] std::unique_ptr<RecordingReader> ktt_reader(const Path& file);

}  // namespace trimtab::core
