// Runs workloads on one device, as told by lines on stdin, and answers each with a line:
//   device        the device's name
//   cpu-time      from now on counts the process's processor time
//   list          NAME:KIND for each workload
//   prepare NAME  sets the workload up and runs it once; answers with the bytes that it copies, or 0
//   measure       the seconds that one run takes, at best
//   check         ok
// A failure is reported on stderr and ends the process.
#include <ctime>
#include <iostream>
#include <map>
#include <optional>

#include "workload.h"

static clockid_t chosen_clock = CLOCK_MONOTONIC;

static double now() {
    timespec time;
    clock_gettime(chosen_clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static double time_runs(const Workload &workload, int runs) {
    double start = now();
    for (int run = 0; run < runs; run++)
        for (auto &step : workload.steps) step();
    device::synchronize();
    return now() - start;
}

static double measure(const Workload &workload) {
    // A batch is long enough to hide the wait at its end, and short enough to fall between interruptions.
    constexpr double batch_seconds = 0.004, turn_seconds = 0.04;
    double best = INFINITY;
    for (device::variant = 0; device::variant < device::variants; device::variant++) {
        int runs = 1;
        for (double spent = 0; spent < turn_seconds;) {
            double seconds = time_runs(workload, runs);
            spent += seconds;
            best = std::min(best, seconds / runs);
            if (seconds < batch_seconds) runs *= 2;
        }
    }
    device::variant = 0;
    return best;
}

static const Definition &find(const std::string &name) {
    for (auto &definition : definitions)
        if (definition.name == name) return definition;
    throw std::runtime_error("no workload named " + name);
}

static void serve(Size size) {
    std::string device_name = device::open();
    std::optional<Workload> workload;
    for (std::string command, name; std::cin >> command; std::cout << std::endl) {
        if (command == "device") {
            std::cout << device_name;
        } else if (command == "cpu-time") {
            chosen_clock = CLOCK_PROCESS_CPUTIME_ID;
        } else if (command == "list") {
            for (auto &definition : definitions) std::cout << definition.name << ':' << definition.kind << ' ';
        } else if (command == "prepare" && std::cin >> name) {
            find(name).define(workload.emplace(size));
            time_runs(*workload, 1);
            std::cout << workload->bytes;
        } else if (command == "measure" && workload) {
            std::cout << measure(*workload);
        } else if (command == "check" && workload) {
            workload->check();
            std::cout << "ok";
        } else {
            throw std::runtime_error("unexpected command " + command);
        }
    }
}

int main(int argc, char **argv) try {
    std::map<std::string, Size> sizes = {{"small", Size::small}, {"medium", Size::medium}, {"large", Size::large}};
    if (argc != 2 || !sizes.count(argv[1])) throw std::runtime_error("give one argument: small, medium or large");
    serve(sizes[argv[1]]);
} catch (const std::exception &error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
}
