// Statistics of sensor readings that are spread over MPI ranks. It prints the same for any number of them:
//
//     mpicxx -std=c++17 -O2 -I include examples/mpi_aggregation.cpp && mpirun -n 3 ./a.out

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

#include <strew/mpi.hpp>

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // strew's threads never call MPI.
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Each rank has one stretch of a log of 1,000 readings. The last sensor never reports.
  constexpr std::size_t sensors = 4;
  std::vector<int> sensor;
  std::vector<double> reading;
  for (int line = 1000 * rank / ranks; line < 1000 * (rank + 1) / ranks; ++line) {
    sensor.push_back(line % 3);
    reading.push_back(line * 37 % 997 + 1000 * sensor.back());
  }

  std::vector<double> mean(sensors);
  std::vector<double> peak(sensors);
  std::vector<std::int64_t> peak_line(sensors);  // In the whole log
  strew::mpi::all_reduce(MPI_COMM_WORLD, strew::par, reading, strew::by_index(sensor),
                         strew::outputs(mean, peak, peak_line), strew::fuse(strew::mean{}, strew::argmax{}));

  // Where there are many groups, each rank can take only its own.
  const auto own = strew::mpi::own_groups(MPI_COMM_WORLD, sensors);
  std::vector<double> own_mean(static_cast<std::size_t>(own.size()));
  std::vector<double> own_peak(own_mean.size());
  std::vector<std::int64_t> own_line(own_mean.size());
  strew::mpi::reduce_scatter(MPI_COMM_WORLD, strew::par, reading, strew::by_index(sensor),
                             strew::outputs(own_mean, own_peak, own_line), strew::fuse(strew::mean{}, strew::argmax{}));

  if (rank == 0) {
    std::cout << std::fixed << std::setprecision(1);
    for (std::size_t k = 0; k < sensors; ++k)
      std::cout << "sensor " << k << ": mean " << mean[k] << ", peak " << peak[k] << " in line " << peak_line[k]
                << '\n';
    std::cout << "rank 0 owns sensor " << own.first << ", whose mean is " << own_mean[0] << '\n';
  }
  MPI_Finalize();
}
