// Stands in for libnvrtc.so. The real one compiles first, and then nvrtc.py does for the CPU.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

constexpr int compile_error = 6;

struct Program {
  std::string source, name, log, image;
  std::map<std::string, std::string> headers;
  std::map<std::string, std::string> lowered_names;  // by expression
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

struct RealNvrtc {
  void* library = nullptr;
  fs::path toolkit;
  int major = 12, minor = 0;

  RealNvrtc() {
    if (!variable("CUDA_ON_CPU_QUICK").empty()) return;
    const fs::path root = variable("CUDA_ON_CPU_TOOLKIT");
    std::vector<fs::path> places = {variable("CUDA_ON_CPU_NVRTC")};
    for (const char* name : {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"})
      places.insert(places.end(), {root / "lib64" / name, root / "lib" / name});
    for (const fs::path& place : places) {
      if (place.empty() || !(library = dlopen(place.c_str(), RTLD_NOW))) continue;
      toolkit = place.parent_path().parent_path();
      call("nvrtcVersion", &major, &minor);
      const std::string builtins =
          "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
      dlopen((place.parent_path() / builtins).c_str(), RTLD_NOW);
      return;
    }
  }

  template <class... Arguments>
  int call(const std::string& name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name.c_str()))(arguments...);
  }

  std::string read(const std::string& getter, void* program) const {
    size_t size = 0;
    call(getter + "Size", program, &size);
    std::string bytes(size, '\0');
    call(getter, program, bytes.data());
    return bytes;
  }
};

const RealNvrtc& real() {
  static const RealNvrtc instance;
  return instance;
}

// Sets the log and the lowered names, and leaves the cubin as the image.
int compile_for_gpu(Program& program, std::vector<std::string> options) {
  std::erase(options, "-I" + variable("CUDA_ON_CPU_HOME") + "/include");
  for (const char* folder : {"include", "include/cccl"})
    options.push_back("-I" + (real().toolkit / folder).string());
  std::vector<const char*> words, names, contents;
  for (const std::string& option : options) words.push_back(option.c_str());
  for (const auto& [name, text] : program.headers) {
    names.push_back(name.c_str());
    contents.push_back(text.c_str());
  }
  void* twin = nullptr;
  real().call("nvrtcCreateProgram", &twin, program.source.c_str(), program.name.c_str(),
              int(names.size()), contents.data(), names.data());
  for (const auto& [expression, name] : program.lowered_names)
    real().call("nvrtcAddNameExpression", twin, expression.c_str());
  const int status = real().call("nvrtcCompileProgram", twin, int(words.size()), words.data());
  program.log = real().read("nvrtcGetProgramLog", twin);
  std::erase(program.log, '\0');
  if (status == 0) {
    program.image = real().read("nvrtcGetCUBIN", twin);
    for (auto& [expression, name] : program.lowered_names) {
      const char* lowered = nullptr;
      if (real().call("nvrtcGetLoweredName", twin, expression.c_str(), &lowered) == 0)
        name = lowered;
    }
  }
  real().call("nvrtcDestroyProgram", &twin);
  return status;
}

std::string contents_of(const fs::path& path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string shell_word(const std::string& text) {
  std::string word = " '";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

int compile_for_cpu(Program& program, const std::vector<std::string>& options) {
  const fs::path folder = fs::temp_directory_path() / ("cuda_on_cpu." + std::to_string(getpid()));
  fs::create_directories(folder);
  std::ofstream(folder / "source") << program.source;
  std::ofstream(folder / "cubin") << program.image;
  std::ofstream(folder / "gpu_log") << program.log;
  std::ofstream names(folder / "names");
  for (const auto& [expression, name] : program.lowered_names)
    names << name << ' ' << expression << std::endl;

  std::string command =
      "python3 -S" + shell_word(variable("CUDA_ON_CPU_HOME") + "/nvrtc.py") + shell_word(folder);
  for (const std::string& option : options) command += shell_word(option);
  const int status = std::system((command + " 2>" + shell_word(folder / "log")).c_str());
  if (status != 0)
    program.log = "the mock cannot compile this for the CPU:\n" + contents_of(folder / "log");
  const std::string library = contents_of(folder / "library");
  const std::uint64_t size = library.size();
  program.image = std::string(reinterpret_cast<const char*>(&size), sizeof size) + library;
  fs::remove_all(folder);
  return status == 0 ? 0 : compile_error;
}

template <class T, class Value>
int give(T* place, Value value) {
  *place = value;
  return 0;
}

int give_bytes(char* place, const std::string& bytes, size_t size) {
  std::memcpy(place, bytes.c_str(), size);
  return 0;
}

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  return give(major, real().major) + give(minor, real().minor);
}
const char* nvrtcGetErrorString(int) { return "NVRTC_ERROR"; }

int nvrtcCreateProgram(void** handle, const char* source, const char* name, int header_count,
                       const char* const* contents, const char* const* names) {
  auto* program = new Program{source, name, {}, {}, {}, {}};
  for (int i = 0; i < header_count; ++i) program->headers[names[i]] = contents[i];
  return give(handle, program);
}
int nvrtcDestroyProgram(void** handle) {
  delete static_cast<Program*>(*handle);
  return give(handle, nullptr);
}

int nvrtcAddNameExpression(void* handle, const char* expression) {
  auto& names = static_cast<Program*>(handle)->lowered_names;
  names.emplace(expression, "entry_" + std::to_string(names.size()));
  return 0;
}
int nvrtcCompileProgram(void* handle, int count, const char* const* words) {
  Program& program = *static_cast<Program*>(handle);
  const std::vector<std::string> options(words, words + count);
  const int status = real().library ? compile_for_gpu(program, options) : 0;
  return status != 0 ? status : compile_for_cpu(program, options);
}

int nvrtcGetLoweredName(void* handle, const char* expression, const char** name) {
  return give(name, static_cast<Program*>(handle)->lowered_names.at(expression).c_str());
}
int nvrtcGetProgramLogSize(void* handle, size_t* size) {
  return give(size, static_cast<Program*>(handle)->log.size() + 1);
}
int nvrtcGetProgramLog(void* handle, char* log) {
  const std::string& text = static_cast<Program*>(handle)->log;
  return give_bytes(log, text, text.size() + 1);
}
int nvrtcGetCUBINSize(void* handle, size_t* size) {
  return give(size, static_cast<Program*>(handle)->image.size());
}
int nvrtcGetCUBIN(void* handle, char* image) {
  const std::string& bytes = static_cast<Program*>(handle)->image;
  return give_bytes(image, bytes, bytes.size());
}

}  // extern "C"
