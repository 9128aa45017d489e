// Stops at: no dense storage.*eval

#include <Eigen/Core>

#include <strew/strew.hpp>

auto misuse(const Eigen::MatrixXf& a, strew::view<int> ids) { return strew::gathered((a + a).transpose(), ids); }
