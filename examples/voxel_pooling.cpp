// Thins a point cloud to one point for each occupied voxel. The grid has 2^63 cells, but only those with points cost
// anything.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

#include <strew/strew.hpp>

namespace {

constexpr float voxel_size = 0.5F;
constexpr int axis_bits = 21;
constexpr std::int64_t origin = 1 << (axis_bits - 1);

std::int64_t voxel_of(const float* point) {
  std::int64_t key = 0;
  for (int k = 0; k < 3; ++k) key = key << axis_bits | (std::llround(std::floor(point[k] / voxel_size)) + origin);
  return key;
}

std::int64_t coordinate(std::int64_t key, int k) { return (key >> (2 - k) * axis_bits) % (2 * origin) - origin; }

}  // namespace

int main() {
  const std::vector<float> points{0.1F,   0.1F, 0.2F,  900.1F, -40.4F, 3.0F,  0.3F, 0.2F, 0.4F,
                                  -7.25F, 2.0F, 0.25F, 900.3F, -40.2F, 3.25F, 0.2F, 0.3F, 0.0F};
  const std::vector<float> intensity{10, 80, 30, 55, 60, 20};
  const std::size_t n = intensity.size();

  std::vector<std::int64_t> keys(n);
  for (std::size_t i = 0; i < n; ++i) keys[i] = voxel_of(&points[3 * i]);
  const auto voxels = strew::make_plan(strew::par, strew::by_key(keys));

  const std::size_t m = voxels.keys().size();
  std::vector<float> centroid(3 * m);
  std::vector<float> brightest(m);
  strew::reduce(strew::par, strew::view(points, {n, 3}), voxels, strew::view(centroid, {m, 3}), strew::mean{});
  strew::reduce(strew::par, intensity, voxels, brightest, strew::max{});

  std::cout << std::fixed << std::setprecision(3) << n << " points in " << m << " voxels\n";
  for (std::size_t v = 0; v < m; ++v) {
    std::cout << "voxel";
    for (int k = 0; k < 3; ++k) std::cout << ' ' << coordinate(voxels.keys()[v], k);
    std::cout << ": centroid " << centroid[3 * v] << ' ' << centroid[3 * v + 1] << ' ' << centroid[3 * v + 2]
              << ", brightest " << brightest[v] << '\n';
  }
}
