// Runs a Verilator model for so many edges of its clock, at one evaluation each. Prints its output and the seconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "Vmodel.h"

int main(int, char** arguments) {
    const unsigned long long edges = std::strtoull(arguments[1], nullptr, 10);
    Vmodel model;
    model.CLOCK = 0;
    model.eval();
    const auto start = std::chrono::steady_clock::now();
    for (unsigned long long edge = 0; edge < edges; edge++) {
        model.CLOCK = !model.CLOCK;
        model.eval();
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("0x%llx %f\n", static_cast<unsigned long long>(model.OUTPUT), seconds.count());
}
