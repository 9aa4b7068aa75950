#include "backends/opencl/api.hpp"

#include <map>

#include "base/text.hpp"
#include "measure/backend.hpp"
#include "os/library.hpp"

namespace trimtab::core::opencl {

Api::Api() {
  const auto library = Library::open("libOpenCL.so.1");
  if (!library) {
    throw InputError(
        {}, "no OpenCL: its loader (libOpenCL.so.1) is not installed",
        "install it and a driver; on Debian, ocl-icd-libopencl1 and, for a CPU, pocl-opencl-icd");
  }
  library->bind(get_platforms, "clGetPlatformIDs");
  library->bind(get_devices, "clGetDeviceIDs");
  library->bind(platform_info, "clGetPlatformInfo");
  library->bind(device_info, "clGetDeviceInfo");
  library->bind(program_info, "clGetProgramInfo");
  library->bind(build_info, "clGetProgramBuildInfo");
  library->bind(kernel_info, "clGetKernelInfo");
  library->find(argument_info, "clGetKernelArgInfo");
  library->bind(group_info, "clGetKernelWorkGroupInfo");
  library->bind(profiling_info, "clGetEventProfilingInfo");
  library->bind(create_context, "clCreateContext");
  library->bind(create_queue, "clCreateCommandQueue");
  library->bind(program_from_source, "clCreateProgramWithSource");
  library->bind(program_from_binary, "clCreateProgramWithBinary");
  library->bind(build_program, "clBuildProgram");
  library->bind(create_kernel, "clCreateKernel");
  library->bind(set_argument, "clSetKernelArg");
  library->bind(create_buffer, "clCreateBuffer");
  library->bind(create_part, "clCreateSubBuffer");
  library->bind(launch, "clEnqueueNDRangeKernel");
  library->bind(read, "clEnqueueReadBuffer");
  library->bind(write, "clEnqueueWriteBuffer");
  library->bind(fill, "clEnqueueFillBuffer");
  library->bind(finish, "clFinish");
  library->bind(release_event, "clReleaseEvent");
  library->bind(release_kernel, "clReleaseKernel");
  library->bind(release_memory, "clReleaseMemObject");
  library->bind(release_program, "clReleaseProgram");
}

const Api& api() {
  static const Api instance;
  return instance;
}

std::string status_text(Status status) {
  static const std::map<Status, std::string> names = {{-2, "DEVICE_NOT_AVAILABLE"},
                                                      {-3, "COMPILER_NOT_AVAILABLE"},
                                                      {-4, "MEM_OBJECT_ALLOCATION_FAILURE"},
                                                      {-5, "OUT_OF_RESOURCES"},
                                                      {-6, "OUT_OF_HOST_MEMORY"},
                                                      {-11, "BUILD_PROGRAM_FAILURE"},
                                                      {-30, "INVALID_VALUE"},
                                                      {-36, "INVALID_COMMAND_QUEUE"},
                                                      {-38, "INVALID_MEM_OBJECT"},
                                                      {-42, "INVALID_BINARY"},
                                                      {-43, "INVALID_BUILD_OPTIONS"},
                                                      {-46, "INVALID_KERNEL_NAME"},
                                                      {-50, "INVALID_ARG_VALUE"},
                                                      {-51, "INVALID_ARG_SIZE"},
                                                      {-52, "INVALID_KERNEL_ARGS"},
                                                      {-54, "INVALID_WORK_GROUP_SIZE"},
                                                      {-55, "INVALID_WORK_ITEM_SIZE"},
                                                      {-61, "INVALID_BUFFER_SIZE"},
                                                      {-63, "INVALID_GLOBAL_WORK_SIZE"}};
  const auto found = names.find(status);
  return found != names.end() ? "CL_" + found->second : format("OpenCL error {}", status);
}

void check(Status status, std::string_view call) {
  if (status == 0) return;
  throw VariantFailed(Outcome::launch_failed,
                      format("{} failed with {}", call, status_text(status)));
}

}  // namespace trimtab::core::opencl
