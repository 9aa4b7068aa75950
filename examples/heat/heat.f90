! Heat spreading over a square plate. BLOCK is set when it is compiled, and the rest in its input.
program heat
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none
  real(real64), allocatable :: old(:, :), new(:, :), spare(:, :)
  integer :: n, steps, chunk, step, first, i, j
  integer(int64) :: start, finish, rate
  namelist /plate/ n, steps, chunk

  read (*, nml=plate)
  allocate (old(0:n + 1, 0:n + 1), source=0.0_real64)
  old(n / 2, n / 2) = 4096
  new = old

  call system_clock(start, rate)
  do step = 1, steps
    !$omp parallel private(first, i)
    do first = 1, n, BLOCK
      !$omp do schedule(static, chunk)
      do j = 1, n
        do i = first, min(first + BLOCK - 1, n)
          new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
        end do
      end do
      !$omp end do nowait
    end do
    !$omp end parallel
    call move_alloc(old, spare)
    call move_alloc(new, old)
    call move_alloc(spare, new)
  end do
  call system_clock(finish)

  ! No heat reaches the edge in so few steps, so all of it is still there.
  print '(a, f0.3)', 'total heat ', sum(old)
  print '(f0.3, a)', 16.0_real64 * n * n * steps * rate / (finish - start) / 1e9_real64, ' GB/s'
end program heat
