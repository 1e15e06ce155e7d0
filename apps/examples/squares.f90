! Squares an array and adds it up on CPU workers. For GPUs, also set job%gpu to a function that
! enqueues on chunk%stream, written in CUDA C or CUDA Fortran.
module work
  use, intrinsic :: iso_c_binding
  use gpusched
  implicit none
contains
  ! Callbacks run on many threads at once: "recursive" keeps their variables apart.
  recursive integer(c_int) function square(chunk, user) bind(c)
    type(gpusched_chunk), intent(in) :: chunk
    type(c_ptr), value :: user
    real(c_double), pointer :: x(:), part
    call c_f_pointer(gpusched_chunk_array(chunk, 1), x, [chunk%count])
    call c_f_pointer(chunk%result, part)
    x = x**2
    part = sum(x)
    square = 0
  end function

  integer(c_int) function add(chunk, user) bind(c)
    type(gpusched_chunk), intent(in) :: chunk
    type(c_ptr), value :: user
    real(c_double), pointer :: total, part
    call c_f_pointer(user, total)
    call c_f_pointer(chunk%result, part)
    total = total + part
    add = 0
  end function
end module

program squares
  use work
  implicit none
  integer(c_int64_t), parameter :: n = 100000
  real(c_double), allocatable, target :: x(:)
  real(c_double), target :: total = 0
  type(gpusched_array), target :: arrays(1)
  type(gpusched_job) :: job
  type(gpusched_report), pointer :: report
  type(c_ptr) :: pool
  integer(c_int64_t) :: i

  allocate (x(n))
  do i = 1, n
    x(i) = real(i, c_double)
  end do
  call check(gpusched_pool_open(pool, devices='cpu:2'))

  arrays(1) = gpusched_array_of(c_loc(x), c_sizeof(x(1)), n, GPUSCHED_INOUT)
  job%end = n ! numbers start at 0: number k is x(k + 1)
  job%arrays = c_loc(arrays)
  job%array_count = 1
  job%result_size = c_sizeof(total)
  job%cpu = c_funloc(square)
  job%commit = c_funloc(add)
  job%user = c_loc(total)
  call check(gpusched_run(pool, job, report))

  write (*, '(a)', advance='no') gpusched_report_table(report)
  print '(a, f0.0)', 'the sum of the squares is ', total
  if (nint(total, c_int64_t) /= n*(n + 1)*(2*n + 1)/6 .or. nint(x(n), c_int64_t) /= n**2) error stop 1
  call gpusched_report_free(report)
  call gpusched_pool_close(pool)
  deallocate (x)
contains
  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == GPUSCHED_OK) return
    print '(a)', gpusched_last_error()
    error stop 1
  end subroutine
end program
