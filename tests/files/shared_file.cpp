// Each rank writes its own letter into one existing file at the same moment, and rank 0 prints the file.

#include <mpi.h>

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char letter = static_cast<char>('A' + rank);

  MPI_File file{};
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  std::fstream(argv[2]).seekp(rank).put(letter);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::cout << std::ifstream(argv[1]).rdbuf() << ' ' << std::ifstream(argv[2]).rdbuf() << '\n';
  MPI_Finalize();
}
