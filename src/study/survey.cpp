#include "study/survey.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "executor/compilers.hpp"

namespace trimtab::core {

Survey survey_machine(const StopFlag& stop) {
  Survey survey{.meters = {{"time", true, "the host's clock, or events on a GPU"},
                           {"energy", false, "this version reads no energy meter"}}};
  const Path folder = std::filesystem::current_path();
  Compilers compilers(folder, stop);
  using enum Language;
  for (const Language language : {c, cpp, cuda, cuda_host, opencl, kokkos}) {
    Capability capability{.name = std::string(word_for(language)), .available = true};
    std::vector<std::string> details;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const InputError& error) {
        capability.available = false;
        details.push_back(error.cause() + (error.fix().empty() ? "" : "; " + error.fix()));
      }
    };
    attempt([&] {
      details.push_back(compilers.probe(language, compiler_words(language, "", folder)).version);
    });
    attempt([&] {
      WorkerProcess worker(Role::device, folder);
      worker.send(ListDevices{language});
      for (DeviceInfo& device :
           worker.expect<std::vector<DeviceInfo>>("looking for devices", stop)) {
        if (std::ranges::count(survey.devices, device.id, &DeviceInfo::id) == 0) {
          survey.devices.push_back(std::move(device));
        }
      }
    });
    capability.detail = join(details, "; ");
    survey.languages.push_back(std::move(capability));
  }
  return survey;
}

}  // namespace trimtab::core
