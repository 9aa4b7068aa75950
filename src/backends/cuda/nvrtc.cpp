#include "backends/cuda/nvrtc.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "backends/cuda/standard_headers.hpp"
#include "backends/cuda/support_kernels.hpp"
#include "backends/cuda/toolkit.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "measure/entry_point.hpp"
#include "measure/evidence.hpp"
#include "measure/source_text.hpp"
#include "os/library.hpp"

namespace trimtab::core {
namespace {

struct Program;

Library find_library() {
  if (const auto named = environment_variable("TRIMTAB_NVRTC")) {
    if (const auto library = Library::open(*named)) return *library;
    throw InputError({"TRIMTAB_NVRTC"}, "cannot load NVRTC: " + Library::last_error(),
                     "give the path of libnvrtc.so, or unset the variable");
  }
  std::vector<Path> folders;
  const auto add_toolkit = [&](const Path& root) {
    folders.insert(folders.end(), {root / "lib64", root / "lib"});
  };
  std::ranges::for_each(named_toolkits(), add_toolkit);
  folders.emplace_back();  // wherever the loader looks
  add_toolkit(usual_toolkit);
  for (const Path& folder : folders) {
    for (const char* name : {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"}) {
      if (const auto library = Library::open(folder / name)) return *library;
    }
  }
  throw InputError({}, "cannot find NVRTC, the CUDA compiler library (libnvrtc.so)",
                   "install the CUDA toolkit, 12 or later, and set CUDA_HOME; or set TRIMTAB_NVRTC "
                   "to the library's path");
}

// The calls that we use, as nvrtc.h declares them. Each returns zero on success.
struct Nvrtc {
  int (*version)(int*, int*) = nullptr;
  const char* (*error_string)(int) = nullptr;
  int (*create_program)(Program**, const char*, const char*, int, const char* const*,
                        const char* const*) = nullptr;
  int (*destroy_program)(Program**) = nullptr;
  int (*add_name_expression)(Program*, const char*) = nullptr;
  int (*compile_program)(Program*, int, const char* const*) = nullptr;
  int (*get_lowered_name)(Program*, const char*, const char**) = nullptr;
  int (*get_log_size)(Program*, std::size_t*) = nullptr;
  int (*get_log)(Program*, char*) = nullptr;
  int (*get_cubin_size)(Program*, std::size_t*) = nullptr;
  int (*get_cubin)(Program*, char*) = nullptr;

  Path file;
  int major = 0;
  int minor = 0;
  std::vector<std::string> include_folders;

  Nvrtc() {
    const Library library = find_library();
    library.bind(version, "nvrtcVersion");
    library.bind(error_string, "nvrtcGetErrorString");
    library.bind(create_program, "nvrtcCreateProgram");
    library.bind(destroy_program, "nvrtcDestroyProgram");
    library.bind(add_name_expression, "nvrtcAddNameExpression");
    library.bind(compile_program, "nvrtcCompileProgram");
    library.bind(get_lowered_name, "nvrtcGetLoweredName");
    library.bind(get_log_size, "nvrtcGetProgramLogSize");
    library.bind(get_log, "nvrtcGetProgramLog");
    library.bind(get_cubin_size, "nvrtcGetCUBINSize");
    library.bind(get_cubin, "nvrtcGetCUBIN");
    version(&major, &minor);
    file = library.file();
    // NVRTC opens this by its bare name, which fails where the folder is not on the loader's path.
    (void)Library::open(file.parent_path() / format("libnvrtc-builtins.so.{}.{}", major, minor));
    include_folders = include_folders_of(file.parent_path().parent_path());
  }

  void check(int status, std::string_view call) const {
    if (status != 0) throw InputError({}, format("{} failed: {}", call, error_string(status)));
  }

  [[nodiscard]] std::string read(Program* program, int (*get_size)(Program*, std::size_t*),
                                 int (*get)(Program*, char*)) const {
    std::size_t size = 0;
    check(get_size(program, &size), "asking NVRTC for a size");
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()), "reading NVRTC's output");
    return bytes;
  }
};

const Nvrtc& nvrtc() {
  static const Nvrtc instance;
  return instance;
}

struct DestroyProgram {
  void operator()(Program* program) const noexcept { nvrtc().destroy_program(&program); }
};

std::vector<const char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
  return pointers;
}

// NVRTC stops at a byte-order mark, so files that have one are handed to it without.
std::unique_ptr<Program, DestroyProgram> create_program(const std::string& text,
                                                        const BuildJob& job) {
  std::vector<std::string> names;
  std::vector<std::string> contents;
  for (const auto& [name, path] : job.marked_files) {
    names.push_back(name);
    contents.push_back(read_file(path, {}).erase(0, byte_order_mark.size()));
  }
  Program* program = nullptr;
  nvrtc().check(nvrtc().create_program(&program, text.c_str(), "trimtab_main.cu",
                                       static_cast<int>(names.size()), pointers_to(contents).data(),
                                       pointers_to(names).data()),
                "nvrtcCreateProgram");
  return std::unique_ptr<Program, DestroyProgram>(program);
}

