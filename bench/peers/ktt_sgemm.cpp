// KTT, with its defaults, on every variant of examples/sgemm, each checked against the reference
// kernel. Link it against your own KTT 2.2, then pass it to `bench/sgemm.py --ktt`.
//
// Usage: ktt_sgemm FOLDER, where FOLDER is examples/sgemm. The last line of output is JSON.

#include <Ktt.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Values = std::vector<std::uint64_t>;

constexpr int n = 2048;

std::vector<float> random_matrix(unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> uniform;
  std::vector<float> matrix(n * n);
  std::generate(matrix.begin(), matrix.end(), [&] { return uniform(engine); });
  return matrix;
}

// The space, block and grid of sgemm.toml. The definition starts as n by n blocks of one thread.
void add_space(ktt::Tuner& tuner, ktt::KernelId kernel, ktt::KernelDefinitionId definition) {
  const auto add_axis = [&](const std::string& axis, ktt::ModifierDimension dimension) {
    const std::string block = "block_size_" + axis;
    const std::string tile = "tile_" + axis;
    tuner.AddParameter(kernel, block, Values{8, 16, 32});
    tuner.AddParameter(kernel, tile, Values{1, 2, 4, 8});
    tuner.AddThreadModifier(kernel, {definition}, ktt::ModifierType::Local, dimension, block,
                            ktt::ModifierAction::Multiply);
    tuner.AddThreadModifier(
        kernel, {definition}, ktt::ModifierType::Global, dimension, {block, tile},
        [](std::uint64_t size, const Values& v) { return size / (v[0] * v[1]); });
  };
  add_axis("x", ktt::ModifierDimension::X);
  add_axis("y", ktt::ModifierDimension::Y);
  tuner.AddParameter(kernel, "depth", Values{8, 16, 32});
  tuner.AddParameter(kernel, "pad", Values{4});
  tuner.AddConstraint(kernel, {"block_size_x", "block_size_y"},
                      [](const Values& v) { return v[0] * v[1] <= 512; });
  tuner.AddConstraint(
      kernel, {"depth", "block_size_y", "tile_y", "pad", "block_size_x", "tile_x"},
      [](const Values& v) { return v[0] * (v[1] * v[2] + v[3] + v[4] * v[5]) * 4 <= 49152; });
}

void tune(const std::string& folder) {
  ktt::Tuner tuner(0, 0, ktt::ComputeApi::CUDA);
  const auto tuned = tuner.AddKernelDefinitionFromFile(
      "sgemm", folder + "/sgemm.cu", ktt::DimensionVector(n, n), ktt::DimensionVector(1, 1));
  const auto reference = tuner.AddKernelDefinitionFromFile(
      "sgemm_reference", folder + "/reference.cu", ktt::DimensionVector(n / 16, n / 16),
      ktt::DimensionVector(16, 16));

  const std::vector<ktt::ArgumentId> arguments{
      tuner.AddArgumentVector(std::vector<float>(n * n), ktt::ArgumentAccessType::WriteOnly),
      tuner.AddArgumentVector(random_matrix(1), ktt::ArgumentAccessType::ReadOnly),
      tuner.AddArgumentVector(random_matrix(2), ktt::ArgumentAccessType::ReadOnly),
      tuner.AddArgumentScalar(n)};
  tuner.SetArguments(tuned, arguments);
  tuner.SetArguments(reference, arguments);

  const ktt::KernelId kernel = tuner.CreateSimpleKernel("sgemm", tuned);
  add_space(tuner, kernel, tuned);
  tuner.SetReferenceKernel(arguments[0], tuner.CreateSimpleKernel("reference", reference), {});
  // The problem's rtol. KTT's default is absolute, which no float sum of 2,048 terms can meet.
  tuner.SetValidationMethod(ktt::ValidationMethod::SideBySideRelativeComparison, 1e-4);

  const auto start = std::chrono::steady_clock::now();
  const std::vector<ktt::KernelResult> results = tuner.Tune(kernel);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::vector<double> times_ms;
  for (const ktt::KernelResult& result : results) {
    if (result.IsValid()) times_ms.push_back(static_cast<double>(result.GetKernelDuration()) / 1e6);
  }
  if (times_ms.empty()) throw std::runtime_error("no variant passed its check");
  std::cout << R"({"seconds": )" << seconds.count() << R"(, "ok": )" << times_ms.size()
            << R"(, "best_ms": )" << *std::min_element(times_ms.begin(), times_ms.end()) << "}\n";
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: ktt_sgemm FOLDER");
    tune(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
