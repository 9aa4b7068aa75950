#pragma once

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>

// A new folder under $TMPDIR that only this user can enter. It becomes the current folder.
class PrivateFolder {
 public:
  PrivateFolder() {
    path_ = std::filesystem::absolute(std::filesystem::temp_directory_path() / "pvm-XXXXXX");
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), path_);
    }
    std::filesystem::current_path(path_);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_;
};

// A pvmd for this process alone, on loopback. SIGTERM halts it and its tasks; the destructor sends
// that, and so does the kernel if this process dies first.
class PvmDaemon {
 public:
  PvmDaemon() {
    // These would lead to another daemon, or start daemons on other hosts.
    for (const char* name : {"PVMSOCK", "PVM_VMID", "PVMHOSTFILE"}) unsetenv(name);
    // A socket's path must be absolute and short, so the folder goes by this alias.
    const pid_t parent = getpid();
    setenv("PVM_TMP", ("/proc/" + std::to_string(parent) + "/cwd").c_str(), 1);
    setenv("PVM_WD", ".", 1);

    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0 || (process_ = fork()) < 0) {
      throw std::system_error(errno, std::generic_category(), "starting pvmd");
    }
    if (process_ == 0) become_daemon(parent, output[1]);
    close(output[1]);
    output_ = output[0];
    // It prints its address when it is ready.
    if (char first = 0; read(output_, &first, 1) != 1) {
      halt();
      throw std::runtime_error("pvmd did not start");
    }
  }
  PvmDaemon(const PvmDaemon&) = delete;
  PvmDaemon& operator=(const PvmDaemon&) = delete;
  ~PvmDaemon() { halt(); }

 private:
  [[noreturn]] static void become_daemon(pid_t parent, int output) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent) {
      dup2(output, STDOUT_FILENO);
      execlp("pvmd", "pvmd", "-nlocalhost", nullptr);
      std::perror("pvmd");
    }
    _exit(127);
  }

  void halt() const {
    // It passes the signal on to every task, and may count this one even just after pvm_exit.
    const auto handler = std::signal(SIGTERM, SIG_IGN);
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
    std::signal(SIGTERM, handler);
    close(output_);
  }

  PrivateFolder folder_;
  pid_t process_ = -1;
  int output_ = -1;
};
