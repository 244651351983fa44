// RoomAcoustiCpp's side of tests/bench/bench_btm.c. Reads the cases of wedges.txt, writes the
// spectrum of each one's impulse response to answers.txt, and prints the CPU seconds that a
// response takes.
#include "Spatialiser/Diffraction/Models.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <numbers>
#include <vector>

using RAC::Common::Vec3;
using RAC::Spatialiser::Edge;
using RAC::Spatialiser::Diffraction::BTM;
using RAC::Spatialiser::Diffraction::Path;

constexpr int rate_hz = 48000, passes = 5;
constexpr double pi = std::numbers::pi;

struct Case {
    Path path;
    double hz;
};

static Vec3 polar(double r, double theta, double z)
{
    return Vec3(r * std::cos(theta), r * std::sin(theta), z);
}

static std::vector<Case> read_cases()
{
    std::vector<Case> cases;
    std::ifstream file("wedges.txt");
    double rs, thetas, zs, rr, thetar, zr, length, open, hz;
    while (file >> rs >> thetas >> zs >> rr >> thetar >> zr >> length >> open >> hz) {
        Edge edge(Vec3(0., 0., 0.), Vec3(0., 0., length), polar(1, pi / 2, 0),
                  polar(1, open - pi / 2, 0), 0, 1, 0, 1);
        cases.push_back({Path(polar(rs, thetas, zs), polar(rr, thetar, zr), edge), hz});
    }
    return cases;
}

static double cpu_s()
{
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

int main()
{
    std::vector<Case> cases = read_cases();
    if (cases.empty())
        return 1;
    BTM model(cases[0].path, rate_hz);

    // Its response is multiplied by the length of the way through the apex, and starts there.
    std::ofstream answers("answers.txt");
    for (const Case &one : cases) {
        auto response = model.CalculateBTM(one.path);
        std::complex<double> sum;
        for (int i = 0; i < static_cast<int>(response.Length()); i++)
            sum += response[i] * std::polar(1.0, -2 * pi * one.hz * i / rate_hz);
        sum /= one.path.sData.d + one.path.rData.d;
        answers << sum.real() << ' ' << sum.imag() << '\n';
    }

    double least_s = INFINITY;
    for (int pass = 0; pass < passes; pass++) {
        double start_s = cpu_s();
        for (const Case &one : cases)
            model.CalculateBTM(one.path);
        least_s = std::min(least_s, cpu_s() - start_s);
    }
    std::printf("%g\n", least_s / static_cast<double>(cases.size()));
}
