// The leader starts a daemon, and through it copies of this program, which follow.
#include <pvm3.h>

#include <filesystem>
#include <string_view>

#include "batch.hpp"
#include "pvm_daemon.hpp"
#include "square.hpp"

namespace {

enum Tag { piece_tag, exit_tag };
constexpr int any = -1;

// PVM has printed the cause by then.
int require(int status, const char* call) {
  if (status < 0) throw std::runtime_error(std::string(call) + " failed");
  return status;
}

void choose_route(std::string_view route) {
  if (route != "direct" && route != "daemon") throw std::runtime_error("ROUTE is direct or daemon");
  require(pvm_setopt(PvmRoute, route == "direct" ? PvmRouteDirect : PvmDontRoute), "pvm_setopt");
}

void send_piece(int task, const Element* piece, int count) {
  require(pvm_initsend(PvmDataRaw), "pvm_initsend");
  require(pvm_pkuint(const_cast<Element*>(piece), count, 1), "pvm_pkuint");
  require(pvm_send(task, piece_tag), "pvm_send");
}

struct Arrival {
  int sender;
  int count;
};

// Waits for a piece from any task, which is left to be unpacked.
Arrival await_piece() {
  int bytes = 0;
  int tag = 0;
  int sender = 0;
  pvm_bufinfo(require(pvm_recv(any, any), "pvm_recv"), &bytes, &tag, &sender);
  if (tag == exit_tag) throw std::runtime_error("a task ended early");
  return {sender, bytes / static_cast<int>(sizeof(Element))};
}

// Until the daemon halts.
[[noreturn]] void follow(int work, std::string_view route) {
  choose_route(route);
  for (std::vector<Element> piece;;) {
    const auto [leader, count] = await_piece();
    piece.resize(count);
    require(pvm_upkuint(piece.data(), count, 1), "pvm_upkuint");
    square_range(piece.data(), piece.data(), count, work);
    send_piece(leader, piece.data(), count);
  }
}

// The ids of all the tasks, this one first.
std::vector<int> spawn_followers(int task_count, char* work, char* route) {
  std::vector<int> tasks(task_count, require(pvm_mytid(), "pvm_mytid"));
  const int followers = task_count - 1;
  if (followers == 0) return tasks;
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  char role[] = "follow";
  char* arguments[] = {role, work, route, nullptr};
  if (pvm_spawn(program.data(), arguments, PvmTaskDefault, nullptr, followers, &tasks[1]) !=
      followers) {
    throw std::runtime_error("pvm_spawn failed");
  }
  require(pvm_notify(PvmTaskExit, exit_tag, followers, &tasks[1]), "pvm_notify");
  return tasks;
}

void lead(int n, int work, const std::vector<int>& tasks, const std::vector<Batch>& batches) {
  measure(n, work, [&](const Element* x, Element* y) {
    for (const auto& [starts, counts] : batches) {
      for (std::size_t to = 1; to < tasks.size(); ++to) {
        send_piece(tasks[to], x + starts[to], counts[to]);
      }
      square_range(x + starts[0], y + starts[0], counts[0], work);
      for (std::size_t arrived = 1; arrived < tasks.size(); ++arrived) {
        const auto from = std::ranges::find(tasks, await_piece().sender) - tasks.begin();
        require(pvm_upkuint(y + starts.at(from), counts.at(from), 1), "pvm_upkuint");
      }
    }
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 4 && argv[1] == std::string_view("follow")) follow(positive(argv[2]), argv[3]);
  if (argc != 6) throw std::runtime_error("the arguments are N WORK TASKS MESSAGE_BYTES ROUTE");
  const int n = positive(argv[1]);
  const int work = positive(argv[2]);
  const int task_count = positive(argv[3]);
  const auto batches = split_into_batches(n, task_count, positive(argv[4]));

  const PvmDaemon daemon;
  choose_route(argv[5]);
  lead(n, work, spawn_followers(task_count, argv[2], argv[5]), batches);
} catch (const std::exception& error) {
  return report(error);
}
