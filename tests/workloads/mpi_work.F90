! Two ranks: 400 bytes from the first to the second, and a sum of 16 bytes in place.
program mpi_work
    use BINDINGS
    implicit none
    integer :: rank, error, numbers(200) = 1

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    if (rank == 0) call MPI_Send(numbers, 100, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    if (rank == 1) call MPI_Recv(numbers, 200, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Allreduce(MPI_IN_PLACE, numbers, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Finalize(error)
    if (numbers(4) /= 2) error stop
end program