// Parsing CUB is four fifths of a compile. What NVRTC precompiles serves only its own process and
// flags, and is large, so each worker keeps just a few.
bool should_precompile(const BuildJob& job) {
  constexpr std::size_t most_kept = 3;
  static std::set<std::pair<std::vector<std::string>, std::vector<std::string>>> kept;
  if (job.leading_headers.empty() || std::pair(nvrtc().major, nvrtc().minor) < std::pair(12, 8))
    return false;
  if (kept.size() < most_kept) kept.emplace(job.leading_headers, job.flags);
  return kept.contains({job.leading_headers, job.flags});
}

std::vector<std::string> options_for(const BuildJob& job, bool precompiles) {
  std::vector<std::string> options = job.flags;
  add_architecture(job, options);
  options.emplace_back("--ptxas-options=-v");
  // We have a cache of our own, and NVRTC's would start the driver in every build worker.
  if (std::pair(nvrtc().major, nvrtc().minor) >= std::pair(12, 9))
    options.emplace_back("--no-cache");
  if (precompiles) {
    options.insert(options.end(), {"--pch", "--pch-messages=false",
                                   "--pch-dir=" + std::filesystem::temp_directory_path().string()});
  }
  options.emplace_back("-I.");
  for (const auto& [name, path] :
       job.marked_files) {  // in memory, they have no folder of their own
    options.push_back("-I" + (Path(".") / path).parent_path().string());
  }
  for (const std::string& folder : nvrtc().include_folders) options.push_back("-I" + folder);
  options.push_back("-I" + standard_headers().string());
  return options;
}

Built compile(const BuildJob& job, bool precompiles) {
  const Nvrtc& api = nvrtc();
  std::filesystem::current_path(job.folder);
  std::vector<std::string> names;
  for (const EntryPoint& function : job.functions) names.push_back(function.name);
  for (const std::string& symbol : job.symbols) names.push_back("&" + symbol);
  const auto owner = create_program(nvrtc_main_file(job), job);
  Program* program = owner.get();
  for (const std::string& name : names) {
    api.check(api.add_name_expression(program, name.c_str()), "nvrtcAddNameExpression");
  }

  const std::vector<std::string> options = options_for(job, precompiles);
  const int status =
      api.compile_program(program, static_cast<int>(options.size()), pointers_to(options).data());
  std::string log = api.read(program, api.get_log_size, api.get_log);
  std::erase(log, '\0');
  if (status != 0) {
    return {.failure = Failure{Outcome::compile_failed,
                               trim(log).empty() ? api.error_string(status) : shortened_log(log)}};
  }

  for (std::string& name : names) {
    const char* lowered = nullptr;
    api.check(api.get_lowered_name(program, name.c_str(), &lowered), "nvrtcGetLoweredName");
    name = lowered;
  }
  const std::string cubin = api.read(program, api.get_cubin_size, api.get_cubin);
  if (cubin.empty()) {
    return {.failure =
                Failure{Outcome::compile_failed,
                        "NVRTC made no machine code; the target must be sm_NN, not compute_NN"}};
  }
  return {.binary = join(names, " ") + '\0' + cubin, .usage = read_usage(log, names)};
}

}  // namespace

CompilerInfo probe_nvrtc(const BuildJob& /*job*/) {
  const std::string version = format("NVRTC {}.{}", nvrtc().major, nvrtc().minor);
  // NVRTC does not report its patch level, and the file is too large to hash on every run.
  const std::vector<std::string> identity = {version, std::to_string(file_size(nvrtc().file))};
  return {version, digest_parts(identity), nvrtc().include_folders};
}

// Macros are not given with -D, which would also rewrite NVRTC's built-in header: that has fields
// called `depth` and `width`.
std::string nvrtc_main_file(const BuildJob& job) {
  if (job.source.empty()) return std::string(support_kernels);
  std::string text;
  for (const std::string& header : job.leading_headers) text += format("#include <{}>\n", header);
  if (!text.empty()) text += "#pragma nv_hdrstop\n";
  return text + parameter_lines(job) + format("#include \"{}\"\n", job.source);
}

Built compile_with_nvrtc(const BuildJob& job) {
  Built built = compile(job, should_precompile(job));
  // That may fail by itself, as on a full disk, and the variant is then not to blame.
  static const Pattern mention("PCH|[Pp]recompiled header", {});
  return built.failure && mention.last_match(built.failure->message) ? compile(job, false) : built;
}

}  // namespace trimtab::core
